#include "loader/forward/link_refusal.h"

#include "loader/forward/link.h"

#include <stdio.h>
#include <stdlib.h>

/* These return what asprintf() does. */

static int word_ambiguity(char **text, const forward_slot *slot)
{
    return asprintf(text,
                    "error[unsupported]: %s takes other arguments in %s, and a link library cannot "
                    "tell which its caller has\n"
                    "  fix    link NVIDIA's lib%s in place of cubridge's\n",
                    slot->name, slot->limits->releases, slot->library->name);
}

static int word_absence(char **text, const forward_slot *slot, const char *loaded)
{
    const char *library = slot->library->name;
    if (!slot->limits)
        return asprintf(text,
                        "error[symbol-missing]: %s is not in the lib%s%s that was loaded\n"
                        "  fix    install a release that has it, such as that of the program's "
                        "headers\n",
                        slot->name, library, loaded);
    return asprintf(text,
                    "error[symbol-missing]: %s is in %s, and not in the lib%s%s that was loaded\n"
                    "  fix    install a lib%s that has it; CUBRIDGE_CUDA chooses among majors\n",
                    slot->name, slot->limits->releases, library, loaded, library);
}

const char *cbr_link_refusal(forward_slot *slot, int cuda_major)
{
    char *known = __atomic_load_n(&slot->diagnosis, __ATOMIC_ACQUIRE);
    if (known)
        return known;
    char loaded[32] = "";
    if (cuda_major)
        snprintf(loaded, sizeof loaded, " of CUDA %d", cuda_major);
    char *text = NULL;
    if ((slot->target ? word_absence(&text, slot, loaded) : word_ambiguity(&text, slot)) < 0)
        return "error[out-of-memory]: there was no memory to say why a call was refused\n";
    if (__atomic_compare_exchange_n(&slot->diagnosis, &known, text, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return text;
    free(text);
    return known;
}
