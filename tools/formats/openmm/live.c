#include "tools/formats/openmm/live.h"

#include "tools/formats/openmm/reader.h"

#include <string.h>

static const char *fault_of(const xml_file *tree)
{
    return tree->tree.failed || tree->results->failed ? "out of memory" : tree->fault;
}

const char *openmm_read_live(xml_file *tree, openmm_system *system)
{
    if (xml_ok(tree))
        read_system(tree, NULL, NULL, system);
    return fault_of(tree);
}

static void *copy_of(reader *self, const void *items, int32_t count, size_t size)
{
    void *copy = xml_result(self->file, (size_t)count, size);
    return copy && count ? memcpy(copy, items, (size_t)count * size) : copy;
}

static bool same_indices(const int32_t *a, const int32_t *b, size_t count)
{
    return !count || memcmp(a, b, count * sizeof *a) == 0;
}

static bool require(reader *self, bool is_same, const char *what)
{
    if (!is_same)
        xml_fail(self->file, 0, "%s has changed its %s, which only reinitialize() can take up",
                 force_title(self, &self->file->tree), what);
    return xml_ok(self->file);
}

/* Which of a NonbondedForce's exceptions need a term follows from their parameters. */
static void take_terms(reader *self, int32_t index, cubridge_md_system *md)
{
    const cubridge_md_term_list *old = &md->term_lists[index];
    cubridge_md_term_list list = self->term_lists[index];
    size_t atoms = (size_t)list.count * openmm_term_sizes[list.kind].atoms;
    bool is_same = list.count == old->count && same_indices(list.atoms, old->atoms, atoms);
    cubridge_md_term_list *lists = copy_of(self, md->term_lists, md->term_list_count, sizeof list);
    if (!require(self, is_same || list.kind == CUBRIDGE_MD_PAIR, "terms or their particles"))
        return;
    list.periodic = old->periodic;
    lists[index] = list;
    md->term_lists = lists;
}

static void take_maps(reader *self, const openmm_force *force, cubridge_md_system *md)
{
    cubridge_md_map *maps = copy_of(self, md->maps, md->map_count, sizeof *maps);
    if (!require(self, self->force->map_count == force->map_count, "number of maps"))
        return;
    for (int32_t i = force->first_map; i < force->first_map + force->map_count; i++)
        maps[i] = self->system->md.maps[i];
    md->maps = maps;
}

static void take_custom(reader *self, int32_t index, cubridge_md_system *md)
{
    const cubridge_md_custom *old = md->customs[index], *read = self->customs[index];
    const cubridge_md_custom **customs =
        copy_of(self, (const void *)md->customs, md->custom_count, sizeof *customs);
    cubridge_md_custom *custom = copy_of(self, old, 1, sizeof *old);
    size_t points = old->points ? (size_t)old->count * (size_t)old->width : 0;
    bool has_same_terms =
        read->count == old->count && same_indices(read->points, old->points, points);
    bool has_same_names = read->parameter_count == old->parameter_count &&
                          read->function_count == old->function_count;
    if (!require(self, has_same_terms, "terms or their particles") ||
        !require(self, has_same_names, "number of parameters or functions"))
        return;
    custom->parameters = read->parameters;
    custom->functions = read->functions;
    customs[index] = custom;
    md->customs = customs;
}

/* The dispersion correction takes offsets at the defaults that the Force now has. */
static void take_defaults(reader *self, cubridge_md_system *md)
{
    xml_file *file = self->file;
    cubridge_md_parameter *parameters =
        copy_of(self, md->parameters, md->parameter_count, sizeof *parameters);
    XML_FOR_EACH (item, file, xml_optional(file, file->root, "GlobalParameters")) {
        int32_t index = parameter_index(self, xml_text(file, item, "name"));
        if (index < md->parameter_count && !parameters[index].fixed)
            parameters[index].value = xml_number(file, item, "default");
    }
    md->parameters = parameters;
}

static void take_nonbonded(reader *self, cubridge_md_system *md)
{
    const cubridge_md_nonbonded *old = md->nonbonded, *read = self->system->md.nonbonded;
    cubridge_md_nonbonded *nonbonded = copy_of(self, old, 1, sizeof *old);
    bool is_same =
        read->exclusion_count == old->exclusion_count &&
        same_indices(read->exclusions, old->exclusions, 2 * (size_t)old->exclusion_count);
    if (!require(self, is_same, "exceptions or their particles"))
        return;
    nonbonded->charges = read->charges;
    nonbonded->sigmas = read->sigmas;
    nonbonded->epsilons = read->epsilons;
    md->nonbonded = nonbonded;
    md->offsets = self->system->md.offsets;
    md->offset_count = self->system->md.offset_count;
    take_defaults(self, md);
}

/* Each part copies the same arrays at every update of its Force. That is why the last update's
 * results can be freed, even where they hold an array that all forces share. */
static void take_changes(reader *self, const openmm_force *force, openmm_system *system)
{
    if (!require(self, self->system->defaults.count == system->defaults.count, "global parameters"))
        return;
    if (force->term_list_count)
        take_terms(self, force->first_term_list, &system->md);
    if (force->map_count)
        take_maps(self, force, &system->md);
    if (force->custom >= 0)
        take_custom(self, force->custom, &system->md);
    if (force->is_nonbonded)
        take_nonbonded(self, &system->md);
}

/* The Force is read into a copy of the System that has been wound back to just before it, so that
 * its lists and maps get their old numbers. */
const char *openmm_update_live(xml_file *tree, size_t index, openmm_system *system)
{
    const openmm_force *force = system->forces.items[index];
    openmm_force force_again = {.type = force->type, .name = force->name};
    openmm_system wound_back = *system;
    cubridge_md_system *md = &wound_back.md;
    md->term_list_count = force->first_term_list;
    md->map_count = force->first_map;
    md->custom_count = force->custom < 0 ? 0 : force->custom;
    md->offset_count = 0;

    reader self = {.file = tree,
                   .stated = &system->parameters,
                   .overrides = &(cbr_list){0},
                   .system = &wound_back,
                   .force = &force_again};
    self.term_lists = xml_scratch(tree, (size_t)md->term_list_count + 1, sizeof *self.term_lists);
    self.term_groups = xml_scratch(tree, (size_t)md->term_list_count + 1, sizeof *self.term_groups);
    self.customs = xml_scratch(tree, (size_t)md->custom_count + 1, sizeof *self.customs);
    if (!fault_of(tree))
        read_force(&self, tree->root);
    if (!fault_of(tree))
        take_changes(&self, force, system);
    return fault_of(tree);
}
