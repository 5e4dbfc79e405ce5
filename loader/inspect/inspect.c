#include "loader/inspect/inspect.h"

#include "loader/base/files.h"
#include "loader/base/mounts.h"
#include "loader/base/text.h"

#include <string.h>

/* The largest stub, one of NPP's, has 600 KB. NVML's imports the most: eight functions. */
enum { LARGEST_STUB = 2 << 20, MOST_IMPORTS_OF_A_STUB = 16 };

static size_t count_imports(const cbr_symbols *symbols)
{
    size_t count = 0;
    cbr_import import;
    for (size_t i = 1; i < symbols->count && count <= MOST_IMPORTS_OF_A_STUB; i++)
        count += cbr_symbols_import(symbols, i, &import);
    return count;
}

static bool has_stub_notice(const cbr_elf *elf)
{
    static const char *const notices[] = {"stub version of", "is a stub library that"};
    cbr_arena scratch = {0};
    char *bytes = cbr_alloc(&scratch, elf->size, 1);
    bool readable = bytes && cbr_elf_read_at(elf, 0, bytes, elf->size);
    bool found = false;
    for (size_t i = 0; readable && !found && i < CBR_COUNT(notices); i++)
        found = memmem(bytes, elf->size, notices[i], strlen(notices[i]));
    elf->arena->failed |= !bytes;
    cbr_arena_free(&scratch);
    return found;
}

/* A stub can do nothing but print that it is one. Real libraries hold such words too, to explain
 * a stub that they meet, but they call much more of the C library. The driver's stub calls and says
 * nothing at all. Its size does not tell, since WSL's real driver is as small. */
bool cbr_is_stub(const cbr_elf *elf, const cbr_symbols *symbols, cbr_library_id library)
{
    size_t imports = count_imports(symbols);
    if (library == CBR_DRIVER)
        return elf->needed.count == 0 && imports == 0;
    return imports <= MOST_IMPORTS_OF_A_STUB && elf->size <= LARGEST_STUB && has_stub_notice(elf);
}

static bool has_stand_in_mark(const cbr_symbols *symbols)
{
    return cbr_symbols_define(symbols, "cubridge_stand_in", NULL);
}

bool cbr_is_stand_in(cbr_arena *arena, const char *path)
{
    cbr_elf elf;
    cbr_symbols symbols;
    bool marked = cbr_elf_open(arena, path, &elf) == CUBRIDGE_OK &&
                  cbr_symbols_read(&elf, &symbols) && has_stand_in_mark(&symbols);
    cbr_elf_close(&elf);
    return marked;
}

static bool name_fits_soname(const cbr_candidate *candidate, cbr_library_name soname)
{
    cbr_library_name name = cbr_parse_any_library_name(cbr_base_name(candidate->path));
    return soname.library == candidate->library &&
           cbr_version_compare(cbr_version_of_name(name), cbr_version_of_name(soname)) == 0;
}

static cbr_verdict read_identity(const cbr_elf *elf, cbr_candidate *candidate)
{
    if (!elf->soname)
        return (cbr_verdict){CUBRIDGE_DAMAGED_FILE, "has no soname, so it is not NVIDIA's library"};
    cbr_library_name soname = cbr_parse_any_library_name(elf->soname);
    if (!name_fits_soname(candidate, soname))
        return (cbr_verdict){CUBRIDGE_SONAME_MISMATCH,
                             cbr_format(elf->arena, "is really %s", elf->soname)};
    candidate->soname = elf->soname;
    candidate->renamed = soname.renamed;
    candidate->needed = elf->needed;
    CBR_FOR_EACH (const char, needed, elf->needed) {
        cbr_library_id library = cbr_parse_any_library_name(needed).library;
        if (library > candidate->library && library < CBR_DRIVER)
            candidate->needs[library] = needed;
    }
    if (!cbr_symbols_read(elf, &candidate->symbols))
        return (cbr_verdict){CUBRIDGE_DAMAGED_FILE, "has a damaged symbol table"};
    candidate->stand_in = has_stand_in_mark(&candidate->symbols);
    if (candidate->stand_in)
        return (cbr_verdict){CUBRIDGE_WRONG_MAJOR, CBR_STAND_IN_REASON};
    if (cbr_is_stub(elf, &candidate->symbols, candidate->library))
        return (cbr_verdict){CUBRIDGE_STUB_LIBRARY, "is a link-time stub"};
    if (candidate->library == CBR_DRIVER)
        candidate->notes = cbr_elf_notes(elf);
    if (cbr_is_noexec(candidate->path))
        return (cbr_verdict){CUBRIDGE_PERMISSION_DENIED, CBR_NOEXEC_REASON};
    return (cbr_verdict){CUBRIDGE_OK};
}

