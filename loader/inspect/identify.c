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

/* A soname gives the major alone: libcudart.so.11.0 is every 11.x. Where it gives nothing, a file's
 * name that only repeats its number gives nothing either. */
static void read_version_from_names(cbr_candidate *candidate)
{
    cbr_library_name soname = cbr_parse_any_library_name(candidate->soname);
    cbr_version file = cbr_version_parse(real_name(candidate).suffix, NULL);
    bool same_number = file.part[0] == cbr_version_parse(soname.suffix, NULL).part[0];
    bool by_abi = cbr_libraries[candidate->library].numbering == CBR_NUMBERED_BY_ABI;
    candidate->version = cbr_version_of_name(soname);
    if (file.count == 3 && (by_abi ? !same_number : same_number && candidate->version.count)) {
        candidate->version = file;
        candidate->version_from_name = true;
    }
}

/* The version in a name such as nvidia_cublas_cu12-12.4.5.8.dist-info, if that is `package`'s. The
 * package may go on with bounds, as pip and conda write them. */
static cbr_version version_in_record(const char *record, const char *package)
{
    for (; *package && *package != '='; package++, record++)
        if (*record != *package && !(*record == '_' && *package == '-'))
            return (cbr_version){0};
    return cbr_version_parse(*record == '-' ? record + 1 : "", NULL);
}

/* The wheels that may have brought a file. */
typedef struct owners {
    cbr_set majors;
    cbr_version version; /* of the last one */
} owners;

static void add_owner(owners *all, const cbr_edition *edition, cbr_version version)
{
    all->majors |= CBR_BIT(edition->cuda_major);
    all->version = version;
}

/* One of cuSPARSELt's folders is the tail of another. */
static bool lies_in_wheel(cbr_arena *arena, const cbr_candidate *candidate,
                          const cbr_edition *edition, cbr_version version)
{
    const char *folder = cbr_wheel_folder(arena, edition, cbr_version_text(arena, version));
    return cbr_ends_with(candidate->folder->path, cbr_format(arena, "/%s", folder)) &&
           !cbr_ends_with(candidate->folder->path, cbr_format(arena, "/nvidia/%s", folder));
}

/* Of several majors' wheels, the one counts that is known to use this folder. If they share it,
 * none is believed. Returns the CUDA major, or 0. */
static int read_wheel_metadata(cbr_arena *arena, cbr_candidate *candidate, const cbr_list *records,
                               cbr_set majors)
{
    int of_folder = cbr_major_of_wheel_folder(candidate->folder->path);
    owners named = {0};
    owners placed = {0};
    for (const cbr_edition *edition = cbr_editions; edition->suffix; edition++) {
        if (edition->library != candidate->library || !edition->pip ||
            !(majors & CBR_BIT(edition->cuda_major)) ||
            (of_folder ? edition->cuda_major != of_folder : cbr_is_in_shared_folder(edition)))
            continue;
        /* Where neither the folder nor the wheel's name has the major, its version must tell. */
        const char *bound =
            of_folder || strstr(edition->pip, "-cu") ? NULL : strrchr(edition->pip, '=');
        cbr_version pinned = cbr_version_parse(bound ? bound + 1 : "", NULL);
        CBR_FOR_EACH (const char, record, *records) {
            cbr_version stated = version_in_record(record, edition->pip);
            if (stated.count && cbr_version_compare(stated, candidate->version) == 0 &&
                cbr_version_compare(stated, pinned) == 0) {
                add_owner(&named, edition, stated);
                if (lies_in_wheel(arena, candidate, edition, stated))
                    add_owner(&placed, edition, stated);
            }
        }
    }
    owners likely = placed.majors ? placed : named;
    if (cbr_only_member(likely.majors) && !candidate->version_from_name)
        candidate->version = likely.version;
    return of_folder ? of_folder : cbr_only_member(likely.majors);
}

/* A conda environment holds one major, but what people copy into it need not be of that. So it
 * speaks only for a library whose package it lists. Returns the CUDA major, or 0. */
static int read_conda_metadata(cbr_arena *arena, cbr_candidate *candidate)
{
    const cbr_folder *folder = candidate->folder;
    const char *prefix = cbr_equal(folder->install, folder->path)
                             ? cbr_folder_of(arena, folder->path)
                             : folder->install;
    cbr_list records = cbr_list_folder(arena, cbr_path(arena, prefix, "conda-meta"), "*", NULL);
    int major = 0;
    CBR_FOR_EACH (const char, record, records)
        major = major ? major : version_in_record(record, "cuda-version").part[0];
    const cbr_edition *edition =
        cbr_edition_within(candidate->library, major, candidate->version, candidate->version);
    if (!edition || !edition->conda)
        return 0;
    CBR_FOR_EACH (const char, record, records) {
        cbr_version stated = version_in_record(record, edition->conda);
        if (!stated.count)
            continue;
        if (candidate->version.count < 2 && cbr_version_compare(stated, candidate->version) == 0)
            candidate->version = stated;
        return major;
    }
    return 0;
}

