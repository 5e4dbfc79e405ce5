/* What the subjects require of any machine. The drivers and the GPUs are found by putting each to
 * the judges of a check, so the two cannot disagree. */
#ifndef PROBES_PROFILE_NEEDS_H
#define PROBES_PROFILE_NEEDS_H

#include "probes/profile/profile.h"

typedef struct gpu_need {
    int sm;
    int driver;    /* the CUDA of the oldest driver with which the subjects run on it */
    bool compiles; /* the driver must compile PTX for it */
} gpu_need;

typedef struct library_need {
    const char *soname;
    bool is_nvidias;
    bool by_name; /* it is only opened at run time */
    bool brought; /* it comes with the subjects, or with their packages */
} library_need;

/* A version of CUDA is 1000 * major + 10 * minor. What is not needed is zero. */
typedef struct needs {
    bool uses_cuda;
    cbr_set cuda_majors;
    int driver;                  /* the CUDA of the oldest that will do, on some GPU */
    const char *driver_function; /* the newest that is imported, if it decides that */
    cbr_list gpus;               /* of gpu_need, oldest first */
    cbr_list gpu_code;           /* of gpu_module, without NVIDIA's */
    cbr_version glibc, libstdcxx;
    cbr_list libraries;            /* of library_need */
    cbr_set linked, linked_majors; /* what link libraries take from the toolkit, and from which */
} needs;

/* The exam must suppose stated_machine(), and have its subjects. Its report is left with only what
 * could not be read or seen. */
needs exam_needs(exam *state);

#endif
