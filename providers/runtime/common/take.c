#include "providers/runtime/common/take.h"

cubridge_status cbr_take(cbr_layout layout, void *known, const void *given, error_sink errors)
{
    if (cbr_read_sized(layout, known, given))
        return CUBRIDGE_OK;
    const char *fix = "pass the address of a struct whose field `size` is its sizeof";
    if (!given)
        return REFUSE(errors, fix, "the %s is NULL", layout.name);
    return REFUSE(errors, fix, "%s.size is not set: it is %zu, and the least is %zu", layout.name,
                  cbr_size_at(given), layout.first_size);
}
