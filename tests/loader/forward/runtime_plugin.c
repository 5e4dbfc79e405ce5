/* A shared object with a link library, and with the strings of a static runtime. */
#include "tests/support/runtime_marks.h"

#include <cubridge/link.h>

__attribute__((visibility("default"))) const char plugin_marks[] = MARKS;
__attribute__((visibility("default"))) const char *plugin_error(void);

const char *plugin_error(void)
{
    return cubridge_link_error("cublas");
}
