#include "probes/binary/interpreter.h"

#include "loader/base/c_locale.h"
#include "loader/base/files.h"
#include "loader/base/text.h"

#include <ctype.h>
#include <string.h>

/* With its debugging sections, a real one has under 2 MB. */
enum { MAX_INTERPRETER_BYTES = 32 << 20 };

typedef struct image {
    const char *start, *end; /* a NUL follows the end */
} image;

/* What follows a phrase, or NULL. */
static const char *after(image bytes, const char *phrase, size_t length)
{
    const char *found = memmem(bytes.start, (size_t)(bytes.end - bytes.start), phrase, length);
    return found ? found + length : NULL;
}
#define AFTER(bytes, literal) after(bytes, literal, sizeof(literal) - 1)

/* The absolute path at the end of a string, or "". A table of numbers may run into its start. */
static const char *path_in(const char *text)
{
    const char *start = text + strlen(text);
    while (start > text && isgraph_l((unsigned char)start[-1], cbr_c_locale()))
        start--;
    return strchrnul(start, '/');
}

static const char *path_ending_in(cbr_arena *arena, image bytes, const char *ending)
{
    for (const char *text = bytes.start; text < bytes.end; text += strlen(text) + 1)
        if (cbr_ends_with(path_in(text), ending))
            return cbr_copy(arena, path_in(text));
    return "";
}

/* They stand one after another, each with a slash at its end. Code may look like a short one. */
static cbr_list default_folders_in(cbr_arena *arena, image bytes)
{
    cbr_list best = {0};
    cbr_list run = {0};
    size_t best_length = 0;
    size_t length = 0;
    for (const char *text = bytes.start; text < bytes.end; text += strlen(text) + 1) {
        const char *path = path_in(text);
        if (strlen(path) < strlen("/lib/") || !cbr_ends_with(path, "/")) {
            run = (cbr_list){0};
            length = 0;
            continue;
        }
        cbr_list_add(arena, &run, cbr_copy_part(arena, path, strlen(path) - 1));
        length += strlen(path);
        if (length > best_length) {
            best = run;
            best_length = length;
        }
    }
    return best;
}

/* The value follows the token's name, after any padding. */
static const char *value_of_lib(cbr_arena *arena, image bytes, const cbr_list *default_folders)
{
    const char *value = AFTER(bytes, "\0LIB\0");
    while (value && value < bytes.end && !*value)
        value++;
    return value && cbr_starts_with(value, "lib") ? cbr_copy(arena, value)
                                                  : cbr_base_name(default_folders->items[0]);
}

static const char *processor_levels(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") ? "432"
                                                                                        : "32";
    if (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt"))
        return "2";
#endif
    return "";
}

/* glibc-hwcaps came in 2.33, but Red Hat's 2.28 has it too. */
static cbr_list subfolder_names(cbr_arena *arena, const interpreter *ldso, image bytes)
{
    static const char *const legacy[] = {"/tls/" CBR_PROCESSOR, "/tls", "/" CBR_PROCESSOR};
    cbr_list names = {0};
    for (const char *level = AFTER(bytes, "glibc-hwcaps") ? processor_levels() : ""; *level;
         level++)
        cbr_list_add(arena, &names, cbr_format(arena, "/glibc-hwcaps/x86-64-v%c", *level));
    for (size_t i = 0; !interpreter_is_at_least(ldso, 37) && i < CBR_COUNT(legacy); i++)
        cbr_list_add(arena, &names, legacy[i]);
    cbr_list_add(arena, &names, "");
    return names;
}

static void read_glibc(cbr_arena *arena, image bytes, interpreter *ldso)
{
    cbr_list folders = default_folders_in(arena, bytes);
    const char *release = AFTER(bytes, " release version ");
    if (folders.count == 0)
        return;
    ldso->is_glibc = true;
    ldso->release = cbr_version_parse(release ? release : "", NULL);
    ldso->cache_path = path_ending_in(arena, bytes, ".cache");
    ldso->preload_path = path_ending_in(arena, bytes, ".preload");
    ldso->cache_is_per_program = AFTER(bytes, "/ld.so cache is lacking");
    ldso->default_folders = folders;
    ldso->lib = value_of_lib(arena, bytes, &folders);
    ldso->can_start_with_execstack = AFTER(bytes, "executable stack as tunable requires");
    ldso->can_widen_static_tls = AFTER(bytes, "glibc.rtld.optional_static_tls");
    ldso->heeds_segment_alignment = AFTER(bytes, "address/offset not properly aligned");
}

static cbr_list plain_default_folders(cbr_arena *arena)
{
    return cbr_split(arena, "/lib64:/usr/lib64", ":");
}

static const char *below_root(cbr_arena *arena, const cbr_machine *machine, const char *path)
{
    return *path ? cbr_system_path(arena, machine, path) : path;
}

/* A root that has no ld.so of its own borrows this machine's, but not its distribution's layout. */
static void move_below_root(cbr_arena *arena, const cbr_machine *machine, interpreter *ldso)
{
    if (!cbr_path_within(ldso->path, machine->root) && !cbr_system_has(arena, machine, ldso->path))
        ldso->default_folders = plain_default_folders(arena);
    ldso->cache_path = below_root(arena, machine, ldso->cache_path);
    ldso->preload_path = below_root(arena, machine, ldso->preload_path);
    CBR_FOR_EACH (const char, folder, ldso->default_folders)
        ldso->default_folders.items[folder_at] = (void *)below_root(arena, machine, folder);
}

interpreter *interpreter_read(binaries *files, const cbr_machine *machine, const char *path)
{
    cbr_arena *arena = files->arena;
    cbr_arena scratch = {0};
    const char *in_root = cbr_system_path(arena, machine, path);
    interpreter *ldso = NEW(arena, interpreter);
    *ldso = (interpreter){.path = path,
                          .file = binary_at(files, cbr_exists(in_root) ? in_root : path),
                          .cache_path = "/etc/ld.so.cache",
                          .preload_path = "/etc/ld.so.preload",
                          .default_folders = plain_default_folders(arena),
                          .lib = "lib64"};
    size_t size = 0;
    const char *start =
        cbr_symbols_define_version(binary_symbols(ldso->file), "GLIBC_PRIVATE")
            ? cbr_read_file(&scratch, ldso->file->path, MAX_INTERPRETER_BYTES, &size)
            : NULL;
    image bytes = {.start = start ? start : ""};
    bytes.end = bytes.start + (start ? size : 0);
    read_glibc(arena, bytes, ldso);
    ldso->subfolder_names = subfolder_names(arena, ldso, bytes);
    cbr_arena_free(&scratch);
    if (*machine->root)
        move_below_root(arena, machine, ldso);
    return ldso;
}

bool interpreter_is_at_least(const interpreter *ldso, int minor)
{
    return ldso->release.count >= 2 &&
           cbr_version_compare(ldso->release, (cbr_version){.count = 2, .part = {2, minor}}) >= 0;
}
