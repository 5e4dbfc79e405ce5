/* Virtual sites: the child element of a massless particle. */
#include "tools/formats/openmm/reader.h"

#include "loader/base/text.h"

enum { MAX_WEIGHTS = 12 };

/* These kinds of site have fixed attributes. */
static const struct site_type {
    const char *name;
    cubridge_md_site_kind kind;
    const char *parents[3], *weights[MAX_WEIGHTS];
} site_types[] = {
    {"TwoParticleAverageSite", CUBRIDGE_MD_AVERAGE_SITE, {"p1", "p2"}, {"w1", "w2"}},
    {"ThreeParticleAverageSite", CUBRIDGE_MD_AVERAGE_SITE, {"p1", "p2", "p3"}, {"w1", "w2", "w3"}},
    {"OutOfPlaneSite", CUBRIDGE_MD_OUT_OF_PLANE_SITE, {"p1", "p2", "p3"}, {"w12", "w13", "wc"}},
    {"SymmetrySite",
     CUBRIDGE_MD_SYMMETRY_SITE,
     {"p"},
     {"Rxx", "Rxy", "Rxz", "Ryx", "Ryy", "Ryz", "Rzx", "Rzy", "Rzz", "vx", "vy", "vz"}},
};

static void read_fixed_site(reader *self, const xml_element *element, const struct site_type *type,
                            cubridge_md_site *site)
{
    int32_t *parents = xml_result(self->file, CBR_COUNT(type->parents), sizeof *parents);
    double *weights = xml_result(self->file, MAX_WEIGHTS, sizeof *weights);
    if (!xml_ok(self->file))
        return;
    *site = (cubridge_md_site){
        .kind = type->kind, .atom = site->atom, .parents = parents, .weights = weights};
    for (size_t i = 0; i < CBR_COUNT(type->parents) && type->parents[i]; i++)
        parents[site->parent_count++] = read_atom(self, element, type->parents[i]);
    for (size_t i = 0; i < MAX_WEIGHTS && type->weights[i]; i++)
        weights[i] = xml_number(self->file, element, type->weights[i]);
    if (type->kind == CUBRIDGE_MD_SYMMETRY_SITE &&
        xml_flag(self->file, element, "useBoxVectors", false)) {
        site->kind = CUBRIDGE_MD_BOX_SYMMETRY_SITE;
        self->system->periodic = true;
    }
}

static void read_local_site(reader *self, const xml_element *element, cubridge_md_site *site)
{
    static const char *const stems[] = {"wo", "wx", "wy"};
    xml_file *file = self->file;
    int count = 1;
    while (xml_find(element, xml_numbered("p", count + 1).text))
        count++;
    int32_t *parents = xml_result(file, (size_t)count, sizeof *parents);
    double *weights = xml_result(file, (size_t)count + 1, sizeof(double[3]));
    if (!xml_ok(file))
        return;
    *site = (cubridge_md_site){.kind = CUBRIDGE_MD_LOCAL_SITE,
                               .atom = site->atom,
                               .parent_count = count,
                               .parents = parents,
                               .weights = weights};
    for (int i = 0; i < count; i++)
        parents[i] = read_atom(self, element, xml_numbered("p", i + 1).text);
    for (size_t row = 0; row < CBR_COUNT(stems); row++)
        for (int i = 0; i < count; i++)
            *weights++ = xml_number(file, element, xml_numbered(stems[row], i + 1).text);
    for (int i = 0; i < 3; i++)
        *weights++ = xml_number(file, element, xml_numbered("pos", i + 1).text);
}

static void read_site(reader *self, const xml_element *element, cubridge_md_site *site)
{
    if (element->next)
        xml_fail(self->file, element->next->line, "particle %d has a second site", site->atom);
    if (self->system->md.masses[site->atom] != 0)
        xml_fail(self->file, element->line, "particle %d is a virtual site, but has a mass",
                 site->atom);
    for (size_t i = 0; i < CBR_COUNT(site_types); i++)
        if (cbr_equal(site_types[i].name, element->name)) {
            read_fixed_site(self, element, &site_types[i], site);
            return;
        }
    if (cbr_equal(element->name, "LocalCoordinatesSite"))
        read_local_site(self, element, site);
    else
        xml_fail(self->file, element->line, "the virtual site %.60s is not supported",
                 element->name);
}

void read_sites(reader *self, const xml_element *particles)
{
    cubridge_md_system *md = &self->system->md;
    XML_FOR_EACH (particle, self->file, particles)
        md->site_count += particle->child_count > 0;
    cubridge_md_site *site = xml_result(self->file, (size_t)md->site_count, sizeof *site);
    md->sites = site;

    int32_t atom = 0;
    XML_FOR_EACH (particle, self->file, particles) {
        if (particle->first_child) {
            site->atom = atom;
            read_site(self, particle->first_child, site++);
        }
        atom++;
    }
}
