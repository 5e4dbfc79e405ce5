/* What the host and the MD kernels share. Every kernel takes one md_launch by value.
 *
 * A graph freezes that argument, so it holds only addresses and what never changes. All that does
 * change is in device memory: the space, the motion and the progress. */
#ifndef PROVIDERS_MD_CUDA_LAUNCH_H
#define PROVIDERS_MD_CUDA_LAUNCH_H

#include "providers/md/common/mesh.h"
#include "providers/md/common/pair.h"
#include "providers/md/common/pair_list.h"
#include "providers/md/cuda/custom.h"
#include "providers/md/cuda/trial.h"

enum {
    /* These are the threads in a block. */
    DEFAULT_THREADS = 128,
    PAIR_THREADS = 64,
    MOVE_THREADS = 96,
    TILE_THREADS = 256,
    TILE_WARPS = TILE_THREADS / WARP_SIZE,
    CENTROID_THREADS = 256,
    EVALUATOR_THREADS = 64,
    REDUCE_THREADS = 1024, /* of a block that does a whole job */

    /* The search gets this many blocks on each multiprocessor. Most steps do not search, and a
     * small grid is quicker to find that out. */
    SEARCH_BLOCKS = 6,

    /* This many must fit one, or the evaluator's rare functions would take every register. */
    EVALUATOR_BLOCKS = 10
};

/* The pair kernels, with their variants and forms. A force switch has no other switch beside it. */
#define MD_PAIR_KERNELS(X)                                                                     \
    X(md_pairs_brief, PAIR_THREADS, PAIRS_BRIEF, LJ_MIXED)                                     \
    X(md_pairs_brief_tabled, PAIR_THREADS, PAIRS_BRIEF, LJ_TABLED)                             \
    X(md_pairs_brief_force_switched, PAIR_THREADS, PAIRS_BRIEF, LJ_FORCE_SWITCHED)             \
    X(md_pairs_brief_switched, PAIR_THREADS, PAIRS_BRIEF_SWITCHED, LJ_MIXED)                   \
    X(md_pairs_brief_switched_tabled, PAIR_THREADS, PAIRS_BRIEF_SWITCHED, LJ_TABLED)           \
    X(md_pairs_plain, PAIR_THREADS, PAIRS_PLAIN, LJ_MIXED)                                     \
    X(md_pairs_plain_tabled, PAIR_THREADS, PAIRS_PLAIN, LJ_TABLED)                             \
    X(md_pairs_plain_force_switched, PAIR_THREADS, PAIRS_PLAIN, LJ_FORCE_SWITCHED)             \
    X(md_pairs_switched, PAIR_THREADS, PAIRS_SWITCHED, LJ_MIXED)                               \
    X(md_pairs_switched_tabled, PAIR_THREADS, PAIRS_SWITCHED, LJ_TABLED)                       \
    X(md_pairs_precise, PAIR_THREADS, PAIRS_PRECISE, LJ_MIXED)                                 \
    X(md_pairs_precise_tabled, PAIR_THREADS, PAIRS_PRECISE, LJ_TABLED)                         \
    X(md_pairs_precise_force_switched, PAIR_THREADS, PAIRS_PRECISE, LJ_FORCE_SWITCHED)         \
    X(md_pairs_with_energy, PAIR_THREADS, PAIRS_WITH_ENERGY, LJ_MIXED)                         \
    X(md_pairs_with_energy_tabled, PAIR_THREADS, PAIRS_WITH_ENERGY, LJ_TABLED)                 \
    X(md_pairs_with_energy_force_switched, PAIR_THREADS, PAIRS_WITH_ENERGY, LJ_FORCE_SWITCHED) \
    X(md_pairs_plain_trial, PAIR_THREADS, PAIRS_PLAIN_TRIAL, LJ_MIXED)                         \
    X(md_pairs_plain_trial_tabled, PAIR_THREADS, PAIRS_PLAIN_TRIAL, LJ_TABLED)                 \
    X(md_pairs_plain_trial_force_switched, PAIR_THREADS, PAIRS_PLAIN_TRIAL, LJ_FORCE_SWITCHED) \
    X(md_pairs_switched_trial, PAIR_THREADS, PAIRS_SWITCHED_TRIAL, LJ_MIXED)                   \
    X(md_pairs_switched_trial_tabled, PAIR_THREADS, PAIRS_SWITCHED_TRIAL, LJ_TABLED)

