/* The toolkit's releases: their drivers, and the GPUs that they have code for. */
#include "loader/catalog/releases.h"

#include "loader/base/text.h"

#include <limits.h>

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
    {13000, 580}, {13010, 590}, {13020, 595}, {13030, 610}, {13040, 615}, {13050, 620},
    {0},
};

/* The catalog has none of these, but programs that were built with them are still about. */
static const cbr_release old_releases[] = {
    {8000, 367}, {9000, 384}, {9010, 387}, {9020, 396}, {10000, 410}, {10010, 418}, {10020, 440},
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

static const cbr_release *last_release(void)
{
    return &cbr_releases[CBR_COUNT(cbr_releases) - 2];
}

int cbr_cuda_of_driver_branch(int branch)
{
    /* The branch's name cannot say whether a major has begun since the table's last release. */
    if (branch > last_release()->driver_branch)
        return 0;
    int cuda = old_releases[0].cuda;
    for (size_t i = 0; i < CBR_COUNT(old_releases); i++)
        if (old_releases[i].driver_branch <= branch)
            cuda = old_releases[i].cuda;
    for (const cbr_release *release = cbr_releases; release->cuda; release++)
        if (release->driver_branch <= branch)
            cuda = release->cuda;
    return cuda;
}

static const cbr_release *release_after(int cuda)
{
    for (size_t i = 0; i < CBR_COUNT(old_releases); i++)
        if (old_releases[i].cuda > cuda)
            return &old_releases[i];
    const cbr_release *release = cbr_releases;
    while (release->cuda && release->cuda <= cuda)
        release++;
    return release;
}

int cbr_next_release(int cuda)
{
    return release_after(cuda)->cuda;
}

int cbr_next_architecture(int sm)
{
    for (size_t i = 0; i < CBR_COUNT(architectures); i++)
        if (architectures[i].sm > sm)
            return architectures[i].sm;
    return 0;
}

int cbr_first_release_for(int sm)
{
    for (size_t i = 0; i < CBR_COUNT(architectures); i++)
        if (architectures[i].sm == sm)
            return architectures[i].since;
    return 0;
}

const char *cbr_oldest_driver_for(cbr_arena *arena, int cuda)
{
    const cbr_major *major = cuda % 1000 ? NULL : cbr_major_numbered(cuda / 1000);
    return major ? major->driver_floor
                 : cbr_format(arena, "%d", release_after(cuda - 1)->driver_branch);
}

/* PTX 7.x came with CUDA 11.x, 8.x with 12.x and 9.x with 13.x, and later ones are taken to go on
 * so. CUDA 12.6 brought no new one. */
int cbr_cuda_of_ptx(int major, int minor)
{
    static const int of_ptx_6[] = {9000, 9010, 9020, 10000, 10010, 10020};
    if (major == 6 && minor < (int)CBR_COUNT(of_ptx_6))
        return of_ptx_6[minor];
    if (major < 7)
        return old_releases[0].cuda;
    return 1000 * (major + 4) + 10 * (minor + (major == 8 && minor >= 6));
}

int cbr_release_outside_catalog(cbr_library_name name)
{
    cbr_library_id id = name.library;
    cbr_version own = cbr_version_parse(name.suffix, NULL);
    int major = own.part[0];
    if (id >= CBR_DRIVER || cbr_libraries[id].apart || !cbr_version_of_name(name).count ||
        cbr_major_numbered(major) || major >= (int)(CHAR_BIT * sizeof(cbr_set)) || own.part[1] > 99)
        return 0;
    /* Until 10.0, every soname held the toolkit's release. */
    bool of_toolkit = cbr_libraries[id].follows_toolkit || id == CBR_CUBLAS || id == CBR_CUBLASLT ||
                      (major <= 10 && (own.count == 2 || id == CBR_CUSPARSE));
    return of_toolkit ? cbr_version_to_cuda(own) : 0;
}

bool cbr_is_shared_with_cuda_10(cbr_library_name name)
{
    return (name.library == CBR_CUFFT || name.library == CBR_CURAND ||
            name.library == CBR_CUSOLVER) &&
           cbr_equal(name.suffix, "10");
}

bool cbr_is_of_cuda_10(cbr_library_id library, cbr_version version)
{
    static const cbr_version first_of_11 = {2, {10, 2}};
    return (library == CBR_CUFFT || library == CBR_CURAND) && version.part[0] == 10 &&
           cbr_version_compare(version, first_of_11) < 0;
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
    int first = last_release()->cuda;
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

static bool is_compiler(cbr_library_id library)
{
    return cbr_libraries[library].writes_ptx || library == CBR_NVJITLINK;
}

static int first_release_of_library(cbr_library_id library, int sm)
{
    if (cbr_libraries[library].no_gpu_code)
        return 0;
    /* Before 11.8, cuFFT's plans fail on sm_89, though it has code for sm_86. */
    return first_release_for(sm, is_compiler(library) || (library == CBR_CUFFT && sm == 89));
}

static bool has_dropped(cbr_library_id library, int cuda_major, int sm)
{
    for (size_t i = 0; is_compiler(library) && i < CBR_COUNT(architectures); i++)
        if (architectures[i].sm == sm)
            return is_dropped(&architectures[i], 1000 * cuda_major);
    return sm && sm < cbr_oldest_sm_of(cuda_major);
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
    if (cbr_libraries[library].writes_ptx && (!cuda_major || driver_version / 1000 == cuda_major))
        window.below = cbr_version_from_cuda(driver_version ? driver_version + 10 : 0);

    bool too_old = cuda_major && from / 1000 > cuda_major;
    bool too_new = has_dropped(library, cuda_major, oldest_sm) ||
                   has_dropped(library, cuda_major, newest_sm) ||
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

cbr_gpu_support cbr_support_for_gpu(cbr_library_id library, int cuda_major, cbr_version version,
                                    int sm)
{
    cbr_window window = cbr_versions_that_suit(library, cuda_major, 0, sm, sm);
    if (cbr_window_holds(window, version))
        return CBR_GPU_SUPPORTED;
    if (has_dropped(library, cuda_major, sm) ||
        !cbr_window_holds((cbr_window){.below = window.below}, version))
        return CBR_GPU_DROPPED;
    /* CUDA 11's cuFFT does not fall back on its PTX. */
    return is_compiler(library) || (library == CBR_CUFFT && cuda_major == 11 && !window.empty)
               ? CBR_GPU_TOO_NEW
               : CBR_GPU_NEEDS_PTX;
}

bool cbr_window_holds(cbr_window window, cbr_version version)
{
    int order = cbr_version_compare(version, window.below);
    bool beyond =
        order > 0 || (order == 0 && window.below.count && version.count >= window.below.count);
    return !window.empty && !beyond && cbr_version_compare(version, window.from) >= 0;
}

/* As a bound, 12 stands for 12.0.0. */
static bool is_lower_bound(cbr_version one, cbr_version other)
{
    int order = cbr_version_compare(one, other);
    return order < 0 || (order == 0 && one.count < other.count);
}

cbr_window cbr_window_overlap(cbr_window one, cbr_window other)
{
    cbr_window both = one;
    if (is_lower_bound(one.from, other.from))
        both.from = other.from;
    if (other.below.count && (!one.below.count || is_lower_bound(other.below, one.below)))
        both.below = other.below;
    both.empty |= other.empty || !cbr_window_holds(both, both.from);
    return both;
}
