/* What stops a program before ld.so has looked for anything: its own file, and its ld.so. */
#include "probes/check/trial/trial.h"

#include "loader/base/mounts.h"

#include <string.h>
#include <unistd.h>

static void add_fault(subject *item, trial *tried, problem found)
{
    found.severity = found.code == CUBRIDGE_CANNOT_TELL ? CUBRIDGE_WARNING : CUBRIDGE_ERROR;
    found.library = CBR_NO_LIBRARY;
    add_problem(item, tried, found);
}

/* Some libraries name an interpreter, and nobody means to run them. */
static void judge_permission(subject *item, trial *tried, const char *path, bool is_run)
{
    cbr_arena *arena = item->exam->arena;
    problem found = {.code = CUBRIDGE_PERMISSION_DENIED, .path = path};
    if (ldso_judge_mount(&item->exam->ldso, path).code) {
        found.message = cbr_format(arena, "%s " CBR_NOEXEC_REASON, path);
        found.fix = cbr_fix_place(arena, found.code, path);
    } else if (is_run && access(path, X_OK) != 0) {
        found.message = cbr_format(arena, "%s is a program that you may not execute", path);
        found.fix =
            cbr_format(arena, "have its owner run:\nchmod a+x %s", cbr_shell_word(arena, path));
    }
    if (found.message)
        add_fault(item, tried, found);
}

static bool is_musl(const interpreter *ldso)
{
    return cbr_starts_with(cbr_base_name(ldso->path), "ld-musl-");
}

static const char *fix_for_lost_interpreter(cbr_arena *arena, const interpreter *ldso,
                                            const char *program)
{
    if (is_musl(ldso))
        return "use a build for glibc, which NVIDIA's libraries need; this one is for musl";
    if (cbr_equal(ldso->path, SYSTEM_INTERPRETER))
        return "run it in a container that has glibc; on NixOS, enable programs.nix-ld";
    return cbr_format(arena,
                      "install or mount the glibc that it was built with\nor try the system's:\n"
                      "patchelf --set-interpreter " SYSTEM_INTERPRETER " %s",
                      cbr_shell_word(arena, program));
}

static problem lost_interpreter(cbr_arena *arena, const interpreter *ldso, const char *program)
{
    bool absent = !cbr_exists(ldso->path);
    return (problem){.code = ldso->file->status,
                     .path = ldso->path,
                     .message = cbr_format(
                         arena, "%s cannot start: its interpreter (ld.so) %s %s%s",
                         cbr_base_name(program), ldso->path, ldso->file->elf.problem,
                         absent ? "\nnote   a shell says this as if the program were missing" : ""),
                     .fix = absent ? fix_for_lost_interpreter(arena, ldso, program)
                                   : cbr_fix_file(arena, ldso->file->status, ldso->path)};
}

static problem foreign_interpreter(cbr_arena *arena, const interpreter *ldso, const char *program)
{
    return (problem){.code = CUBRIDGE_CANNOT_TELL,
                     .path = ldso->path,
                     .message = cbr_format(
                         arena,
                         "%s is linked by %s, which is not glibc's ld.so; where that finds "
                         "libraries was not followed%s",
                         cbr_base_name(program), ldso->path,
                         is_musl(ldso) ? "\nnote   NVIDIA's libraries need glibc, not musl" : ""),
                     .fix = "to have it followed, use a build for this system's glibc"};
}

static void judge_static(subject *item, trial *tried)
{
    if (tried->uses_cuda)
        add_fault(item, tried,
                  (problem){.code = CUBRIDGE_CANNOT_TELL,
                            .path = item->path,
                            .message = cbr_format(
                                item->exam->arena,
                                "%s is linked statically, and whether its own copy of the C "
                                "library can open the driver was not followed",
                                cbr_base_name(item->path)),
                            .fix = "link it without -static; cudart alone may be static"});
}

bool judge_exec(subject *item, trial *tried)
{
    cbr_arena *arena = item->exam->arena;
    const interpreter *ldso = ldso_rules_of(&tried->process)->ldso;
    const loaded *program = tried->process.program;
    bool is_static = program == tried->root && !item->file->interpreter;
    bool followed = ldso->is_glibc && !is_static;
    /* What was not found by glibc's rules may well be found by others. */
    if (!followed)
        tried->problems = (cbr_list){0};
    judge_permission(item, tried, item->path,
                     program == tried->root && !strstr(cbr_base_name(item->path), ".so"));
    if (is_static)
        judge_static(item, tried);
    else if (program && ldso->file->status)
        add_fault(item, tried, lost_interpreter(arena, ldso, program->path));
    else if (!followed)
        add_fault(item, tried, foreign_interpreter(arena, ldso, item->path));
    else if (program)
        judge_permission(item, tried, ldso->file->path, true);
    return followed;
}
