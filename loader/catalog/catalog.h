/* NVIDIA's libraries and releases: the shape of the rows in tables.c, and look-ups in them. */
#ifndef LOADER_CATALOG_CATALOG_H
#define LOADER_CATALOG_CATALOG_H

#include "loader/base/version.h"

#include <stdint.h>

/* A library comes before those that it needs: selection walks down this list, loading walks up.
 * The driver, and what comes with it, belong to no CUDA major and are chosen apart. */
typedef enum cbr_library_id {
    CBR_NVONNXPARSER,
    CBR_NVINFER_PLUGIN,
    CBR_NVINFER,
    CBR_NVINFER_LEAN,
    CBR_NVSHMEM,
    CBR_CUDSS,
    CBR_CUTENSOR,
    CBR_CUSPARSELT,
    CBR_NVJPEG,
    CBR_NPPS,
    CBR_NPPITC,
    CBR_NPPISU,
    CBR_NPPIST,
    CBR_NPPIM,
    CBR_NPPIG,
    CBR_NPPIF,
    CBR_NPPIDEI,
    CBR_NPPICC,
    CBR_NPPIAL,
    CBR_NPPC,
    CBR_CUFILE,
    CBR_NVVM,
    CBR_CUPTI,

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
    CBR_NO_LIBRARY = CBR_LIBRARY_COUNT,
    CBR_FIRST_CORE = CBR_CUSOLVER
} cbr_library_id;

/* Sets of libraries, and of CUDA majors, are bit masks. */
typedef uint64_t cbr_set;
#define CBR_BIT(member) ((cbr_set)1 << (member))
#define CBR_TOOLKIT_LIBRARIES (CBR_BIT(CBR_DRIVER) - 1)

/* The core is the driver and the libraries that CUDA programs commonly cannot do without. An add-on
 * is looked for only on request, and has no say in which major suits a machine or a program. */
#define CBR_CORE_LIBRARIES (CBR_BIT(CBR_DRIVER + 1) - CBR_BIT(CBR_FIRST_CORE))
#define CBR_ADD_ONS (CBR_BIT(CBR_FIRST_CORE) - 1)

/* The shapes of the version calls. "Packed" is 10000 * major + 100 * minor + patch, or with
 * 1000 * major if that comes to less than 10000. */
typedef enum cbr_version_call {
    CBR_CALL_PROPERTY,     /* f(which part, int *) */
    CBR_CALL_CUDA,         /* f(int *), as 1000 * major + 10 * minor */
    CBR_CALL_CUDA_PAIR,    /* the same, and it returns a pair of statuses */
    CBR_CALL_TWO_PARTS,    /* f(int *major, int *minor) */
    CBR_CALL_THREE_PARTS,  /* void f(int *major, int *minor, int *patch) */
    CBR_CALL_TEXT,         /* f(char *, unsigned size), as the CUDA major, a dot and the version */
    CBR_CALL_PACKED,       /* f(int *) */
    CBR_CALL_RETURNS_INT,  /* int f(void), packed */
    CBR_CALL_RETURNS_SIZE, /* size_t f(void), packed */
    CBR_CALL_RETURNS_PARTS /* f(void) returns the address of three ints */
} cbr_version_call;

/* What the numbers in a library's file names mean. */
typedef enum cbr_numbering {
    CBR_NUMBERED_BY_MAJOR,   /* libcublas.so.12, a link to libcublas.so.12.4.5.8 */
    CBR_NUMBERED_BY_RELEASE, /* libcupti.so.11.8, a link to libcupti.so.2022.3.0 */
    CBR_NUMBERED_BY_ABI      /* libcufile.so.0, a link to libcufile.so.1.9.1 */
} cbr_numbering;

/* Some calls give the version of an interface. This has the releases that answer `from`, or more
 * up to the next row's. */
typedef struct cbr_interface {
    const char *from;         /* NULL ends a list */
    const char *first, *last; /* NULL if the answer is the library's own version from here on */
} cbr_interface;

