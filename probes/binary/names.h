/* The libraries that a file may open at run time, going by the text in it. */
#ifndef PROBES_BINARY_NAMES_H
#define PROBES_BINARY_NAMES_H

#include "loader/internal.h"

typedef struct held_names {
    cbr_list catalog; /* whole sonames of the catalog's libraries */
    cbr_list paths;   /* absolute paths of those */
    cbr_list others;  /* every other whole soname */

    /* Every name with ".so", to the end of its string: plugins, names in paths and unfinished ones
     * such as "libnvrtc.so.%d" too. */
    cbr_list all;

    /* The rest is what names may be put together from. */
    cbr_set begun;    /* libraries whose soname it holds the start of, as in "libcublas.so.%d" */
    cbr_set bare;     /* libraries whose bare name it holds, such as "cublas" */
    bool has_pattern; /* such as "lib%s.so.%s", or ".so" alone */

    bool incomplete; /* not all of its strings could be read */
} held_names;

/* Reads the constant strings. `elf` must be open, as for the next. */
held_names names_in_strings(const cbr_elf *elf);

/* A compiler may write a short string with instructions that each hold eight of its bytes. This
 * gives the libraries whose sonames begin so in the machine code. */
cbr_set names_begun_in_code(const cbr_elf *elf);

#endif
