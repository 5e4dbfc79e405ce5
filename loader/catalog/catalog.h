/* NVIDIA's libraries and releases: the shape of the rows in tables.c, and look-ups in them. */
#ifndef LOADER_CATALOG_CATALOG_H
#define LOADER_CATALOG_CATALOG_H

#include "loader/base/version.h"

/* A library comes before those that it needs: selection walks down this list, loading walks up.
 * The driver, and what comes with it, belong to no CUDA major and are chosen apart. */
typedef enum cbr_library_id {
    CBR_CUSOLVER,
    CBR_CUSPARSE,
    CBR_CUDNN,
    CBR_CUBLAS,
    CBR_CUBLASLT,
    CBR_CUFFT,
    CBR_NVJITLINK,
    CBR_NVRTC,
    CBR_CURAND,
    CBR_NCCL,
    CBR_CUDART,
    CBR_DRIVER,
    CBR_NVML,
    CBR_LIBRARY_COUNT,
    CBR_NO_LIBRARY = CBR_LIBRARY_COUNT
} cbr_library_id;

/* Sets of libraries, and of CUDA majors, are bit masks. */
typedef unsigned cbr_set;
#define CBR_BIT(member) (1u << (member))
#define CBR_TOOLKIT_LIBRARIES (CBR_BIT(CBR_DRIVER) - 1)

/* The driver, and the libraries that most CUDA programs cannot do without. The rest are add-ons. */
#define CBR_CORE_LIBRARIES (CBR_BIT(CBR_DRIVER + 1) - CBR_BIT(CBR_CUSOLVER))

typedef enum cbr_version_call {
    CBR_CALL_PROPERTY,   /* f(which part, int *) */
    CBR_CALL_CUDA,       /* f(int *), as 1000 * major + 10 * minor */
    CBR_CALL_TWO_PARTS,  /* f(int *major, int *minor) */
    CBR_CALL_TEXT,       /* f(char *, unsigned size), as the CUDA major, a dot and the version */
    CBR_CALL_NCCL_PACKED /* f(int *) */
} cbr_version_call;

typedef struct cbr_library {
    const char *name;  /* as in libNAME.so */
    const char *title; /* as NVIDIA writes it */
    const char *wheel; /* its folder in site-packages/nvidia, and the stem of its package */
    const char *version_function;
    cbr_version_call version_call;
    const char *cuda_function; /* returns the CUDA that it was built for; may be NULL */
    const char *alias;         /* another name that people know it by; may be NULL */

    bool follows_toolkit; /* its version is the toolkit's */
    cbr_set same_release; /* dependencies that work only if they are of its own release */
    cbr_set companions;   /* opened by name at run time; it works in part without them */
    int companions_since; /* the first CUDA major in which it opens them */
} cbr_library;

/* A file of the same package that a library opens by name, in the order of loading. */
typedef struct cbr_part {
    const char *stem; /* the name up to ".so"; NULL ends a list */
    bool required;
} cbr_part;

/* One library, as one CUDA major ships it. */
typedef struct cbr_edition {
    cbr_library_id library;
    int cuda_major;
    const char *suffix; /* of the soname, after ".so." */
    const char *pip, *conda;
    const char *apt, *dnf; /* in NVIDIA's repositories; "@" stands for a release such as 12-4 */
    const cbr_part *parts;
    const char *since; /* its first version, where an older major shares the soname */

    /* If this is set, the build makes a stand-in for it on each newer major. That reports this
     * version, whose headers loader/forward/lists was made from. */
    const char *stand_in;
} cbr_edition;

typedef struct cbr_major {
    int number;
    bool shares_wheel_folder; /* its wheels all lie in nvidia/cuNN, and are not named -cuNN */
    const char *driver_floor; /* the oldest driver that runs it */
    const char *first_wheels; /* the first release on PyPI, if that is not its first */
} cbr_major;

extern const cbr_library cbr_libraries[CBR_LIBRARY_COUNT];
extern const cbr_edition cbr_editions[]; /* ends with a NULL suffix */
extern const cbr_major cbr_majors[];     /* newest first; ends with number 0 */

/* Finds a library by its name or its alias, in any letter case; or gives CBR_NO_LIBRARY. */
cbr_library_id cbr_library_named(const char *name);

const cbr_major *cbr_major_numbered(int number);
cbr_set cbr_all_majors(void);

/* The major whose shared folder of wheels a path lies in, or 0. */
int cbr_major_of_wheel_folder(const char *path);

/* The newest edition in this major whose versions can lie in a range, or NULL. */
const cbr_edition *cbr_edition_within(cbr_library_id library, int cuda_major, cbr_version min,
                                      cbr_version max);
const cbr_edition *cbr_edition_of(cbr_library_id library, int cuda_major);

/* The parts of a library in one of its own majors, such as cuDNN 9; NULL if it has none. */
const cbr_part *cbr_parts_of(cbr_library_id library, int major);

const char *cbr_edition_soname(cbr_arena *arena, const cbr_edition *edition);

/* The soname of the driver, or of a library that comes with it. */
const char *cbr_driver_soname(cbr_arena *arena, cbr_library_id library);

/* A file name or soname, taken apart. */
typedef struct cbr_library_name {
    cbr_library_id library; /* CBR_NO_LIBRARY if it is not one of the catalog's */
    const char *suffix;     /* after ".so."; empty for a development name */
    bool renamed;           /* a wheel's private copy, as in libcudart-d0da41ae.so.11.0 */
} cbr_library_name;

/* The first knows only the core libraries. It serves whoever weighs another program's names, where
 * an add-on's says little: frameworks name a dozen that they can do without. */
cbr_library_name cbr_parse_library_name(const char *file_name);
cbr_library_name cbr_parse_any_library_name(const char *file_name);

/* The CUDA majors that ship a library under this soname. */
cbr_set cbr_majors_of_name(cbr_library_name name);

/* The member of a set that has exactly one, else 0. */
int cbr_only_member(cbr_set set);

#endif
