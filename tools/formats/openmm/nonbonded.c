/* NonbondedForce: its particles, its exceptions, the offsets to both, and its PME parameters. */
#include "tools/formats/openmm/reader.h"

#include <float.h>
#include <math.h>

enum { CHARGE, SIGMA, EPSILON, COLUMNS };
enum { EWALD = 3, LJPME = 5 };
enum { LEAST_GRID = 6, LARGEST_GRID = 1 << 20 };

static const char *const column_keys[COLUMNS] = {"q", "sig", "eps"};

/* The parameters of particles or of exceptions. */
typedef struct columns {
    int32_t count;
    double *values[COLUMNS];
} columns;

static columns read_columns(xml_file *file, cbr_arena *arena, const xml_element *list)
{
    columns read = {0};
    for (size_t i = 0; i < COLUMNS; i++)
        if (!(read.values[i] = cbr_alloc(arena, (size_t)list->child_count + 1, sizeof(double)))) {
            xml_fail(file, 0, "out of memory");
            return read;
        }
    XML_FOR_EACH (item, file, list) {
        for (size_t i = 0; i < COLUMNS; i++)
            read.values[i][read.count] = xml_number(file, item, column_keys[i]);
        read.count++;
    }
    return read;
}

/* Adds to the System's offsets, which have room. */
static void read_offsets(reader *self, const xml_element *list, bool of_particles, int32_t count,
                         cubridge_md_offset *offsets)
{
    xml_file *file = self->file;
    cubridge_md_system *md = &self->system->md;
    XML_FOR_EACH (item, file, list) {
        const char *name = xml_text(file, item, "parameter");
        if (!openmm_find_parameter(&self->force->parameters, name))
            xml_fail(file, item->line, "the NonbondedForce has no global parameter \"%.40s\"",
                     name);
        cubridge_md_offset *offset = &offsets[md->offset_count++];
        offset->parameter = parameter_index(self, name);
        offset->term_list = of_particles ? CUBRIDGE_MD_ATOMS : md->term_list_count;
        offset->index = of_particles ? xml_index(file, item, "particle", count, "particles")
                                     : xml_index(file, item, "exception", count, "exceptions");
        for (size_t i = 0; i < COLUMNS; i++)
            offset->scales[i] = xml_number(file, item, column_keys[i]);
    }
}

static void check_signs(xml_file *file, const xml_element *list, const columns *read)
{
    const xml_element *item = list->first_child;
    for (int32_t i = 0; i < read->count; i++, item = item->next)
        if (read->values[SIGMA][i] < 0 || read->values[EPSILON][i] < 0)
            xml_fail(file, item->line, "<%s> has a negative sigma or epsilon", item->name);
}

/* An exception needs a term only if it has an energy, or an offset can give it one. */
static void add_exception_terms(reader *self, const cubridge_md_nonbonded *md,
                                const columns *exceptions, cubridge_md_offset *offsets,
                                int32_t offset_count)
{
    int32_t *places = xml_scratch(self->file, (size_t)exceptions->count, sizeof *places), count = 0;
    if (!xml_ok(self->file))
        return;
    for (int32_t i = 0; i < offset_count; i++)
        places[offsets[i].index] = true;
    for (int32_t i = 0; i < exceptions->count; i++)
        count += places[i] |=
            exceptions->values[CHARGE][i] != 0 || exceptions->values[EPSILON][i] != 0;
    term_arrays terms;
    start_terms(self, CUBRIDGE_MD_PAIR, count, md->periodic_exclusions, &terms);
    for (size_t i = 0; i < (size_t)exceptions->count && xml_ok(self->file); i++) {
        double row[] = {exceptions->values[CHARGE][i], exceptions->values[SIGMA][i],
                        exceptions->values[EPSILON][i]};
        if (places[i])
            add_term(&terms, md->exclusions + 2 * i, row);
        places[i] = terms.list->count - 1;
    }
    for (int32_t i = 0; i < offset_count; i++)
        offsets[i].index = places[offsets[i].index];
}

/* OpenMM sizes the grid for the System's own box, whatever the State's is. */
static void derive_reference_grid(reader *self, const cubridge_md_nonbonded *md)
{
    double alpha = sqrt(-log(2 * md->ewald_tolerance)) / md->cutoff;
    self->system->reference_alpha = alpha;
    for (int axis = 0; axis < 3; axis++) {
        double points =
            ceil(2 * alpha * self->default_box[axis][axis] / (3 * pow(md->ewald_tolerance, 0.2)));
        if (!(points > LEAST_GRID))
            points = LEAST_GRID;
        self->system->reference_grid[axis] = points < LARGEST_GRID ? (int32_t)points : LARGEST_GRID;
    }
}

