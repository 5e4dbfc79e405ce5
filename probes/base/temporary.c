#include "probes/base/temporary.h"

#include "loader/base/files.h"
#include "loader/base/mounts.h"

cbr_list temporary_places(cbr_arena *arena)
{
    const char *const places[] = {cbr_getenv("TMPDIR"), "/tmp",     cbr_getenv("XDG_RUNTIME_DIR"),
                                  "/dev/shm",           "/var/tmp", cbr_getenv("HOME")};
    cbr_list usable = {0};
    for (size_t i = 0; i < CBR_COUNT(places); i++)
        if (places[i] && places[i][0] == '/' && cbr_suits_ld_so(places[i], ":") &&
            !cbr_is_noexec(places[i]))
            cbr_list_add(arena, &usable, places[i]);
    return usable;
}
