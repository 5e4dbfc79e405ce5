#include "loader/search/variables.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/search/pin.h"

#include <string.h>
#include <unistd.h>

static const char prefix[] = "CUBRIDGE_";

static const char *const settings[] = {"CUDA", "CUDA_PATH", "DRIVER",        "SELECTION", "DEVICE",
                                       "ARCH", "PROVIDER",  "PROVIDER_PATH", "THREADS",   "CPU_ISA",
                                       "LOG",  "SITE_FILE", "SYSROOT"};

/* True if the names differ in their case, or in one letter that is added, dropped, changed or
 * swapped with the next. */
static bool is_slip_for(const char *typed, const char *name)
{
    for (; *name && cbr_compare_in_any_case(typed, name, 1) == 0; typed++)
        name++;
    if (!*typed || !*name)
        return strlen(typed) + strlen(name) <= 1;
    bool swapped = typed[0] == name[1] && typed[1] == name[0] && cbr_equal(typed + 2, name + 2);
    return swapped || cbr_equal_in_any_case(typed + 1, name) ||
           cbr_equal_in_any_case(typed, name + 1) || cbr_equal_in_any_case(typed + 1, name + 1);
}

/* Module files and builds set names of their own, such as CUBRIDGE_ROOT, so only a slip counts. */
static void warn_of_slip(cbr_arena *arena, const char *variable, cubridge_report *report)
{
    for (size_t i = 0; i < CBR_COUNT(settings); i++) {
        const char *meant = cbr_format(arena, "%s%s", prefix, settings[i]);
        if (!cbr_equal(variable, meant) && is_slip_for(variable, meant) && cbr_getenv(variable))
            cbr_warn_of_idle_pin((cbr_pin){cbr_getenv(variable), variable},
                                 "there is no such setting",
                                 cbr_format(arena, "spell it %s", meant), report);
    }
}

void cbr_warn_of_variables(cbr_arena *arena, const cbr_machine *machine, cubridge_report *report)
{
    for (char **entry = environ; entry && *entry; entry++)
        if (cbr_starts_with_in_any_case(*entry, prefix))
            warn_of_slip(arena, cbr_copy_part(arena, *entry, strcspn(*entry, "=")), report);
    /* A root that does not exist is the usual way to stand in for a machine without CUDA. */
    if (*machine->root && machine->root[0] != '/')
        cbr_warn_of_idle_pin((cbr_pin){machine->root, "CUBRIDGE_SYSROOT"},
                             "it is not an absolute path, and only hides the system",
                             "write the folder's whole path, or unset it", report);
}
