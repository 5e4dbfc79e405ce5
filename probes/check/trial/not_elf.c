/* A subject that ld.so cannot read. It may be damaged, or be something else altogether. */
#include "probes/check/trial/trial.h"

typedef struct signature {
    const char *start, *what;
    bool is_foreign; /* else it holds files that could be checked */
} signature;

static const signature *signature_of(cbr_arena *arena, const char *path)
{
    static const signature known[] = {
        {"PK\3\4", "a zip archive"},
        {"\x1f\x8b", "a gzip archive"},
        {"BZh", "a bzip2 archive"},
        {"\3757zXZ", "an xz archive"},
        {"\x28\xb5\x2f\xfd", "a Zstandard archive"},
        {"!<arch>\ndebian", "a Debian package"},
        {"\xed\xab\xee\xdb", "an RPM package"},
        {"MZ", "for Windows", .is_foreign = true},
        {"\xcf\xfa\xed\xfe", "for macOS", .is_foreign = true},
    };
    const char *start = start_of_file(arena, path);
    for (size_t i = 0; i < CBR_COUNT(known); i++)
        if (cbr_starts_with(start, known[i].start))
            return &known[i];
    return NULL;
}

static problem unseen(const subject *item, const char *what, const char *fix)
{
    return (problem){.code = CUBRIDGE_CANNOT_TELL,
                     .severity = CUBRIDGE_WARNING,
                     .library = CBR_NO_LIBRARY,
                     .path = item->path,
                     .message = cbr_format(item->exam->arena, "%s is %s", item->path, what),
                     .fix = fix};
}

static problem problem_of(const subject *item)
{
    cbr_arena *arena = item->exam->arena;
    const char *word = cbr_shell_word(arena, item->path);
    bool is_whole = item->file->status == CUBRIDGE_DAMAGED_FILE &&
                    !looks_like_library(cbr_base_name(item->path));
    const signature *kind = is_whole ? signature_of(arena, item->path) : NULL;
    const char *start = is_whole ? start_of_file(arena, item->path) : "";
    problem found = {.code = item->file->status,
                     .severity = CUBRIDGE_ERROR,
                     .library = CBR_NO_LIBRARY,
                     .path = item->path,
                     .message = cbr_format(arena, "%s %s", item->path, item->file->elf.problem),
                     .fix = cbr_fix_file(arena, item->file->status, item->path)};
    if (is_whole && is_script(arena, item->path))
        return unseen(
            item, "a script, and what it starts was not seen",
            cbr_format(
                arena,
                "cuprobe trace -- %s\nor name the program or the Python environment that it starts",
                word));
    if (kind && !kind->is_foreign)
        return unseen(item, cbr_format(arena, "%s, which was not looked into", kind->what),
                      "install or unpack it, and check what it holds:\ncuprobe check FOLDER");
    if (kind) {
        found.code = CUBRIDGE_WRONG_ARCHITECTURE;
        found.message = cbr_format(arena, "%s is %s", item->path, kind->what);
        found.fix = "install the build for Linux";
    } else if (*start && !cbr_starts_with(start, "\177E")) {
        found.code = CUBRIDGE_INVALID_ARGUMENT;
        found.message =
            cbr_format(arena, "%s is neither a program nor a shared library", item->path);
        found.fix = "name a program, a shared library, a folder or a Python package";
    }
    return found;
}

void judge_not_elf(subject *item, trial *tried)
{
    add_problem(item, tried, problem_of(item));
}