typedef struct cbr_library {
    const char *name;  /* as in libNAME.so */
    const char *alias; /* another name that people know it by; may be NULL */
    const char *title; /* as NVIDIA writes it */
    const char *wheel; /* its usual folder in site-packages/nvidia, and its package's stem */
    const char *stamp; /* if no name holds its version, the text before that in the file */
    cbr_numbering numbering;

    cbr_version_call version_call;
    const char *version_function;    /* its own, or that of a library that it links to */
    const cbr_interface *interfaces; /* NULL if the call gives its own version */
    const char *calls_driver_since; /* the first version whose call needs a whole driver, or NULL */
    const char *cuda_function;      /* returns the CUDA that it was built for; may be NULL */
    int starts_driver_since;        /* the first own major whose call starts the driver, or 0 */

    bool follows_toolkit; /* its version is the toolkit's */
    bool apart;           /* it is released apart from the toolkit, for several majors at once */
    bool writes_ptx;
    bool no_gpu_code;

    cbr_set links;        /* a hint for advice, where its packages do not bring what it needs */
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
    const char *suffix;      /* of the soname, after ".so." */
    const char *pip, *conda; /* any package may be NULL, if there is none */
    const char *apt, *dnf;   /* in NVIDIA's repositories; "@" stands for a release such as 12-4 */
    const cbr_part *parts;
    const char *since;  /* its first version, where an older major shares the soname */
    const char *folder; /* of its wheel, if that is not the usual one */
    struct {
        const char *below, *folder;
    } earlier; /* where the wheels below some version had it instead */

    /* If this is set, the build makes a stand-in for it on each newer major. That reports this
     * version, whose headers loader/forward/lists was made from. */
    const char *stand_in;
} cbr_edition;

typedef enum cbr_root {
    CBR_IN_TOOLKIT, /* or in a conda environment, or in an unpacked archive */
    CBR_IN_SDK,     /* one release of the HPC SDK */
    CBR_IN_SITE_PACKAGES,
    CBR_IN_SYSTEM_FOLDER, /* such as /usr/lib64 */
    CBR_IN_VARIABLE       /* the pattern is the name of a variable that holds a toolkit's root */
} cbr_root;

/* A folder that is searched only for certain libraries. "1*" stands for the CUDA major. */
typedef struct cbr_place {
    cbr_set libraries;
    cbr_root root;
    const char *pattern;
} cbr_place;

typedef struct cbr_major {
    int number;
    bool shares_wheel_folder; /* its wheels all lie in nvidia/cuNN, and are not named -cuNN */
    const char *driver_floor; /* the oldest driver that runs it */
    const char *first_wheels; /* the first release on PyPI, if that is not its first */
} cbr_major;

extern const cbr_library cbr_libraries[CBR_LIBRARY_COUNT];
extern const cbr_edition cbr_editions[]; /* ends with a NULL suffix */
extern const cbr_place cbr_places[];     /* ends with a NULL pattern */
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

/* As much of its version as all releases of an edition share. */
cbr_version cbr_edition_version(const cbr_edition *edition);

/* Where its wheel of a version has it, such as "nvidia/cublas/lib". NULL stands for the newest. */
const char *cbr_wheel_folder(cbr_arena *arena, const cbr_edition *edition, const char *version);

/* True if its wheel has no "-cuNN" in its name, and lies in the major's shared folder. */
bool cbr_is_in_shared_folder(const cbr_edition *edition);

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

/* As much of a library's version as a soname, or a link that stands for one, says. */
cbr_version cbr_version_of_name(cbr_library_name name);

/* The CUDA majors that ship a library under this soname. For an add-on that is released apart, any
 * may: its editions are only the packages that are known. */
cbr_set cbr_majors_of_name(cbr_library_name name);

/* The member of a set that has exactly one, else 0. */
int cbr_only_member(cbr_set set);

int cbr_count_members(cbr_set set);
int cbr_first_member(cbr_set set); /* the set must have one */

#endif