static void read_pme(reader *self, const xml_element *force, cubridge_md_nonbonded *md)
{
    static const char *const grid_keys[] = {"nx", "ny", "nz"};
    xml_file *file = self->file;
    md->ewald_tolerance = xml_number(file, force, "ewaldTolerance");
    md->ewald_alpha = xml_find(force, "alpha") ? xml_at_least(file, force, "alpha", 0) : 0;
    if (md->ewald_alpha > 0) {
        for (int axis = 0; axis < 3; axis++)
            md->pme_grid[axis] = xml_count(file, force, grid_keys[axis]);
    } else if (md->ewald_tolerance > 0 && md->ewald_tolerance < 0.5) {
        derive_reference_grid(self, md);
    } else {
        xml_fail(file, force->line, "ewaldTolerance is %g, and must lie between 0 and 0.5",
                 md->ewald_tolerance);
    }
}

static void read_settings(reader *self, const xml_element *force, cubridge_md_nonbonded *md)
{
    xml_file *file = self->file;
    if (self->nonbonded)
        refuse(self, force, " beside the other%s", xml_place(file, self->nonbonded));
    int64_t method = xml_integer(file, force, "method", LJPME);
    if (method == EWALD || method == LJPME)
        refuse(self, force, " with the method %s; use PME", method == EWALD ? "Ewald" : "LJPME");
    *md = (cubridge_md_nonbonded){.size = sizeof *md,
                                  .method = (cubridge_md_method)method,
                                  .solvent_dielectric = 1,
                                  .group = self->group,
                                  .reciprocal_group =
                                      read_group(self, force, "recipForceGroup", self->group)};
    if (md->method != CUBRIDGE_MD_NO_CUTOFF)
        read_range(self, force, &md->cutoff, &md->switch_distance);
    if (!xml_flag(file, force, "includeDirectSpace", true))
        refuse(self, force, " without its direct space");
    md->dispersion_correction = xml_integer(file, force, "dispersionCorrection", 1);
    md->periodic_exclusions =
        xml_flag(file, force, "exceptionsUsePeriodic", false) && method_is_periodic(md->method);
    if (md->method == CUBRIDGE_MD_PME)
        read_pme(self, force, md);
    else if (md->method != CUBRIDGE_MD_NO_CUTOFF)
        md->solvent_dielectric = xml_at_least(file, force, "rfDielectric", DBL_MIN);
}

void read_nonbonded(reader *self, const xml_element *force)
{
    xml_file *file = self->file;
    const xml_element *particle_list = xml_list(file, force, "Particles", "Particle");
    const xml_element *exception_list = xml_list(file, force, "Exceptions", "Exception");
    check_particle_count(self, particle_list);
    cubridge_md_nonbonded *md = xml_result(file, 1, sizeof *md);
    if (!xml_ok(file))
        return;
    read_settings(self, force, md);
    self->nonbonded = force;
    self->force->is_nonbonded = true;
    self->system->md.nonbonded = md;
    self->system->periodic |= method_is_periodic(md->method);
    md->exclusion_count = exception_list->child_count;
    md->exclusions = read_exclusions(self, exception_list);

    columns particles = read_columns(file, file->results, particle_list);
    columns exceptions = read_columns(file, &file->tree, exception_list);
    check_signs(file, particle_list, &particles);
    md->charges = particles.values[CHARGE];
    md->sigmas = particles.values[SIGMA];
    md->epsilons = particles.values[EPSILON];

    read_global_parameters(self, force);
    const xml_element *of_particles = xml_optional(file, force, "ParticleOffsets");
    const xml_element *of_exceptions = xml_optional(file, force, "ExceptionOffsets");
    cubridge_md_offset *offsets =
        xml_result(file, (size_t)of_particles->child_count + (size_t)of_exceptions->child_count,
                   sizeof *offsets);
    self->system->md.offsets = offsets;
    read_offsets(self, of_exceptions, false, exceptions.count, offsets);
    read_offsets(self, of_particles, true, particles.count, offsets);
    add_exception_terms(self, md, &exceptions, offsets, of_exceptions->child_count);
}
