#include "tools/formats/openmm/reader.h"

#include "loader/base/text.h"

#include <string.h>

int32_t read_atom(reader *self, const xml_element *element, const char *key)
{
    return xml_index(self->file, element, key, self->system->md.atom_count, "particles");
}

int32_t read_group(reader *self, const xml_element *force, const char *key, int32_t if_none)
{
    const char *text = xml_find(force, key);
    return !text || cbr_equal(text, "-1") ? if_none
                                          : (int32_t)xml_integer(self->file, force, key, 31);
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
    openmm_term_size size = openmm_term_sizes[kind];
    cubridge_md_system *md = &self->system->md;
    *terms = (term_arrays){
        .list = &self->term_lists[md->term_list_count],
        .atoms = xml_result(self->file, (size_t)capacity, size.atoms * sizeof(int32_t)),
        .parameters = xml_result(self->file, (size_t)capacity, size.parameters * sizeof(double)),
        .size = size,
    };
    *terms->list = (cubridge_md_term_list){
        .kind = kind, .atoms = terms->atoms, .parameters = terms->parameters, .periodic = periodic};
    self->term_groups[md->term_list_count] = self->group;
    self->force->first_term_list = md->term_list_count++;
    self->force->term_list_count = 1;
    self->system->periodic |= periodic;
}

void add_term(term_arrays *terms, const int32_t *atoms, const double *parameters)
{
    size_t at = (size_t)terms->list->count++;
    memcpy(terms->atoms + at * terms->size.atoms, atoms, terms->size.atoms * sizeof *atoms);
    memcpy(terms->parameters + at * terms->size.parameters, parameters,
           terms->size.parameters * sizeof *parameters);
}

const char *force_title(const reader *self, cbr_arena *arena)
{
    const openmm_force *force = self->force;
    if (cbr_starts_with(force->name, force->type))
        return cbr_format(arena, "%.60s", force->type);
    return cbr_format(arena, "%.60s \"%.50s\"", force->type, force->name);
}

void refuse(reader *self, const xml_element *where, const char *format, ...)
{
    cbr_arena *arena = &self->file->tree;
    va_list values;
    va_start(values, format);
    const char *detail = cbr_vformat(arena, format, values);
    va_end(values);
    xml_fail(self->file, where->line, "%s is not supported%s", force_title(self, arena), detail);
}
