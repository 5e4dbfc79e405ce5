#include "loader/explain/linked_runtime.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/explain/fixes.h"
#include "loader/inspect/static_runtime.h"
#include "loader/report/report.h"
#include "loader/search/process.h"

cbr_verdict cbr_judge_linked_runtime(const cbr_question *question, int cuda, const char *path,
                                     const char *soname)
{
    cbr_arena *arena = question->arena;
    cbr_verdict verdict = cbr_judge_release(question, cuda);
    if (!verdict.code)
        return verdict;
    const char *evidence =
        soname ? cbr_format(arena, "needs  %s", soname)
               : cbr_format(arena, "found  the runtime of CUDA %d, inside %s", cuda / 1000, path);
    verdict.reason = cbr_format(
        arena, "the CUDA runtime that is linked into %s is too new for the %s\ncause  %s\n%s",
        cbr_base_name(path), verdict.code == CUBRIDGE_DRIVER_TOO_OLD ? "driver" : "GPU",
        verdict.reason, evidence);
    return verdict;
}

const char *cbr_fix_rebuild(const cbr_question *question, const char *name)
{
    int major = cbr_newest_usable_major(question);
    return major ? cbr_format(question->arena, "build %s with an older toolkit, such as CUDA %d",
                              name, major)
                 : NULL;
}

static const char *fix_for(const cbr_question *question, cubridge_status code, int cuda,
                           const char *path)
{
    const char *rebuild = cbr_fix_rebuild(question, cbr_base_name(path));
    if (code != CUBRIDGE_DRIVER_TOO_OLD)
        return rebuild ? rebuild : "use a newer GPU";
    const char *newer =
        cbr_fix_upgrade_driver(question->arena, &question->candidates[CBR_DRIVER], cuda / 1000);
    return rebuild ? cbr_format(question->arena, "%s\nor %s", rebuild, newer) : newer;
}

static void warn_of_file(const cbr_question *question, const char *file, const char *path,
                         cubridge_report *report)
{
    cbr_elf elf;
    bool readable = cbr_elf_open(question->arena, file, &elf) == CUBRIDGE_OK;
    const char *soname = readable ? cbr_shared_runtime(&elf) : NULL;
    int cuda = readable ? cbr_static_runtime(&elf) : 0;
    if (soname)
        cuda = 1000 * cbr_only_member(cbr_majors_of_name(cbr_parse_library_name(soname)));
    cbr_elf_close(&elf);
    if (!cbr_major_numbered(cuda / 1000))
        return;
    cbr_verdict verdict = cbr_judge_linked_runtime(question, cuda, path, soname);
    if (verdict.code)
        CBR_REPORT(report, .code = verdict.code, .severity = CUBRIDGE_WARNING,
                   .library = cbr_libraries[CBR_CUDART].name, .path = path,
                   .message = verdict.reason, .fix = fix_for(question, verdict.code, cuda, path));
}

/* It is a warning because NVIDIA's libraries and the providers do not use that runtime. The other
 * shared objects are left to cuprobe: a job's every rank would open hundreds of files. */
void cbr_warn_of_linked_runtime(const cbr_question *question, cubridge_report *report)
{
    if (cbr_newest_usable_major(question) == cbr_majors[0].number)
        return;
    const char *program = cbr_program_path(question->arena);
    const char *own = cbr_own_path(question->arena);
    /* The path may lead to a newer build by now. */
    warn_of_file(question, "/proc/self/exe", program, report);
    if (!cbr_equal(own, program))
        warn_of_file(question, own, own, report);
}
