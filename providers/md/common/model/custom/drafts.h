/* The stages that turn the custom forces into tuned terms or into programs. A draft is what they
 * know of one force. Each function returns false once the builder holds an error. */
#ifndef PROVIDERS_MD_COMMON_MODEL_CUSTOM_DRAFTS_H
#define PROVIDERS_MD_COMMON_MODEL_CUSTOM_DRAFTS_H

#include "providers/md/common/expression/emit.h"
#include "providers/md/common/expression/parse.h"
#include "providers/md/common/expression/power_sums.h"
#include "providers/md/common/model/builder.h"

enum { MAX_OWN_PARAMETERS = 1024, MAX_COMPUTED_VALUES = 256, MAX_POINTS_OF_TERM = 1000 };
enum { MAX_FUNCTIONS = 4096 };

_Static_assert(MD_MAX_GLOBALS + MAX_FUNCTIONS + 2 * (MAX_OWN_PARAMETERS + MAX_COMPUTED_VALUES) +
                       4 * MAX_POINTS_OF_TERM + MAX_DEFINITIONS <=
                   MAX_SYMBOLS,
               "every name has room");

typedef enum md_law_shape {
    LAW_ZERO,
    LAW_LENNARD_JONES,
    LAW_FORCE_SWITCHED,
    LAW_OTHER
} md_law_shape;

/* What an expression is within the cutoff, for one set of parameters. */
typedef struct md_law {
    md_law_shape shape;
    bool is_endless; /* it is the same beyond the cutoff */
    double c12, c6, switch_start;
} md_law;

typedef struct md_draft {
    const cubridge_md_custom *given;
    md_booking booking;
    const char *label; /* for messages */
    int32_t width;
    const double *parameters; /* the model's own copy */
    const md_table *tables;
    bool may_be_tuned; /* for a bond: its parameters decide */

    /* These are for a nonbonded force. Atoms with the same parameters have one type. */
    double cutoff; /* infinite if there is none */
    md_csr exclusions;
    md_classes types;
    const md_law *laws; /* [types][types], or NULL if they were not worth finding */
    bool is_tuned, tail_is_tuned;
} md_draft;

#define FAIL_DRAFT(builder, draft, code, fix, format, ...) \
    FAIL_BUILD(builder, code, fix, "%s: " format, (draft)->label, __VA_ARGS__)
#define REJECT_DRAFT(builder, draft, ...) \
    FAIL_DRAFT(builder, draft, CUBRIDGE_INVALID_ARGUMENT, "correct the force", __VA_ARGS__)

/* One expression is worked on at a time, in this. It is large, but most of it is never touched. */
typedef struct md_workshop {
    md_graph graph;
    md_emitter emitter;
    md_symbols symbols;
    md_node_id slopes[MAX_NODES];
    md_point results[1 + MAX_POINTS_OF_TERM];
    bool live[MAX_NODES];
    md_power_sum sums[MAX_NODES];
} md_workshop;

/* functions.c */
bool cbr_md_build_tables(md_builder *builder, md_draft *draft);

/* programs.c. A nonbonded force's expression is compiled in any of the last three forms. */
typedef enum md_program_form {
    AS_TERM,
    AS_LISTED_PAIR, /* of a distance within the cutoff, and with the switch */
    AS_PAIR_TERM,   /* of two atoms at any distance, whose parameters are in one row */
    AS_TAIL         /* what the cutoff and the switch leave out */
} md_program_form;

/* The program must stay where it is. */
bool cbr_md_compile(md_builder *builder, const md_draft *draft, md_program_form form,
                    md_program *program);

/* For a bond or a nonbonded force. It serves until the workshop is used again. */
bool cbr_md_begin_expanding(md_builder *builder, const md_draft *draft, md_expander *expander);

/* laws.c. The constants are those of md_force_switch, for the term in r^-2n. */
typedef struct md_force_switch_constants {
    double scale, at_cutoff, shift;
} md_force_switch_constants;

md_force_switch_constants cbr_md_force_switch(double n, double start, double cutoff);
md_law cbr_md_recognise(md_expander *expander, double cutoff);

/* tuned.c. The first adds a term list if it can, and says whether it did. */
bool cbr_md_tune_bonds(md_builder *builder, md_draft *draft);
bool cbr_md_find_laws(md_builder *builder, md_draft *draft);

/* pair_kinds.c. Atoms of one kind interact with the same others. */
typedef struct md_pair_kinds {
    md_classes classes;
    md_pair_counts *counts; /* [the lower atom's kind][the higher's] */
} md_pair_kinds;

bool cbr_md_find_kinds(md_builder *builder, const md_draft *draft, md_pair_kinds *kinds);

/* Whether its interaction groups have so few pairs that the pair list would not help. */
bool cbr_md_has_few_pairs(const md_builder *builder, const md_draft *draft);

/* tails.c */
bool cbr_md_build_tail(md_builder *builder, const md_draft *draft, const md_pair_kinds *kinds);

/* pairs.c */
bool cbr_md_build_custom_pairs(md_builder *builder, const md_draft *draft);

/* rest_points.c */
bool cbr_md_add_rest_list(md_builder *builder, const md_draft *draft, const md_custom_list *list);

static inline const double *parameters_of(const md_draft *draft, int32_t row)
{
    return draft->parameters + (size_t)row * (size_t)draft->given->parameter_count;
}

static inline bool is_nonbonded(const md_draft *draft)
{
    return draft->given->kind == CUBRIDGE_MD_CUSTOM_NONBONDED;
}

#endif
