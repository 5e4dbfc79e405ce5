/* What the barostat moves as a whole: atoms joined by bonds, constraints or virtual sites. */
#include "providers/md/common/model/builder.h"

static int32_t root_of(int32_t *links, int32_t atom)
{
    while (links[atom] != atom)
        atom = links[atom] = links[links[atom]];
    return atom;
}

/* A molecule's root is its lowest atom. */
static void join(int32_t *links, int32_t a, int32_t b)
{
    a = root_of(links, a);
    b = root_of(links, b);
    links[larger(a, b)] = smaller(a, b);
}

static void join_pairs(int32_t *links, const int32_t *pairs, int32_t count)
{
    for (size_t i = 0; i < (size_t)count; i++)
        join(links, pairs[2 * i], pairs[2 * i + 1]);
}

/* A kind of term that is a chemical bond belongs here, or the barostat would pull it apart. */
static void join_all(const cubridge_md_system *system, int32_t *links)
{
    for (int32_t atom = 0; atom < system->atom_count; atom++)
        links[atom] = atom;
    join_pairs(links, system->constraints, system->constraint_count);
    for (int32_t i = 0; i < system->term_list_count; i++)
        if (system->term_lists[i].kind == CUBRIDGE_MD_BOND)
            join_pairs(links, system->term_lists[i].atoms, system->term_lists[i].count);
    for (int32_t i = 0; i < system->custom_count; i++)
        if (system->customs[i]->kind == CUBRIDGE_MD_CUSTOM_BOND)
            join_pairs(links, system->customs[i]->points, system->customs[i]->count);
    for (int32_t i = 0; i < system->site_count; i++)
        for (int32_t parent = 0; parent < system->sites[i].parent_count; parent++)
            join(links, system->sites[i].atom, system->sites[i].parents[parent]);
}

bool cbr_md_build_molecules(md_builder *builder)
{
    int32_t atoms = builder->model->atom_count;
    int32_t *links = cbr_md_scratch(builder, (size_t)atoms, sizeof *links);
    int32_t *numbers = cbr_md_scratch(builder, (size_t)atoms, sizeof *numbers);
    int32_t *starts = cbr_md_keep(builder, (size_t)atoms + 1, sizeof *starts);
    int32_t *items = cbr_md_keep(builder, (size_t)atoms, sizeof *items);
    if (!links || !numbers || !starts || !items)
        return false;
    join_all(builder->system, links);

    int32_t count = 0;
    for (int32_t atom = 0; atom < atoms; atom++) {
        int32_t root = root_of(links, atom);
        numbers[atom] = root == atom ? count++ : numbers[root];
        starts[numbers[atom]]++;
    }
    for (int32_t i = 0; i < count; i++)
        starts[i + 1] += starts[i];
    for (int32_t atom = atoms; atom-- > 0;)
        items[--starts[numbers[atom]]] = atom;
    builder->model->molecules = (md_csr){count, starts, items};
    return true;
}
