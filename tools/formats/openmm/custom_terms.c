/* The Custom forces that are lists of terms: bonds, angles, torsions and restraints. */
#include "tools/formats/openmm/custom.h"

static const char *const atom_keys[] = {"p1", "p2", "p3", "p4"};

/* Turns c12 and c6 into the parameters of a CUBRIDGE_MD_PAIR. */
static void as_pair(reader *self, const xml_element *item, double term[CUSTOM_TERM_WIDTH])
{
    double c12 = term[0], c6 = term[1];
    term[0] = 0;
    if (!custom_sigma_epsilon(c12, c6, &term[1], &term[2]))
        refuse(self, item, " with a pair that does not both repel and attract");
}

static void read_terms(reader *self, const xml_element *force, const xml_element *list,
                       const custom_type *type)
{
    xml_file *file = self->file;
    custom_energy energy = {0};
    if (list->child_count == 0) { /* it has no energy, whatever its expression */
        read_global_parameters(self, force);
        return;
    }
    if (!custom_recognise(self, force, type, &energy))
        return;
    cubridge_md_term_kind kind = energy.shape->kind;
    bool periodic = energy.shape->periodic || xml_flag(file, force, "usesPeriodic", false);
    term_arrays terms;
    start_terms(self, kind, list->child_count, periodic, &terms);
    XML_FOR_EACH (item, file, list) {
        int32_t atoms[CBR_COUNT(atom_keys)];
        double term[CUSTOM_TERM_WIDTH];
        for (size_t i = 0; i < terms.size.atoms; i++)
            atoms[i] =
                read_atom(self, item, kind == CUBRIDGE_MD_RESTRAINT ? "index" : atom_keys[i]);
        custom_read_own(file, &energy, item, energy.values);
        custom_convert(self, &energy, item, term);
        if (kind == CUBRIDGE_MD_PAIR)
            as_pair(self, item, term);
        add_term(&terms, atoms, term);
    }
}

void read_custom_bonds(reader *self, const xml_element *force)
{
    static const custom_type type = {.coordinates = "r",
                                     .kinds = CUSTOM_KIND(CUBRIDGE_MD_BOND) |
                                              CUSTOM_KIND(CUBRIDGE_MD_PAIR),
                                     .own_list = "PerBondParameters"};
    read_terms(self, force, xml_list(self->file, force, "Bonds", "Bond"), &type);
}

void read_custom_angles(reader *self, const xml_element *force)
{
    static const custom_type type = {.coordinates = "theta",
                                     .kinds = CUSTOM_KIND(CUBRIDGE_MD_ANGLE),
                                     .own_list = "PerAngleParameters"};
    read_terms(self, force, xml_list(self->file, force, "Angles", "Angle"), &type);
}

void read_custom_torsions(reader *self, const xml_element *force)
{
    static const custom_type type = {.coordinates = "theta",
                                     .kinds = CUSTOM_KIND(CUBRIDGE_MD_IMPROPER) |
                                              CUSTOM_KIND(CUBRIDGE_MD_TORSION),
                                     .own_list = "PerTorsionParameters"};
    read_terms(self, force, xml_list(self->file, force, "Torsions", "Torsion"), &type);
}

void read_custom_external(reader *self, const xml_element *force)
{
    static const custom_type type = {.coordinates = "x y z",
                                     .kinds = CUSTOM_KIND(CUBRIDGE_MD_RESTRAINT),
                                     .own_list = "PerParticleParameters"};
    read_terms(self, force, xml_list(self->file, force, "Particles", "Particle"), &type);
}
