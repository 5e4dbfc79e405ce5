/* The names that a subject is said to open, by cuprobe trace or by the user. */
#include "probes/check/trial/trial.h"

/* It is known that nothing else loads them, so no guess at what a package preloads counts here. */
void open_given_names(subject *item, trial *tried)
{
    CBR_FOR_EACH (const char, name, item->exam->opens) {
        ldso_fault fault;
        use wanted = {.library = cbr_parse_library_name(name).library,
                      .name = name,
                      .user = tried->root,
                      .by_name = true};
        if (ldso_search(&tried->process, tried->root, name, &fault))
            wanted.object = ldso_open(&tried->process, tried->root, name, &fault);
        tried->uses_cuda |= is_nvidia_library(name);
        if (wanted.library != CBR_NO_LIBRARY)
            add_use(item, tried, wanted);
        if (!wanted.object && wanted.library != CBR_DRIVER)
            add_link_problem(item, tried, &fault, CUBRIDGE_ERROR);
    }
}
