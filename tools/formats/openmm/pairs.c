/* What NonbondedForce and CustomNonbondedForce share. */
#include "tools/formats/openmm/reader.h"

#include <float.h>
#include <stdlib.h>

/* A switch may start at 0, which to a provider means that there is none. */
static const double least_switch_distance = 1e-12;

static uint64_t exclusion_key(int32_t a, int32_t b)
{
    return a < b ? (uint64_t)a << 32 | (uint64_t)b : (uint64_t)b << 32 | (uint64_t)a;
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static void blame_repeat(reader *self, const xml_element *list, const int32_t *atoms, uint64_t key)
{
    int seen = 0;
    XML_FOR_EACH (item, self->file, list) {
        if (exclusion_key(atoms[0], atoms[1]) == key && seen++)
            xml_fail(self->file, item->line, "particles %d and %d have a second <%s>", atoms[0],
                     atoms[1], item->name);
        atoms += 2;
    }
}

const int32_t *read_exclusions(reader *self, const xml_element *list)
{
    xml_file *file = self->file;
    size_t count = 0;
    int32_t *atoms = xml_result(file, (size_t)list->child_count, sizeof(int32_t[2]));
    uint64_t *keys = xml_scratch(file, (size_t)list->child_count, sizeof *keys);
    XML_FOR_EACH (item, file, list) {
        int32_t a = atoms[2 * count] = read_atom(self, item, "p1");
        int32_t b = atoms[2 * count + 1] = read_atom(self, item, "p2");
        if (a == b)
            xml_fail(file, item->line, "<%s> pairs particle %d with itself", item->name, a);
        keys[count++] = exclusion_key(a, b);
    }
    if (!xml_ok(file))
        return NULL;
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 1; i < count && xml_ok(file); i++)
        if (keys[i] == keys[i - 1])
            blame_repeat(self, list, atoms, keys[i]);
    return atoms;
}

void read_range(reader *self, const xml_element *force, double *cutoff, double *switch_distance)
{
    xml_file *file = self->file;
    *cutoff = xml_at_least(file, force, "cutoff", DBL_MIN);
    if (!xml_flag(file, force, "useSwitchingFunction", false))
        return;
    double start = xml_at_least(file, force, "switchingDistance", 0);
    if (start >= *cutoff)
        xml_fail(file, force->line, "the switch starts at %g nm, not within the cutoff of %g nm",
                 start, *cutoff);
    *switch_distance = start > 0 ? start : least_switch_distance;
}
