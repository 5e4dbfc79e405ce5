/* The toolkit's releases: their drivers, and the GPUs that they have code for. */
#include "loader/catalog/releases.h"

/* clang-format off */
const cbr_release cbr_releases[] = {
    {11000, 450, 35,  80}, {11010, 455, 35,  86}, {11020, 460, 35,  86}, {11030, 465, 35,  86},
    {11040, 470, 35,  87}, {11050, 495, 35,  87}, {11060, 510, 35,  87}, {11070, 515, 35,  87},
    {11080, 520, 35,  90},
    {12000, 525, 50,  90}, {12010, 530, 50,  90}, {12020, 535, 50,  90}, {12030, 545, 50,  90},
    {12040, 550, 50,  90}, {12050, 555, 50,  90}, {12060, 560, 50,  90}, {12080, 570, 50, 120},
    {12090, 575, 50, 121},
    {13000, 580, 75, 121}, {13010, 590, 75, 121}, {13020, 595, 75, 121}, {13030, 610, 75, 121},
    {0},
};
/* clang-format on */

const cbr_release *cbr_release_at_most(int cuda_major, int cuda)
{
    const cbr_release *found = NULL;
    for (const cbr_release *release = cbr_releases; release->cuda; release++)
        if (release->cuda / 1000 == cuda_major && (!found || release->cuda <= cuda))
            found = release;
    return found;
}

int cbr_cuda_of_driver_branch(int branch)
{
    /* Older drivers are all too old alike; 10.0 stands for them. */
    int cuda = 10000;
    for (const cbr_release *release = cbr_releases; release->cuda; release++)
        if (release->driver_branch <= branch)
            cuda = release->cuda;
    return cuda;
}

bool cbr_release_knows_gpu(int cuda, int sm)
{
    const cbr_release *release = cbr_release_at_most(cuda / 1000, cuda);
    bool newer_than_table = !release || release[1].cuda == 0;
    return newer_than_table || sm <= release->newest_sm;
}
