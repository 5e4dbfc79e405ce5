/* A stand-in's functions, from the LIST that the build names. It finds each in the newer library,
 * which ld.so loaded along with it. */
#include "loader/forward/stand_in.h"

#include <dlfcn.h>
#include <stdio.h>

/* By this, the loader and cuprobe know a stand-in from a real library. */
__attribute__((visibility("default"))) const char cubridge_stand_in[] = "cubridge stand-in";

/* This makes sure that the section is there even if nothing is refused. */
__attribute__((used, section(".cubridge.refused"))) static const char no_name[] = "";

forward_binding cbr_forward_find(forward_slot *slot)
{
    void *library = slot->target ? dlopen(slot->library->target, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *address = library ? dlsym(library, slot->target) : NULL;
    if (address)
        return (forward_binding){address};
    (void)dlerror();
    if (!__atomic_exchange_n(&slot->has_complained, true, __ATOMIC_RELAXED))
        fprintf(stderr, "cubridge: %s of %s is not supported on %s\n", slot->name,
                slot->library->name, slot->library->target);
    return forward_failure(slot, slot->library->not_supported, "not supported");
}

#include LIST
