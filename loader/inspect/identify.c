/* Which version a library is, and of which CUDA, before it may be asked. */
#include "loader/inspect/candidate.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <string.h>

static cbr_library_name real_name(const cbr_candidate *candidate)
{
    return cbr_parse_any_library_name(cbr_base_name(candidate->real_path));
}

/* WSL2 and Jetson call the file libcuda.so.1.1, and so hide the release. */
static void identify_driver(cbr_candidate *driver)
{
    static const char key[] = "\"CUDA version\":\"";
    cbr_version release = cbr_version_parse(real_name(driver).suffix, NULL);
    const char *stated = strstr(driver->notes, key);
    if (release.count >= 2 && release.part[0] > 1) {
        driver->release = release;
        driver->version = driver->library == CBR_DRIVER
                              ? cbr_version_from_cuda(cbr_cuda_of_driver_branch(release.part[0]))
                              : release;
    }
    if (stated)
        driver->version = cbr_version_parse(stated + strlen(key), NULL);
}

const char *cbr_driver_release(const cbr_candidate *driver)
{
    return driver->release.count ? real_name(driver).suffix : "";
}

/* A soname gives the major alone: libcudart.so.11.0 is every 11.x. */
static void read_version_from_names(cbr_candidate *candidate)
{
    cbr_version soname =
        cbr_version_parse(cbr_parse_any_library_name(candidate->soname).suffix, NULL);
    cbr_version file = cbr_version_parse(real_name(candidate).suffix, NULL);
    candidate->version = (cbr_version){soname.count > 0, {soname.part[0]}};
    if (file.count == 3 && cbr_version_compare(file, candidate->version) == 0) {
        candidate->version = file;
        candidate->version_from_name = true;
    }
}

/* Reads names such as nvidia_cublas_cu12-12.4.5.8.dist-info. Wheels of two majors can own one
 * path; then neither is believed. Returns the CUDA major, or 0. */
static int read_wheel_metadata(cbr_arena *arena, cbr_candidate *candidate, cbr_set majors)
{
    const char *stem = cbr_format(arena, "nvidia_%s", cbr_libraries[candidate->library].wheel);
    int of_folder = cbr_major_of_wheel_folder(candidate->folder->path);
    cbr_version version = {0};
    cbr_set owners = 0;
    CBR_FOR_EACH (const char, package, *candidate->folder->packages) {
        const char *rest = cbr_starts_with(package, stem) ? package + strlen(stem) : "";
        int major = *rest == '-' ? of_folder : 0;
        if (cbr_starts_with(rest, "_cu") && !of_folder)
            major = cbr_version_parse(rest + strlen("_cu"), &rest).part[0];
        cbr_version stated = cbr_version_parse(rest + (*rest == '-'), NULL);
        if (cbr_major_numbered(major) && majors & CBR_BIT(major) && stated.count &&
            cbr_version_compare(stated, candidate->version) == 0) {
            owners |= CBR_BIT(major);
            version = stated;
        }
    }
    if (cbr_only_member(owners) && !candidate->version_from_name)
        candidate->version = version;
    return of_folder ? of_folder : cbr_only_member(owners);
}

static int major_from_version(const cbr_candidate *candidate)
{
    int major = 0;
    for (const cbr_edition *edition = cbr_editions; edition->suffix; edition++)
        if (edition->library == candidate->library && edition->since &&
            candidate->version.count == 3 &&
            cbr_version_compare(candidate->version, cbr_version_parse(edition->since, NULL)) >= 0)
            major = edition->cuda_major;
    return major;
}

/* The one major that some of these names are sure of, or 0. */
static int major_of_names(const cbr_list *names)
{
    cbr_set majors = 0;
    CBR_FOR_EACH (const char, name, *names) {
        int major = cbr_only_member(cbr_majors_of_name(cbr_parse_any_library_name(name)));
        majors |= major ? CBR_BIT(major) : 0;
    }
    return cbr_only_member(majors);
}

/* The HPC SDK keeps each NCCL alone, in a folder named for its CUDA. */
static int major_of_sdk_folder(const char *folder)
{
    static const char parent[] = "/comm_libs/";
    const char *found = strstr(folder, parent);
    int major = found ? cbr_version_parse(found + strlen(parent), NULL).part[0] : 0;
    return cbr_major_numbered(major) ? major : 0;
}

void cbr_identify(cbr_arena *arena, cbr_candidate *candidate, const cbr_remembered *remembered)
{
    if (candidate->library >= CBR_DRIVER) {
        identify_driver(candidate);
        return;
    }
    read_version_from_names(candidate);
    cbr_set majors = cbr_majors_of_name(cbr_parse_any_library_name(candidate->soname));
    /* Its needs and its neighbours are another major's, so only its soname speaks for it. */
    if (candidate->stand_in) {
        candidate->cuda_major = cbr_only_member(majors);
        return;
    }
    if (remembered && !candidate->version_from_name && remembered->version.count &&
        cbr_version_compare(remembered->version, candidate->version) == 0)
        candidate->version = remembered->version;

    candidate->cuda_major =
        cbr_is_of_cuda_10(candidate->library, candidate->version)
            ? 10
            : cbr_release_outside_catalog(cbr_parse_any_library_name(candidate->soname)) / 1000;

    /* The guesses go from the surest evidence to the weakest, which is the company that it
     * keeps. */
    int packaged = candidate->folder->packages ? read_wheel_metadata(arena, candidate, majors) : 0;
    const int guesses[] = {cbr_only_member(majors),
                           major_of_names(&candidate->needed),
                           major_from_version(candidate),
                           remembered ? remembered->cuda_major : packaged,
                           major_of_sdk_folder(candidate->real_folder),
                           major_of_names(&candidate->folder->names)};
    for (size_t i = 0; i < CBR_COUNT(guesses) && !candidate->cuda_major; i++)
        if (guesses[i] && majors & CBR_BIT(guesses[i]))
            candidate->cuda_major = guesses[i];
}
