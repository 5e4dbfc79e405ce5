/* What a fix should install, and all that the result must suit. */
#ifndef LOADER_EXPLAIN_ORDER_H
#define LOADER_EXPLAIN_ORDER_H

#include "loader/inspect/candidate.h"
#include "loader/select/requests.h"

typedef enum cbr_destination {
    CBR_WHEREVER_SUITS, /* `environment`, or else the active one, or else the system */
    CBR_AS_WHEELS,      /* wheels in `environment`, or else in the Python that the shell finds */
    CBR_APART           /* wheels in a folder of their own */
} cbr_destination;

typedef struct cbr_order {
    const cbr_machine *machine;
    cbr_list editions;  /* all of one CUDA major */
    int driver_version; /* 0 if unknown, which rules nothing out; likewise the GPUs */
    cbr_gpu_range gpus;
    const cbr_wants *wants; /* the caller's ranges of versions; may be NULL */

    /* What an installed package asks of each library's wheel, as pip takes it; or NULL. */
    const char *requirements[CBR_LIBRARY_COUNT];

    /* What is installed now, by library. It is left alone, but for the file that is `replaced`. */
    const cbr_list *candidates;
    const char *replaced;

    cbr_destination destination;
    const char *environment;
} cbr_order;

/* pins.c has these. They give the versions of an edition that suit the order's driver, GPUs and
 * ranges, in the library's numbers and in the toolkit's. If none suits, only the ranges count. */
cbr_window cbr_order_versions(const cbr_order *order, const cbr_edition *edition);
cbr_window cbr_order_releases(const cbr_order *order, const cbr_edition *edition);

/* True if a requirement allows no version of a library that suits. */
bool cbr_requirement_misfits(const cbr_order *order, const cbr_edition *edition);

/* An edition of which no version would run on the order's GPUs, or NULL. */
const cbr_edition *cbr_order_misfit(const cbr_order *order);

/* True if the driver needs an older release than the first that came as wheels. */
bool cbr_predates_wheels(const cbr_order *order, const cbr_edition *edition);

const char *cbr_pip_pin(cbr_arena *arena, const cbr_order *order, const cbr_edition *edition);
const char *cbr_conda_pin(cbr_arena *arena, const cbr_order *order, const cbr_edition *edition);

/* repository.c gives the order's packages in NVIDIA's repository for apt or dnf. The list is empty
 * if that is not set up, or lacks one of them. */
cbr_list cbr_repository_packages(cbr_arena *arena, const cbr_order *order);

#endif
