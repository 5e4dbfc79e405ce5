/* The toolkit's releases: their drivers, and the GPUs that they have code for. */
#include "loader/catalog/releases.h"

/* The releases that can compile for an architecture. These are sets with holes: 12.8 has sm_120
 * and lacks sm_103. */
typedef struct architecture {
    int sm;
    int since, dropped_in; /* as in cbr_release; 0 if it has not been dropped */
} architecture;

/* The first versions of the libraries that came with a release which brought a family of GPUs. */
typedef struct milestone {
    int cuda;
    const char *versions[CBR_LIBRARY_COUNT];
} milestone;

/* clang-format off */
const cbr_release cbr_releases[] = {
    {11000, 450}, {11010, 455}, {11020, 460}, {11030, 465}, {11040, 470}, {11050, 495},
    {11060, 510}, {11070, 515}, {11080, 520},
    {12000, 525}, {12010, 530}, {12020, 535}, {12030, 545}, {12040, 550}, {12050, 555},
    {12060, 560}, {12080, 570}, {12090, 575},
    {13000, 580}, {13010, 590}, {13020, 595}, {13030, 610},
    {0},
};

static const architecture architectures[] = {
    {20,  3000,  9000},  {30,  4020, 11000},  {35,  5000, 12000}, {37,  6050, 12000},
    {50,  6000, 13000},  {52,  6050, 13000},  {53,  7000, 13000},
    {60,  8000, 13000},  {61,  8000, 13000},  {62,  8000, 13000},
    {70,  9000, 13000},  {72,  9010, 13000},  {75, 10000},
    {80, 11000},  {86, 11010},  {87, 11040},  {88, 13000},  {89, 11080},  {90, 11080},
    {100, 12080}, {101, 12080, 13000}, {103, 12090}, {107, 13040}, {110, 13000},
    {120, 12080}, {121, 12090},
};

static const milestone milestones[] = {
    {11080, {[CBR_CUBLAS] = "11.11", [CBR_CUBLASLT] = "11.11", [CBR_CUFFT] = "10.9",
             [CBR_CURAND] = "10.3", [CBR_CUSPARSE] = "11.7.5", [CBR_CUSOLVER] = "11.4.1",
             [CBR_CUDNN] = "8.6", [CBR_NCCL] = "2.15"}},
    {12080, {[CBR_CUBLAS] = "12.8", [CBR_CUBLASLT] = "12.8", [CBR_CUFFT] = "11.3.3",
             [CBR_CURAND] = "10.3.9", [CBR_CUSPARSE] = "12.5.7", [CBR_CUSOLVER] = "11.7.2",
             [CBR_CUDNN] = "9.7", [CBR_NCCL] = "2.25"}},
};

/* cuDNN drops GPUs in its own time, in its builds for every major alike. */
static const struct { int oldest_sm; const char *since; } cudnn_floors[] = {{50, "9"}, {75, "9.11"}};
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

static bool is_dropped(const architecture *row, int cuda)
{
    return row->dropped_in && row->dropped_in <= cuda;
}

int cbr_oldest_sm_of(int cuda_major)
{
    const architecture *row = architectures;
    while (is_dropped(row, 1000 * cuda_major))
        row++;
    return row->sm;
}

/* The first release whose machine code runs on a GPU, which is the first with an architecture of
 * its family. With `exactly`, it is the first that can compile for that very architecture. A GPU
 * that the table lacks may be known to the table's last release. */
static int first_release_for(int sm, bool exactly)
{
    int first = cbr_releases[CBR_COUNT(cbr_releases) - 2].cuda;
    for (size_t i = 0; i < CBR_COUNT(architectures); i++) {
        const architecture *row = &architectures[i];
        bool serves = exactly ? row->sm == sm : row->sm / 10 == sm / 10 && row->sm <= sm;
        if (serves && row->since < first)
            first = row->since;
    }
    return sm ? first : 0;
}

bool cbr_release_knows_gpu(int cuda, int sm)
{
    return cuda >= first_release_for(sm, false);
}

static int first_release_of_library(cbr_library_id library, int sm)
{
    /* These two hold no GPU code. */
    if (library == CBR_CUDART || library == CBR_DRIVER)
        return 0;
    /* Before 11.8, cuFFT's plans fail on sm_89, though it has code for sm_86. */
    bool exactly =
        library == CBR_NVRTC || library == CBR_NVJITLINK || (library == CBR_CUFFT && sm == 89);
    return first_release_for(sm, exactly);
}

cbr_window cbr_releases_that_suit(cbr_library_id library, int cuda_major, int driver_version,
                                  int oldest_sm, int newest_sm)
{
    int for_oldest = first_release_of_library(library, oldest_sm);
    int for_newest = first_release_of_library(library, newest_sm);
    int from = for_oldest > for_newest ? for_oldest : for_newest;
    cbr_window window = {0};
    if (from % 1000 && (from / 1000 == cuda_major || (!cuda_major && from > cbr_releases->cuda)))
        window.from = cbr_version_from_cuda(from);
    /* PTX is the one thing that minor-version compatibility does not cover. */
    if (library == CBR_NVRTC && (!cuda_major || driver_version / 1000 == cuda_major))
        window.below = cbr_version_from_cuda(driver_version ? driver_version + 10 : 0);

    bool too_old = cuda_major && from / 1000 > cuda_major;
    bool too_new = (oldest_sm && oldest_sm < cbr_oldest_sm_of(cuda_major)) ||
                   (driver_version && driver_version / 1000 < cuda_major);
    window.empty = too_old || too_new || !cbr_window_holds(window, window.from);
    return window;
}

static cbr_version first_version_in(cbr_library_id library, cbr_version release)
{
    for (size_t i = 0; i < CBR_COUNT(milestones); i++)
        if (milestones[i].cuda == cbr_version_to_cuda(release) && milestones[i].versions[library])
            return cbr_version_parse(milestones[i].versions[library], NULL);
    return (cbr_version){0};
}

static cbr_version first_cudnn_without(int sm)
{
    for (size_t i = 0; sm && i < CBR_COUNT(cudnn_floors); i++)
        if (sm < cudnn_floors[i].oldest_sm)
            return cbr_version_parse(cudnn_floors[i].since, NULL);
    return (cbr_version){0};
}

cbr_window cbr_versions_that_suit(cbr_library_id library, int cuda_major, int driver_version,
                                  int oldest_sm, int newest_sm)
{
    cbr_window window =
        cbr_releases_that_suit(library, cuda_major, driver_version, oldest_sm, newest_sm);
    if (cbr_libraries[library].follows_toolkit)
        return window;
    window.from = first_version_in(library, window.from);
    if (library == CBR_CUDNN)
        window.below = first_cudnn_without(oldest_sm);
    window.empty |= !cbr_window_holds(window, window.from);
    return window;
}

bool cbr_window_holds(cbr_window window, cbr_version version)
{
    int order = cbr_version_compare(version, window.below);
    bool beyond =
        order > 0 || (order == 0 && window.below.count && version.count >= window.below.count);
    return !window.empty && !beyond && cbr_version_compare(version, window.from) >= 0;
}
