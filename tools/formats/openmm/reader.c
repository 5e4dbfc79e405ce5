#include "tools/formats/openmm/reader.h"

#include "loader/base/text.h"

#include <string.h>

int32_t read_atom(reader *self, const xml_element *element, const char *key)
{
    return xml_index(self->file, element, key, self->system->md.atom_count, "particles");
}

void check_particle_count(reader *self, const xml_element *particles)
{
    if (particles->child_count != self->system->md.atom_count)
        xml_fail(self->file, particles->line, "%s has %d particles, but the System has %d",
                 self->force->type, particles->child_count, self->system->md.atom_count);
}

void start_terms(reader *self, cubridge_md_term_kind kind, int32_t capacity, bool periodic,
                 term_arrays *terms)
{
    static const size_t widths[][2] = {
        [CUBRIDGE_MD_BOND] = {2, 2},      [CUBRIDGE_MD_ANGLE] = {3, 2},
        [CUBRIDGE_MD_TORSION] = {4, 3},   [CUBRIDGE_MD_RB_TORSION] = {4, 6},
        [CUBRIDGE_MD_IMPROPER] = {4, 2},  [CUBRIDGE_MD_CMAP] = {8, 1},
        [CUBRIDGE_MD_RESTRAINT] = {1, 6}, [CUBRIDGE_MD_PAIR] = {2, 3},
    };
    cubridge_md_system *md = &self->system->md;
    *terms = (term_arrays){
        .list = &self->term_lists[md->term_list_count],
        .atoms = xml_result(self->file, (size_t)capacity, widths[kind][0] * sizeof(int32_t)),
        .parameters = xml_result(self->file, (size_t)capacity, widths[kind][1] * sizeof(double)),
        .atom_width = widths[kind][0],
        .parameter_width = widths[kind][1],
    };
    *terms->list = (cubridge_md_term_list){kind, 0, terms->atoms, terms->parameters, periodic};
    self->force->first_term_list = md->term_list_count++;
    self->force->term_list_count = 1;
    self->system->periodic |= periodic;
}

void add_term(term_arrays *terms, const int32_t *atoms, const double *parameters)
{
    size_t at = (size_t)terms->list->count++;
    memcpy(terms->atoms + at * terms->atom_width, atoms, terms->atom_width * sizeof *atoms);
    memcpy(terms->parameters + at * terms->parameter_width, parameters,
           terms->parameter_width * sizeof *parameters);
}

void refuse(reader *self, const xml_element *where, const char *format, ...)
{
    cbr_arena *arena = &self->file->tree;
    va_list values;
    va_start(values, format);
    const char *detail = cbr_vformat(arena, format, values);
    va_end(values);
    const openmm_force *force = self->force;
    const char *own_name = cbr_starts_with(force->name, force->type)
                               ? ""
                               : cbr_format(arena, " \"%.60s\"", force->name);
    xml_fail(self->file, where->line, "%.60s%s is not supported%s", force->type, own_name, detail);
}