/* The version that follows a text somewhere in the file. Each piece overlaps the one before. */
static cbr_version read_stamp(const cbr_elf *elf, const char *stamp)
{
    enum { PIECE = 1 << 18, OVERLAP = 128, MOST_BYTES = 1 << 29 };
    cbr_arena scratch = {0};
    char *bytes = cbr_alloc(&scratch, PIECE + OVERLAP + 1, 1);
    cbr_version version = {0};
    for (uint64_t at = 0; bytes && at < elf->size && at < MOST_BYTES && !version.count;
         at += PIECE) {
        size_t size = elf->size - at < PIECE + OVERLAP ? elf->size - at : PIECE + OVERLAP;
        if (!cbr_elf_read_at(elf, at, bytes, size))
            break;
        bytes[size] = '\0';
        for (const char *found = bytes;
             !version.count &&
             (found = memmem(found, size - (size_t)(found - bytes), stamp, strlen(stamp))) &&
             found < bytes + PIECE;
             found++)
            version = cbr_version_parse(found + strlen(stamp), NULL);
    }
    elf->arena->failed |= !bytes;
    cbr_arena_free(&scratch);
    return version;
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
        int major = cbr_only_member(cbr_majors_of_name(cbr_parse_library_name(name)));
        majors |= major ? CBR_BIT(major) : 0;
    }
    return cbr_only_member(majors);
}

/* Some installs keep a library alone, in a folder that is named for its CUDA. */
static int major_of_place(cbr_arena *arena, const cbr_candidate *candidate)
{
    for (const cbr_place *place = cbr_places; place->pattern; place++) {
        const char *number =
            place->libraries & CBR_BIT(candidate->library) ? strstr(place->pattern, "1*") : NULL;
        if (!number)
            continue;
        const char *parent =
            cbr_format(arena, "/%.*s", (int)(number - place->pattern), place->pattern);
        const char *found = strstr(candidate->real_folder, parent);
        int major = found ? cbr_version_parse(found + strlen(parent), NULL).part[0] : 0;
        if (cbr_major_numbered(major))
            return major;
    }
    return 0;
}

/* The site-packages in which a folder would be one of the library's wheels', or NULL. */
static const char *site_of(cbr_arena *arena, const cbr_candidate *candidate)
{
    const char *path = candidate->real_folder;
    cbr_list folders = {0};
    for (const cbr_edition *edition = cbr_editions; edition->suffix; edition++)
        if (edition->library == candidate->library)
            cbr_list_add(arena, &folders, cbr_wheel_folder(arena, edition, NULL));
    for (const cbr_place *place = cbr_places; place->pattern; place++)
        if (place->libraries & CBR_BIT(candidate->library) && place->root == CBR_IN_SITE_PACKAGES)
            cbr_list_add(arena, &folders, place->pattern);
    CBR_FOR_EACH (const char, folder, folders)
        if (cbr_ends_with(path, cbr_format(arena, "/%s", folder)))
            return cbr_copy_part(arena, path, strlen(path) - strlen(folder));
    return NULL;
}

/* What the package that it came in says. Returns the CUDA major, or 0. The core is spared the
 * listings, since its files seldom leave a doubt. */
static int read_metadata(cbr_arena *arena, cbr_candidate *candidate, cbr_set majors)
{
    if (candidate->folder->packages)
        return read_wheel_metadata(arena, candidate, candidate->folder->packages, majors);
    if (!(CBR_ADD_ONS & CBR_BIT(candidate->library)) || candidate->flaw.code)
        return 0;
    /* A wheel's file may have been loaded already, or be reached through the library path. */
    const char *site = site_of(arena, candidate);
    if (site) {
        cbr_list records = cbr_list_folder(arena, site, "*.dist-info", NULL);
        return read_wheel_metadata(arena, candidate, &records, majors);
    }
    bool is_in_doubt = candidate->version.count < 2 || cbr_libraries[candidate->library].apart;
    return is_in_doubt ? read_conda_metadata(arena, candidate) : 0;
}

/* A major that the catalog lacks counts too, so that such a library is not taken to suit any. */
static int sure_major(const cbr_candidate *candidate)
{
    enum { LAST_MAJOR = 8 * sizeof(cbr_set) - 1 };
    if (cbr_is_of_cuda_10(candidate->library, candidate->version))
        return 10;
    if (cbr_libraries[candidate->library].stamp && candidate->version.part[0] <= LAST_MAJOR)
        return candidate->version.part[0];
    return cbr_release_outside_catalog(cbr_parse_any_library_name(candidate->soname)) / 1000;
}

void cbr_identify(const cbr_elf *elf, cbr_candidate *candidate, const cbr_remembered *remembered)
{
    cbr_arena *arena = elf->arena;
    const char *stamp = cbr_libraries[candidate->library].stamp;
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
    /* Such a file has one name in every release, so an upgrade may have replaced it unseen. */
    if (remembered && stamp && !candidate->flaw.code)
        candidate->version = read_stamp(elf, stamp);
    if (remembered && !candidate->version_from_name && remembered->version.count &&
        cbr_version_compare(remembered->version, candidate->version) == 0)
        candidate->version = remembered->version;

    int packaged = remembered ? remembered->cuda_major : read_metadata(arena, candidate, majors);
    if (stamp && !candidate->version.count && !candidate->flaw.code)
        candidate->version = read_stamp(elf, stamp);
    candidate->cuda_major = sure_major(candidate);

    /* The guesses go from the surest evidence to the weakest, which is the company that it
     * keeps. */
    const int guesses[] = {
        cbr_only_member(majors),          major_of_names(&candidate->needed),
        major_from_version(candidate),    packaged,
        major_of_place(arena, candidate), major_of_names(&candidate->folder->names)};
    for (size_t i = 0; i < CBR_COUNT(guesses) && !candidate->cuda_major; i++)
        if (guesses[i] && majors & CBR_BIT(guesses[i]))
            candidate->cuda_major = guesses[i];
}
