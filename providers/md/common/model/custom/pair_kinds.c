/* Which atoms a custom nonbonded force pairs. With interaction groups, a kind is the atoms that are
 * in the same sets. Without them it is a type, if some pairs of types have no energy. */
#include "providers/md/common/model/custom/drafts.h"

enum { MAX_KINDS = 4096, FEW_PAIRS = 4096 };

bool cbr_md_has_few_pairs(const md_builder *builder, const md_draft *draft)
{
    const cubridge_md_custom *given = draft->given;
    double pairs = 0;
    for (int32_t i = 0; i < given->set_count; i += 2)
        pairs += (double)given->sets[i].count * given->sets[i + 1].count;
    return given->set_count && pairs <= larger(FEW_PAIRS, builder->model->atom_count);
}

/* Each set in turn splits the labels that its atoms have, so atoms end with equal labels only if
 * they are in the same sets. */
static bool label_by_sets(md_builder *builder, const cubridge_md_custom *given, int32_t *labels)
{
    size_t members = 1;
    for (int32_t i = 0; i < given->set_count; i++)
        members += (size_t)given->sets[i].count;
    int32_t *successors = cbr_md_scratch(builder, members, sizeof *successors);
    for (int32_t i = 0, next = 1; successors && i < given->set_count; i++) {
        const cubridge_md_atom_set *set = &given->sets[i];
        for (int32_t k = 0, first_new = next; k < set->count; k++) {
            int32_t *label = &labels[set->atoms[k]];
            if (*label < first_new && successors[*label] < first_new)
                successors[*label] = next++;
            *label = *label < first_new ? successors[*label] : *label;
        }
    }
    return successors != NULL;
}

typedef struct kinds_of_set {
    int32_t count, kinds[MAX_KINDS];
    bool holds[MAX_KINDS];
} kinds_of_set;

static void list_kinds(const cubridge_md_atom_set *set, const int32_t *kinds, kinds_of_set *found)
{
    while (found->count)
        found->holds[found->kinds[--found->count]] = false;
    for (int32_t i = 0; i < set->count; i++) {
        int32_t kind = kinds[set->atoms[i]];
        if (!found->holds[kind])
            found->kinds[found->count++] = kind;
        found->holds[kind] = true;
    }
}

/* Two atoms that are both in both sets count once, with the lower first. */
static void count_group(const kinds_of_set *first, const kinds_of_set *second, md_pair_kinds *kinds)
{
    int32_t count = kinds->classes.count;
    for (int32_t i = 0; i < first->count; i++) {
        for (int32_t j = 0; j < second->count; j++) {
            int32_t a = first->kinds[i], b = second->kinds[j];
            kinds->counts[a * count + b].times[0]++;
            if (!second->holds[a] || !first->holds[b])
                kinds->counts[b * count + a].times[1]++;
        }
    }
}

static bool count_groups(md_builder *builder, const cubridge_md_custom *given, md_pair_kinds *kinds)
{
    kinds_of_set *sides = cbr_md_scratch(builder, 2, sizeof *sides);
    for (int32_t i = 0; sides && i < given->set_count; i += 2) {
        list_kinds(&given->sets[i], kinds->classes.of_rows, &sides[0]);
        list_kinds(&given->sets[i + 1], kinds->classes.of_rows, &sides[1]);
        count_group(&sides[0], &sides[1], kinds);
    }
    return sides != NULL;
}

static bool is_nothing(const md_law *law)
{
    return law->shape == LAW_ZERO && law->is_endless;
}

static bool has_idle_types(const md_draft *draft)
{
    for (int32_t i = 0; draft->laws && i < draft->types.count * draft->types.count; i++)
        if (is_nothing(&draft->laws[i]))
            return true;
    return false;
}

bool cbr_md_find_kinds(md_builder *builder, const md_draft *draft, md_pair_kinds *kinds)
{
    const cubridge_md_custom *given = draft->given;
    bool by_type = has_idle_types(draft);
    int32_t *labels = cbr_md_scratch(builder, (size_t)given->count, sizeof *labels);
    if (!labels || !label_by_sets(builder, given, labels) ||
        !cbr_md_classify(builder, by_type ? draft->types.of_rows : labels, given->count,
                         sizeof *labels, &kinds->classes))
        return false;
    size_t count = (size_t)kinds->classes.count;
    if (count > MAX_KINDS)
        return FAIL_DRAFT(builder, draft, CUBRIDGE_UNSUPPORTED, "divide them among several forces",
                          "its interaction groups sort the atoms into more than %d kinds",
                          MAX_KINDS);
    kinds->counts = cbr_md_keep(builder, count * count, sizeof *kinds->counts);
    if (!kinds->counts)
        return false;
    for (size_t i = 0; !given->set_count && i < count * count; i++)
        kinds->counts[i].times[0] = !by_type || !is_nothing(&draft->laws[i]);
    return count_groups(builder, given, kinds);
}