/* NVRTC's builtins carry the minor version in their soname, and so can reveal it. */
static const char *part_suffix(cbr_arena *arena, cbr_candidate *candidate, const cbr_part *part)
{
    cbr_version *version = &candidate->version;
    if (candidate->library != CBR_NVRTC)
        return cbr_format(arena, "%d", version->part[0]);
    if (!candidate->version_from_name && (version->count < 2 || candidate->folder->listed)) {
        const char *prefix = cbr_format(arena, "%s.so.", part->stem);
        const cbr_list *names = cbr_folder_names(arena, candidate->folder);
        CBR_FOR_EACH (const char, name, *names) {
            cbr_version seen = {0};
            if (cbr_starts_with(name, prefix))
                seen = cbr_version_parse(name + strlen(prefix), NULL);
            if (seen.count >= 2 && seen.part[0] == version->part[0]) {
                *version =
                    version->count < 2 || cbr_version_compare(seen, *version) ? seen : *version;
                break;
            }
        }
    }
    return version->count < 2 ? cbr_format(arena, "%d.*", version->part[0])
                              : cbr_format(arena, "%d.%d", version->part[0], version->part[1]);
}

static cbr_verdict inspect_part(cbr_arena *arena, cbr_candidate *candidate, const cbr_part *part)
{
    const char *name =
        cbr_format(arena, "%s.so.%s", part->stem, part_suffix(arena, candidate, part));
    const char *path = cbr_path(arena, candidate->real_folder, name);
    cbr_elf elf;
    cubridge_status status = cbr_elf_open(arena, path, &elf);
    if (status == CUBRIDGE_LIBRARY_MISSING) {
        path = cbr_path(arena, candidate->folder->path, name);
        status = cbr_elf_open(arena, path, &elf);
    }
    cbr_elf_close(&elf);
    if (status == CUBRIDGE_OK)
        cbr_list_add(arena, &candidate->parts, path);
    if (status == CUBRIDGE_OK || (status == CUBRIDGE_LIBRARY_MISSING && !part->required))
        return (cbr_verdict){CUBRIDGE_OK};
    if (status == CUBRIDGE_LIBRARY_MISSING)
        return (cbr_verdict){status, cbr_format(arena, "has no %s beside it", name)};
    return (cbr_verdict){status, cbr_format(arena, "needs %s, which %s", path, elf.problem)};
}

static cbr_verdict inspect_parts(cbr_arena *arena, cbr_candidate *candidate)
{
    if (!cbr_majors_of_name(cbr_parse_any_library_name(candidate->soname)))
        return (cbr_verdict){CUBRIDGE_WRONG_MAJOR, "is of a major that cubridge does not know"};
    cbr_verdict verdict = {CUBRIDGE_OK};
    for (const cbr_part *part = cbr_parts_of(candidate->library, candidate->version.part[0]);
         part && part->stem && !verdict.code; part++)
        verdict = inspect_part(arena, candidate, part);
    return verdict;
}

cbr_candidate *cbr_inspect(cbr_arena *arena, cbr_folder *folder, cbr_library_id library,
                           const char *path, const cbr_remembered *remembered)
{
    cbr_elf elf;
    cubridge_status status = cbr_elf_open(arena, path, &elf);
    cbr_candidate *candidate =
        status == CUBRIDGE_LIBRARY_MISSING ? NULL : cbr_alloc(arena, 1, sizeof *candidate);
    if (candidate) {
        const char *real_path = cbr_elf_real_path(&elf, path);
        *candidate = (cbr_candidate){.library = library,
                                     .folder = folder,
                                     .path = path,
                                     .real_path = real_path,
                                     .real_folder = cbr_folder_of(arena, real_path),
                                     .soname = cbr_base_name(path),
                                     .device = elf.device,
                                     .inode = elf.inode,
                                     .notes = ""};
        candidate->flaw =
            status ? (cbr_verdict){status, elf.problem} : read_identity(&elf, candidate);
        cbr_identify(&elf, candidate, remembered);
        if (!candidate->flaw.code && library < CBR_DRIVER)
            candidate->flaw = inspect_parts(arena, candidate);
    }
    cbr_elf_close(&elf);
    return candidate;
}

const char *cbr_unresolved_import(const cbr_candidate *user, const cbr_candidate *dependency)
{
    for (size_t i = 1; i < user->symbols.count; i++) {
        cbr_import import;
        if (cbr_symbols_import(&user->symbols, i, &import) && import.file &&
            cbr_equal(import.file, dependency->soname) &&
            !cbr_symbols_define(&dependency->symbols, import.name, import.version))
            return import.name;
    }
    return NULL;
}

cbr_set cbr_needs_of(const cbr_candidate *candidate)
{
    cbr_set needs = 0;
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        needs |= candidate->needs[id] ? CBR_BIT(id) : 0;
    return needs;
}

const char *cbr_candidate_title(cbr_arena *arena, const cbr_candidate *candidate)
{
    const char *title = cbr_libraries[candidate->library].title;
    if (candidate->library == CBR_DRIVER || candidate->version.count == 0)
        return title;
    return cbr_format(arena, "%s %s", title, cbr_version_text(arena, candidate->version));
}
