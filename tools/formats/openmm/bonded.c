/* The standard bonded forces, whose terms need only be copied. */
#include "tools/formats/openmm/reader.h"

#include <string.h>

static const char *const atom_keys[] = {"p1", "p2", "p3", "p4"};

static void read_terms(reader *self, const xml_element *force, const xml_element *list,
                       cubridge_md_term_kind kind, const char *const keys[6])
{
    term_arrays terms;
    start_terms(self, kind, list->child_count, xml_flag(self->file, force, "usesPeriodic", false),
                &terms);
    XML_FOR_EACH (item, self->file, list) {
        int32_t atoms[4];
        double parameters[6];
        for (size_t i = 0; i < terms.size.atoms; i++)
            atoms[i] = read_atom(self, item, atom_keys[i]);
        for (size_t i = 0; i < terms.size.parameters; i++)
            parameters[i] = kind == CUBRIDGE_MD_TORSION && i == 0
                                ? xml_count(self->file, item, keys[i])
                                : xml_number(self->file, item, keys[i]);
        add_term(&terms, atoms, parameters);
    }
}

void read_harmonic_bonds(reader *self, const xml_element *force)
{
    read_terms(self, force, xml_list(self->file, force, "Bonds", "Bond"), CUBRIDGE_MD_BOND,
               (const char *const[6]){"d", "k"});
}

void read_harmonic_angles(reader *self, const xml_element *force)
{
    read_terms(self, force, xml_list(self->file, force, "Angles", "Angle"), CUBRIDGE_MD_ANGLE,
               (const char *const[6]){"a", "k"});
}

void read_periodic_torsions(reader *self, const xml_element *force)
{
    read_terms(self, force, xml_list(self->file, force, "Torsions", "Torsion"), CUBRIDGE_MD_TORSION,
               (const char *const[6]){"periodicity", "phase", "k"});
}

void read_rb_torsions(reader *self, const xml_element *force)
{
    read_terms(self, force, xml_list(self->file, force, "Torsions", "Torsion"),
               CUBRIDGE_MD_RB_TORSION, (const char *const[6]){"c0", "c1", "c2", "c3", "c4", "c5"});
}

static cubridge_md_map read_map(xml_file *file, const xml_element *element)
{
    int32_t points = xml_count(file, element, "size");
    if (points < 2 || (int64_t)points * points != element->child_count)
        xml_fail(file, element->line, "a map of size %d cannot have %d energies", points,
                 element->child_count);
    double *energies = xml_result(file, (size_t)element->child_count, sizeof *energies);
    size_t at = 0;
    XML_FOR_EACH (item, file, element)
        energies[at++] = xml_number(file, item, "e");
    return (cubridge_md_map){points, energies};
}

/* The maps of all the CMAP forces share one array. */
static void append_maps(reader *self, const xml_element *list)
{
    cubridge_md_system *md = &self->system->md;
    cubridge_md_map *maps =
        xml_result(self->file, (size_t)md->map_count + (size_t)list->child_count, sizeof *maps);
    if (!maps)
        return;
    if (md->map_count)
        memcpy(maps, md->maps, (size_t)md->map_count * sizeof *maps);
    md->maps = maps;
    XML_FOR_EACH (item, self->file, list)
        maps[md->map_count++] = read_map(self->file, item);
}

void read_cmap(reader *self, const xml_element *force)
{
    static const char *const keys[] = {"a1", "a2", "a3", "a4", "b1", "b2", "b3", "b4"};
    xml_file *file = self->file;
    const xml_element *maps = xml_list(file, force, "Maps", "Map");
    const xml_element *list = xml_list(file, force, "Torsions", "Torsion");
    int32_t first_map = self->force->first_map = self->system->md.map_count;
    self->force->map_count = maps->child_count;
    append_maps(self, maps);

    term_arrays terms;
    start_terms(self, CUBRIDGE_MD_CMAP, list->child_count,
                xml_flag(file, force, "usesPeriodic", false), &terms);
    XML_FOR_EACH (item, file, list) {
        int32_t atoms[CBR_COUNT(keys)];
        for (size_t i = 0; i < CBR_COUNT(keys); i++)
            atoms[i] = read_atom(self, item, keys[i]);
        double map = first_map + xml_index(file, item, "map", maps->child_count, "maps");
        add_term(&terms, atoms, &map);
    }
}
