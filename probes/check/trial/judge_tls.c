/* "cannot allocate memory in static TLS block": libraries that dlopen() has no room for. */
#include "probes/check/trial/trial.h"

#include "probes/binary/static_tls.h"

#include <inttypes.h>
#include <stdlib.h>

/* A fix leaves this much for whatever else the program opens, such as copies of libgomp. */
enum { SPARE_BYTES = 1024 };

static const Elf64_Phdr *tls_of(const binary *file)
{
    return cbr_elf_segment(&file->elf, PT_TLS);
}

static int larger_first(const void *a, const void *b)
{
    uint64_t first = tls_of(*(binary *const *)a)->p_memsz;
    uint64_t second = tls_of(*(binary *const *)b)->p_memsz;
    return (first < second) - (first > second);
}

static uint64_t bytes_of(const cbr_list *files)
{
    uint64_t bytes = 0;
    CBR_FOR_EACH (const binary, file, *files)
        bytes += tls_of(file)->p_memsz;
    return bytes;
}

static const binary *too_strictly_aligned(const cbr_list *files, tls_room room)
{
    CBR_FOR_EACH (const binary, file, *files)
        if (tls_of(file)->p_align > room.alignment)
            return file;
    return NULL;
}

/* What is loaded at the start takes nothing from the surplus. */
static const char *preload_commands(cbr_arena *arena, const cbr_list *files, tls_room room)
{
    cbr_list paths = {0};
    uint64_t left = bytes_of(files);
    CBR_FOR_EACH (const binary, file, *files) {
        if (left + SPARE_BYTES <= room.least && tls_of(file)->p_align <= room.alignment)
            continue;
        cbr_list_add(arena, &paths, file->real_path);
        left -= tls_of(file)->p_memsz;
    }
    return cbr_fix_preloads(arena, &paths);
}

static const char *fix_for(cbr_arena *arena, trial *tried, const cbr_list *files, tls_room room)
{
    static const char rebuild[] = "use a build without -ftls-model=initial-exec";
    if (tried->process.privileges)
        return cbr_format(arena, "link the program to it, or %s", rebuild);
    if (!ldso_rules_of(&tried->process)->ldso->can_widen_static_tls ||
        too_strictly_aligned(files, room))
        return cbr_format(arena, "load it as the program starts:\n%s\nor %s",
                          preload_commands(arena, files, room), rebuild);
    return cbr_format(arena,
                      "make room, before the program starts:\n"
                      "export GLIBC_TUNABLES=${GLIBC_TUNABLES:+$GLIBC_TUNABLES:}" STATIC_TLS_TUNABLE
                      "=%" PRIu64 "\nor %s",
                      room.tunable + bytes_of(files) - room.least + SPARE_BYTES, rebuild);
}

static const char *message_for(cbr_arena *arena, const cbr_list *files, tls_room room,
                               bool is_certain)
{
    const binary *strict = too_strictly_aligned(files, room);
    const binary *culprit = strict ? strict : files->items[0];
    const char *message =
        cbr_format(arena, "dlopen %s no room in the static TLS block for %s",
                   is_certain ? "has" : "may have", cbr_base_name(culprit->real_path));
    CBR_FOR_EACH (const binary, file, *files)
        message =
            cbr_format(arena, "%s\nneeds  %" PRIu64 " bytes, aligned to %" PRIu64 ", for %s",
                       message, tls_of(file)->p_memsz, tls_of(file)->p_align, file->real_path);
    return cbr_format(arena, "%s\nfound  about %" PRIu64 " bytes, aligned to %" PRIu64, message,
                      room.least, room.alignment);
}

static bool takes_tls_on_import(const subject *item, const char *operand)
{
    cbr_list files = {0};
    if (cbr_equal(item->operand, operand) && item->now.root && is_imported(item))
        static_tls_add_takers(&item->now.process, &files);
    return files.count > 0;
}

/* The modules that one import loads share the surplus. */
static void add_takers_of_sisters(const subject *item, cbr_list *files)
{
    const cbr_list *takers = subjects_that(item->exam, NULL, takes_tls_on_import, item->operand);
    CBR_FOR_EACH (const subject, other, *takers)
        if (other != item)
            static_tls_add_takers(&other->now.process, files);
}

/* Any other library may be one that a program links to, or that is meant to be preloaded. */
static bool is_surely_opened(const subject *item, const trial *tried)
{
    return tried->root == tried->process.program || is_python_module(item->path) ||
           (item->site && (tried->uses_cuda || is_imported(item)));
}

void judge_tls(subject *item, trial *tried)
{
    cbr_arena *arena = item->exam->arena;
    cbr_list files = {0};
    static_tls_add_takers(&tried->process, &files);
    if (files.count == 0)
        return;
    tls_room room = static_tls_room(&tried->process);
    bool opened = is_surely_opened(item, tried);
    bool overflows = bytes_of(&files) > room.most || too_strictly_aligned(&files, room);
    if (!opened && !tried->uses_cuda && !cbr_equal(item->path, item->operand))
        return;
    if (item->site && is_imported(item))
        add_takers_of_sisters(item, &files);
    if (!overflows && bytes_of(&files) <= room.least)
        return;
    qsort((void *)files.items, files.count, sizeof *files.items, larger_first);
    const char *message = message_for(arena, &files, room, overflows);
    ADD_PROBLEM(item, tried, .code = CUBRIDGE_OUT_OF_MEMORY,
                .severity = overflows && opened ? CUBRIDGE_ERROR : CUBRIDGE_WARNING,
                .library = CBR_NO_LIBRARY, .path = ((const binary *)files.items[0])->real_path,
                .message =
                    opened
                        ? message
                        : cbr_format(arena, "%s\nnote   a program that links to it is not affected",
                                     message),
                .fix = fix_for(arena, tried, &files, room));
}
