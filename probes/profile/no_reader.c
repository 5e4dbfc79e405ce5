/* This takes the place of read.c in a build without json-c. */
#include "probes/profile/profile.h"

bool read_profile(cbr_arena *arena, const char *file, profile *machine, cubridge_report *report)
{
    (void)arena, (void)machine;
    cbr_fail(report, CUBRIDGE_UNSUPPORTED,
             "use a released cuprobe, or install json-c's development files and build it again",
             "this cuprobe was built without json-c, and cannot read the profile %s", file);
    return false;
}
