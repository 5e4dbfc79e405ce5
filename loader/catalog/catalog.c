#include "loader/catalog/catalog.h"

#include "loader/base/text.h"

#include <string.h>

cbr_library_id cbr_library_named(const char *name)
{
    for (cbr_library_id id = 0; id < CBR_LIBRARY_COUNT; id++)
        if (cbr_equal_in_any_case(cbr_libraries[id].name, name) ||
            (cbr_libraries[id].alias && cbr_equal_in_any_case(cbr_libraries[id].alias, name)))
            return id;
    return CBR_NO_LIBRARY;
}

const cbr_major *cbr_major_numbered(int number)
{
    for (const cbr_major *major = cbr_majors; major->number; major++)
        if (major->number == number)
            return major;
    return NULL;
}

cbr_set cbr_all_majors(void)
{
    cbr_set majors = 0;
    for (const cbr_major *major = cbr_majors; major->number; major++)
        majors |= CBR_BIT(major->number);
    return majors;
}

int cbr_major_of_wheel_folder(const char *path)
{
    static const char parent[] = "/nvidia/cu";
    for (const char *at = path; (at = strstr(at, parent));) {
        cbr_version number = cbr_version_parse(at + strlen(parent), &at);
        const cbr_major *major = cbr_major_numbered(number.part[0]);
        if (major && major->shares_wheel_folder && number.count == 1 && *at == '/')
            return major->number;
    }
    return 0;
}

cbr_version cbr_version_of_name(cbr_library_name name)
{
    cbr_version version = cbr_version_parse(name.suffix, NULL);
    cbr_numbering numbering =
        name.library < CBR_DRIVER ? cbr_libraries[name.library].numbering : CBR_NUMBERED_BY_ABI;
    if (numbering == CBR_NUMBERED_BY_MAJOR)
        return (cbr_version){version.count > 0, {version.part[0]}};
    return numbering == CBR_NUMBERED_BY_RELEASE && version.count < 3 ? version : (cbr_version){0};
}

cbr_version cbr_edition_version(const cbr_edition *edition)
{
    cbr_version version =
        cbr_version_of_name((cbr_library_name){edition->library, edition->suffix});
    return !version.count && cbr_libraries[edition->library].follows_toolkit
               ? (cbr_version){1, {edition->cuda_major}}
               : version;
}

bool cbr_is_in_shared_folder(const cbr_edition *edition)
{
    return cbr_major_numbered(edition->cuda_major)->shares_wheel_folder &&
           !cbr_libraries[edition->library].apart;
}

const char *cbr_wheel_folder(cbr_arena *arena, const cbr_edition *edition, const char *version)
{
    if (version && edition->earlier.below &&
        cbr_version_compare(cbr_version_parse(version, NULL),
                            cbr_version_parse(edition->earlier.below, NULL)) < 0)
        return edition->earlier.folder;
    if (edition->folder)
        return edition->folder;
    return cbr_is_in_shared_folder(edition)
               ? cbr_format(arena, "nvidia/cu%d/lib", edition->cuda_major)
               : cbr_format(arena, "nvidia/%s/lib", cbr_libraries[edition->library].wheel);
}

const cbr_edition *cbr_edition_within(cbr_library_id library, int cuda_major, cbr_version min,
                                      cbr_version max)
{
    for (const cbr_edition *edition = cbr_editions; edition->suffix; edition++) {
        if (edition->library == library && edition->cuda_major == cuda_major &&
            cbr_version_compare(cbr_edition_version(edition), min) >= 0 &&
            cbr_version_compare(cbr_edition_version(edition), max) <= 0)
            return edition;
    }
    return NULL;
}

const cbr_edition *cbr_edition_of(cbr_library_id library, int cuda_major)
{
    return cbr_edition_within(library, cuda_major, (cbr_version){0}, (cbr_version){0});
}

const cbr_part *cbr_parts_of(cbr_library_id library, int major)
{
    for (const cbr_edition *edition = cbr_editions; edition->suffix; edition++)
        if (edition->library == library && cbr_edition_version(edition).part[0] == major)
            return edition->parts;
    return NULL;
}

const char *cbr_edition_soname(cbr_arena *arena, const cbr_edition *edition)
{
    return cbr_format(arena, "lib%s.so.%s", cbr_libraries[edition->library].name, edition->suffix);
}

const char *cbr_driver_soname(cbr_arena *arena, cbr_library_id library)
{
    return cbr_format(arena, "lib%s.so.1", cbr_libraries[library].name);
}

static cbr_library_id library_with_stem(const char *stem, size_t length, cbr_set among)
{
    for (cbr_library_id id = 0; id < CBR_LIBRARY_COUNT; id++)
        if (among & CBR_BIT(id) && cbr_libraries[id].name[0] == stem[0] &&
            strncmp(cbr_libraries[id].name, stem, length) == 0 && !cbr_libraries[id].name[length])
            return id;
    return CBR_NO_LIBRARY;
}

static cbr_library_name parse_name(const char *file_name, cbr_set among)
{
    enum { HASH_LENGTH = 8 };
    cbr_library_name none = {CBR_NO_LIBRARY, "", false};
    if (!cbr_starts_with(file_name, "lib"))
        return none;
    const char *stem = file_name + strlen("lib");
    const char *dot = stem + strcspn(stem, ".");
    const char *stem_end = dot;
    while (stem_end - stem > HASH_LENGTH && stem_end[-HASH_LENGTH - 1] == '-' &&
           strspn(stem_end - HASH_LENGTH, "0123456789abcdef") == HASH_LENGTH)
        stem_end -= 1 + HASH_LENGTH;

    if (!cbr_starts_with(dot, ".so"))
        return none;
    const char *suffix = dot + strlen(".so");
    const char *end = suffix;
    if (*suffix == '.' && cbr_version_parse(++suffix, &end).count == 0)
        return none;
    if (*end)
        return none;
    return (cbr_library_name){library_with_stem(stem, (size_t)(stem_end - stem), among), suffix,
                              stem_end != dot};
}

cbr_library_name cbr_parse_library_name(const char *file_name)
{
    return parse_name(file_name, CBR_CORE_LIBRARIES);
}

cbr_library_name cbr_parse_any_library_name(const char *file_name)
{
    return parse_name(file_name, ~(cbr_set)0);
}

cbr_set cbr_majors_of_name(cbr_library_name name)
{
    cbr_set majors = 0;
    cbr_version number = cbr_version_parse(name.suffix, NULL);
    if (!number.count)
        return 0;
    if (CBR_ADD_ONS & CBR_BIT(name.library) && cbr_libraries[name.library].apart)
        return cbr_all_majors();
    for (const cbr_edition *edition = cbr_editions; edition->suffix; edition++)
        if (edition->library == name.library &&
            cbr_version_parse(edition->suffix, NULL).part[0] == number.part[0])
            majors |= CBR_BIT(edition->cuda_major);
    return majors;
}

int cbr_only_member(cbr_set set)
{
    return cbr_count_members(set) == 1 ? cbr_first_member(set) : 0;
}

int cbr_count_members(cbr_set set)
{
    return __builtin_popcountll(set);
}

int cbr_first_member(cbr_set set)
{
    return __builtin_ctzll(set);
}