/* Every kernel, with the threads in each of its blocks. */
#define MD_KERNELS(X)                              \
    MD_PAIR_KERNELS(X)                             \
    X(md_update_progress, DEFAULT_THREADS)         \
    X(md_choose_cells, REDUCE_THREADS)             \
    X(md_search, DEFAULT_THREADS)                  \
    X(md_whole_mesh, TILE_THREADS)                 \
    X(md_add_terms, DEFAULT_THREADS)               \
    X(md_count_tiles, DEFAULT_THREADS)             \
    X(md_lay_out_tiles, DEFAULT_THREADS)           \
    X(md_fill_tiles, DEFAULT_THREADS)              \
    X(md_spread_charges, TILE_THREADS)             \
    X(md_convert_grid, DEFAULT_THREADS)            \
    X(md_convolve, DEFAULT_THREADS)                \
    X(md_gather_forces, TILE_THREADS)              \
    X(md_spread_site_forces, DEFAULT_THREADS)      \
    X(md_collect_forces, DEFAULT_THREADS)          \
    X(md_sum_energies, REDUCE_THREADS)             \
    X(md_collide, MOVE_THREADS)                    \
    X(md_integrate, MOVE_THREADS)                  \
    X(md_place_sites, DEFAULT_THREADS)             \
    X(md_set_positions, DEFAULT_THREADS)           \
    X(md_refresh_slots, DEFAULT_THREADS)           \
    X(md_place_centroids, CENTROID_THREADS)        \
    X(md_add_custom_terms, EVALUATOR_THREADS)      \
    X(md_spread_centroid_forces, CENTROID_THREADS) \
    X(md_find_custom_pairs, DEFAULT_THREADS)       \
    X(md_add_custom_pairs, EVALUATOR_THREADS)      \
    X(md_sum_custom_pairs, DEFAULT_THREADS)        \
    X(md_derive_space, DEFAULT_THREADS)            \
    X(md_scale_molecules, DEFAULT_THREADS)         \
    X(md_check_trial, DEFAULT_THREADS)             \
    X(md_place_trial, DEFAULT_THREADS)             \
    X(md_conclude_trial, DEFAULT_THREADS)

typedef struct __attribute__((aligned(16))) md_image {
    md_fixed3 shift;
    float x __attribute__((aligned(16))), y, z;
} md_image;

/* The box, and the grids that divide it. */
typedef struct md_space {
    md_image images[IMAGE_CODES];
    md_box box;
    md_lattice lattice;
    md_cells cells;      /* of the last search */
    md_cells full_cells; /* of a periodic box */

    /* The rest does not follow from the box. In md_launch, it would slow every kernel's launch. */
    double cutoff;
    md_spectrum spectrum;
    md_column_table table;
} md_space;

/* Any of these keeps the state from advancing, until the host clears it. */
typedef struct md_alarms {
    uint32_t force_fault;  /* a fault_word() */
    uint32_t motion_fault; /* likewise, from a kernel that sets positions */
    uint32_t halted;       /* by a motion fault of an earlier step */
    int32_t needed_row;    /* the length of a row that did not fit, or one of the next two */
} md_alarms;

enum {
    TABLE_IS_FULL = -1, /* the sparse grid has more columns than fit, so no row was made */
    BOX_IS_COARSE = -2  /* a barostat has grown the box, and the search must now choose its cells */
};

/* No kernel writes a word that its other threads read, so some come in pairs. */
typedef struct md_progress {
    md_alarms alarms;
    int64_t step;            /* how many were complete before the current one */
    int64_t next_step;       /* how many are complete */
    cbr_word momentum[2][3]; /* by the step's parity */
    int32_t must_search;
    uint32_t max_displacement_square; /* a float's bits: an upper bound, from any anchor */
    int32_t slot_count;
    int32_t occupied_count; /* of the table of columns */
    int64_t searches;
    int64_t tried_step; /* of the barostat's last trial */
} md_progress;

/* A position in the search box. In a sparse grid it wraps round, as the fixed-point ones do. */
typedef struct __attribute__((aligned(16))) md_anchor {
    float x, y, z; /* NaN for padding */
    int32_t atom;
} md_anchor;

typedef struct __attribute__((aligned(8))) md_bin_entry {
    int32_t bin, rank; /* the bin is a cell of the search, or a tile of PME */
} md_bin_entry;

typedef struct __attribute__((aligned(8))) md_complex {
    float real, imaginary;
} md_complex;

/* A row is ordered by how near each anchor came to the cluster's. The first shell reaches a little
 * beyond the cutoff, and the others divide the rest of the buffer. */
enum { ROW_SHELLS = 8 };

/* The slots whose sums along one axis fill a cache line. */
enum { SUM_GROUP = 16 };

/* An atom's excluded partners. If the span is short enough, bit i says whether span.first + i is
 * one. */
enum { EXCLUSION_BITS = 64 };

typedef struct __attribute__((aligned(16))) md_exclusion_bits {
    md_span span;
    uint64_t bits;
} md_exclusion_bits;

/* PME's grid is cut into tiles of this many points along each axis. Smaller ones are mostly halo.
 */
enum { MIN_TILE_EDGE = 4, MAX_TILE_EDGE = 10 };

/* The fast mode transforms a grid itself if no axis has more points than this. Two copies of a
 * plane then fit the 48 kB of shared memory that a block has on every GPU. */
enum { MAX_OWN_TRANSFORM = 64, MAX_FOLDED = MAX_OWN_TRANSFORM / 2 + 1 };

