/* The Custom forces. Their expressions go to the provider as they are written. */
#include "tools/formats/openmm/reader.h"

#include "loader/base/text.h"

#include <string.h>

/* How OpenMM names the parts of one type of force. */
typedef struct custom_type {
    const char *type;
    const char *own_parameters, *list, *item;
    int width; /* or 0, if the force has it in the next attribute */
    const char *width_key;
    const char *point_stem; /* of a term's attributes */
} custom_type;

static const custom_type types[] = {
    [CUBRIDGE_MD_CUSTOM_BOND] = {"CustomBondForce", "PerBondParameters", "Bonds", "Bond", 2,
                                 .point_stem = "p"},
    [CUBRIDGE_MD_CUSTOM_ANGLE] = {"CustomAngleForce", "PerAngleParameters", "Angles", "Angle", 3,
                                  .point_stem = "p"},
    [CUBRIDGE_MD_CUSTOM_TORSION] = {"CustomTorsionForce", "PerTorsionParameters", "Torsions",
                                    "Torsion", 4, .point_stem = "p"},
    [CUBRIDGE_MD_CUSTOM_EXTERNAL] = {"CustomExternalForce", "PerParticleParameters", "Particles",
                                     "Particle", 1},
    [CUBRIDGE_MD_CUSTOM_COMPOUND] = {"CustomCompoundBondForce", "PerBondParameters", "Bonds",
                                     "Bond", .width_key = "particles", .point_stem = "p"},
    [CUBRIDGE_MD_CUSTOM_CENTROID] = {"CustomCentroidBondForce", "PerBondParameters", "Bonds",
                                     "Bond", .width_key = "groups", .point_stem = "g"},
    [CUBRIDGE_MD_CUSTOM_NONBONDED] = {"CustomNonbondedForce", "PerParticleParameters", "Particles",
                                      "Particle"},
};

/* The provider has limits too. These keep a file from asking for arrays that it does not fill. */
enum { MAX_WIDTH = 1000, MAX_OWN_PARAMETERS = 1024 };

static const char *kept_text(xml_file *file, const xml_element *element, const char *key)
{
    return cbr_copy(file->results, xml_text(file, element, key));
}

static void read_parameters(reader *self, const xml_element *names, const xml_element *items,
                            cubridge_md_custom *custom)
{
    xml_file *file = self->file;
    if (names->child_count > MAX_OWN_PARAMETERS)
        refuse(self, names, " with more than %d parameters", MAX_OWN_PARAMETERS);
    const char **name = xml_result(file, (size_t)names->child_count, sizeof *name);
    custom->parameter_names = name;
    XML_FOR_EACH (item, file, names)
        name[custom->parameter_count++] = kept_text(file, item, "name");
    double *value =
        xml_result(file, (size_t)custom->count * (size_t)custom->parameter_count, sizeof *value);
    custom->parameters = value;
    XML_FOR_EACH (item, file, items)
        for (int i = 1; i <= custom->parameter_count; i++)
            *value++ = xml_number(file, item, xml_numbered("param", i).text);
}

static void read_points(reader *self, const custom_type *type, const xml_element *items,
                        cubridge_md_custom *custom)
{
    xml_file *file = self->file;
    int32_t *point = xml_result(file, (size_t)custom->count * (size_t)custom->width, sizeof *point);
    custom->points = point;
    XML_FOR_EACH (item, file, items) {
        for (int i = 1; i <= custom->width; i++) {
            xml_key key = type->point_stem ? xml_numbered(type->point_stem, i) : (xml_key){"index"};
            *point++ = custom->kind == CUBRIDGE_MD_CUSTOM_CENTROID
                           ? xml_index(file, item, key.text, custom->set_count, "groups")
                           : read_atom(self, item, key.text);
        }
    }
}

/* Either all its atoms have weights, or none has. */
static cubridge_md_atom_set read_set(reader *self, const xml_element *list, const char *key)
{
    xml_file *file = self->file;
    bool has_weights = false;
    XML_FOR_EACH (item, file, list)
        has_weights |= xml_find(item, "weight") != NULL;
    int32_t *atoms = xml_result(file, (size_t)list->child_count, sizeof *atoms), count = 0;
    double *weights =
        has_weights ? xml_result(file, (size_t)list->child_count, sizeof *weights) : NULL;
    XML_FOR_EACH (item, file, list) {
        if (weights)
            weights[count] = xml_number(file, item, "weight");
        atoms[count++] = read_atom(self, item, key);
    }
    return (cubridge_md_atom_set){count, atoms, weights};
}