/* kernels/jobs.cuh says what these count. Each has a cache line, since blocks poll the second. */
typedef struct md_job_counts {
    int32_t drawn __attribute__((aligned(128)));
    int32_t finished __attribute__((aligned(128)));
    int32_t rows __attribute__((aligned(128))); /* that the search's warps have drawn */
} md_job_counts;

/* A tile's atoms are this range of mesh.order. */
typedef struct __attribute__((aligned(8))) md_tile_atoms {
    int32_t first, count;
} md_tile_atoms;

/* A batch is one warp's terms. Each atom of each term has a reference: its index, and above that
 * its rank when the batch's references are sorted by atom. A run is the ranks of one atom. */
enum { REF_ATOM_BITS = 25, BATCH_REFS = 128 };

typedef struct __attribute__((aligned(16))) md_batch {
    const uint32_t *refs; /* [the kind's atoms][count] */
    const uint8_t *run_ends;
    const double *parameters;
    uint8_t kind, periodic, count, runs, group;
} md_batch;

/* A block of the integrator has a batch of constraint groups of one kind and size. Its threads have
 * the groups' atoms in their order, and then NO_ATOM. */
typedef struct __attribute__((aligned(4))) md_group_batch {
    uint8_t kind, size, count;
} md_group_batch;

typedef struct __attribute__((aligned(8))) md_thread_atom {
    int32_t atom, shape;
} md_thread_atom;

/* Energies are summed in a fixed order, from partial sums that have a segment for each. */
enum { LENNARD_JONES_SEGMENT, COULOMB_SEGMENT, MESH_SEGMENT, FIRST_TERM_SEGMENT };

typedef struct md_list_arrays {
    int32_t slot_capacity; /* 0 if there are no nonbonded forces */
    int32_t row_capacity;
    md_csr exclusions;
    const md_exclusion_bits *exclusion_bits;
    md_job_counts *jobs;
    int32_t *cell_counts, *cell_starts;
    md_bin_entry *bin_entries;
    md_placement *placements;

    /* These are indexed by slot. */
    int32_t *unordered_atoms, *atoms;
    md_anchor *anchors;
    md_posq *posq;
    md_lj_params *lj;

    /* These are by cluster. A row has empty masks up to whole warps, and may be read one warp
     * on. */
    md_column *columns;
    int32_t *shell_ends; /* [ROW_SHELLS] */
    uint32_t *entries;
    uint8_t *masks;
} md_list_arrays;

/* kernels/custom_pairs.cuh says what a round is. */
CBR_INLINE size_t most_rounds(const md_list_arrays *list)
{
    return (size_t)list->slot_capacity * (size_t)(list->row_capacity / WARP_SIZE);
}

CBR_INLINE int32_t pair_sum_words(int32_t slots)
{
    return 3 * SUM_GROUP * (slots / SUM_GROUP + 1);
}

typedef struct md_mesh_arrays {
    int32_t grid[3];
    float charge_scale; /* a power of two; the grid's integers count its inverse */
    md_window window;
    const float *inverse_moduli[3];

    /* The atoms are sorted by tile as they were some steps ago, which affects only the speed. */
    int32_t tile_edges[3], tile_counts[3];
    md_tile_atoms *tiles; /* one more, whose count is of the atoms that have been given room */
    md_bin_entry *bin_entries;
    int32_t *order;

    const md_complex *roots;         /* [3][MAX_FOLDED], of unity; NULL if cuFFT transforms */
    int32_t lines_in_job, line_jobs; /* of the transform along x */
    md_job_counts *jobs;
    int32_t *charges;
    float *points;
    md_complex *spectrum;
    float *forces; /* [atom_count][3]; NULL without PME */
} md_mesh_arrays;

typedef struct md_launch {
    md_space *space;
    md_motion *motion;
    md_progress *progress;

    int32_t atom_count;
    vec3 *positions, *velocities, *anchors;
    cbr_word *pair_sums; /* [slot / SUM_GROUP][3][slot % SUM_GROUP] */
    cbr_word *term_sums; /* [3][atom_count] */

    md_pair_law law;
    int32_t geometric, type_count;
    const float *charges;
    const md_lj_params *lj;
    const md_type_pair *type_pairs;
    md_list_arrays list;
    md_mesh_arrays mesh;

    const md_batch *batches;
    const md_map *maps;
    const double *map_coefficients;

    const md_group_batch *group_batches;
    const md_thread_atom *thread_atoms;
    const md_shape *shapes;
    const md_site *sites;
    const int32_t *site_parents;
    const double *site_weights;
    const uint8_t *is_site;
    const md_custom_arrays *custom;
    md_trial *trial;

    const int32_t *segment_starts;
    double *partial_energies;

    /* The rest are the options of one launch. */
    int32_t first, count; /* the items that the kernel is for */
    bool with_energy, saturate;
    int8_t trial_sign; /* in a barostat's trial, -1 for the old energy and 1 for the new */
    uint32_t skipped_groups;
    void *work; /* positions to set, or room for forces, energies or a custom force's rounds */
} md_launch;

#endif