static void read_centroids(reader *self, const xml_element *force, cubridge_md_custom *custom)
{
    const xml_element *groups = xml_list(self->file, force, "Groups", "Group");
    cubridge_md_atom_set *sets = xml_result(self->file, (size_t)groups->child_count, sizeof *sets);
    custom->sets = sets;
    XML_FOR_EACH (group, self->file, groups)
        sets[custom->set_count++] = read_set(self, group, "p");
}

static void read_pairs(reader *self, const xml_element *force, cubridge_md_custom *custom)
{
    xml_file *file = self->file;
    int64_t method = xml_integer(file, force, "method", CUBRIDGE_MD_CUTOFF_PERIODIC);
    custom->periodic = method == CUBRIDGE_MD_CUTOFF_PERIODIC;
    if (method != CUBRIDGE_MD_NO_CUTOFF)
        read_range(self, force, &custom->cutoff, &custom->switch_distance);
    custom->long_range_correction = xml_flag(file, force, "useLongRangeCorrection", false);
    const xml_element *exclusions = xml_list(file, force, "Exclusions", "Exclusion");
    custom->exclusion_count = exclusions->child_count;
    custom->exclusions = read_exclusions(self, exclusions);

    const xml_element *groups = xml_optional(file, force, "InteractionGroups");
    cubridge_md_atom_set *sets = xml_result(file, (size_t)groups->child_count, 2 * sizeof *sets);
    custom->sets = sets;
    XML_FOR_EACH (group, file, groups) {
        sets[custom->set_count++] =
            read_set(self, xml_list(file, group, "Set1", "Particle"), "index");
        sets[custom->set_count++] =
            read_set(self, xml_list(file, group, "Set2", "Particle"), "index");
    }
    const xml_element *computed = xml_optional(file, force, "ComputedValues");
    cubridge_md_computed_value *values =
        xml_result(file, (size_t)computed->child_count, sizeof *values);
    custom->computed_values = values;
    XML_FOR_EACH (item, file, computed)
        values[custom->computed_value_count++] = (cubridge_md_computed_value){
            kept_text(file, item, "name"), kept_text(file, item, "expression")};
}

void read_custom(reader *self, const xml_element *force)
{
    xml_file *file = self->file;
    const custom_type *type = types;
    while (!cbr_equal(type->type, self->force->type))
        type++;
    const xml_element *items = xml_list(file, force, type->list, type->item);
    cubridge_md_custom *custom = xml_result(file, 1, sizeof *custom);
    if (!custom)
        return;
    *custom = (cubridge_md_custom){
        .size = sizeof *custom,
        .name = cbr_format(file->results, "%s%s", force_title(self, file->results),
                           xml_place(file, force)),
        .energy = kept_text(file, force, "energy"),
        .kind = (cubridge_md_custom_kind)(type - types),
        .group = self->group,
        .periodic = xml_flag(file, force, "usesPeriodic", false),
        .count = items->child_count,
        .width = type->width_key ? (int32_t)xml_integer(file, force, type->width_key, MAX_WIDTH)
                                 : type->width,
    };
    self->force->has_derivatives =
        xml_optional(file, force, "EnergyParameterDerivatives")->child_count > 0;
    read_global_parameters(self, force);
    read_parameters(self, xml_list(file, force, type->own_parameters, "Parameter"), items, custom);
    read_functions(self, xml_optional(file, force, "Functions"), custom);
    if (custom->kind == CUBRIDGE_MD_CUSTOM_CENTROID)
        read_centroids(self, force, custom);
    if (custom->kind == CUBRIDGE_MD_CUSTOM_NONBONDED) {
        check_particle_count(self, items);
        read_pairs(self, force, custom);
    } else {
        read_points(self, type, items, custom);
    }
    self->system->periodic |= custom->periodic || strstr(custom->energy, "periodicdistance");
    self->force->custom = self->system->md.custom_count;
    self->customs[self->system->md.custom_count++] = custom;
}
