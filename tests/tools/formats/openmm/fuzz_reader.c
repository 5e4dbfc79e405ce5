/* libFuzzer's entry to the reader of OpenMM's files. The input is a System, a form feed and a
 * State. What is accepted must be safe for a provider to index with. */
#include "tools/formats/openmm/openmm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

/* Nearly any random change breaks the XML, and tests only Expat. So most changes are kept within
 * one attribute's value, or else remove a whole line. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    enum { ANYWHERE, LINE, CHOICES = 8, GROWTH = 8 };
    unsigned choice = seed % CHOICES;
    const char *opening = choice == LINE ? "\n" : "=\"", *closing = choice == LINE ? "\n" : "\"";
    size_t from = size ? seed / CHOICES % size : 0;
    uint8_t *start = memmem(data + from, size - from, opening, strlen(opening));
    start = start ? start + strlen(opening) : data + size;
    uint8_t *end = memchr(start, *closing, (size_t)(data + size - start));
    uint8_t value[256];
    if (choice == ANYWHERE || !end || size + GROWTH > capacity ||
        (size_t)(end - start) + GROWTH > sizeof value)
        return LLVMFuzzerMutate(data, size, capacity);

    size_t length = (size_t)(end - start);
    memcpy(value, start, length);
    size_t new_length = choice == LINE ? 0 : LLVMFuzzerMutate(value, length, length + GROWTH);
    memmove(start + new_length, end, (size_t)(data + size - end));
    memcpy(start, value, new_length);
    return size - length + new_length;
}

static int file_of(const uint8_t *data, size_t size, char path[32])
{
    int file = memfd_create("input", 0);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    snprintf(path, 32, "/proc/self/fd/%d", file);
    return file;
}

static void check_indices(const int32_t *indices, size_t count, int32_t limit)
{
    for (size_t i = 0; i < count; i++)
        if (indices[i] < 0 || indices[i] >= limit)
            abort();
}

static void check_numbers(const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            abort();
}

/* The sanitizer sees every byte of the text being read. */
static void check_text(const char *text)
{
    if (strlen(text) > INT32_MAX)
        abort();
}

static void check_function(const cubridge_md_function *function)
{
    if (function->arguments < 1 || function->arguments > 3)
        abort();
    size_t count = 1;
    for (int32_t axis = 0; axis < function->arguments; axis++)
        count *= (size_t)function->sizes[axis];
    check_text(function->name);
    check_numbers(function->values, count);
}

static void check_custom(const cubridge_md_custom *custom, int32_t atoms)
{
    size_t count = (size_t)custom->count;
    if (custom->kind == CUBRIDGE_MD_CUSTOM_NONBONDED &&
        (custom->count != atoms || custom->set_count % 2))
        abort();
    check_text(custom->name);
    check_text(custom->energy);
    check_indices(custom->points, count * (size_t)custom->width,
                  custom->kind == CUBRIDGE_MD_CUSTOM_CENTROID ? custom->set_count : atoms);
    check_numbers(custom->parameters, count * (size_t)custom->parameter_count);
    check_indices(custom->exclusions, 2 * (size_t)custom->exclusion_count, atoms);
    for (int32_t i = 0; i < custom->parameter_count; i++)
        check_text(custom->parameter_names[i]);
    for (int32_t i = 0; i < custom->function_count; i++)
        check_function(&custom->functions[i]);
    for (int32_t i = 0; i < custom->set_count; i++) {
        const cubridge_md_atom_set *set = &custom->sets[i];
        check_indices(set->atoms, (size_t)set->count, atoms);
        check_numbers(set->weights, set->weights ? (size_t)set->count : 0);
    }
    for (int32_t i = 0; i < custom->computed_value_count; i++) {
        check_text(custom->computed_values[i].name);
        check_text(custom->computed_values[i].expression);
    }
}

static void check_parameters(const openmm_system *system)
{
    const cubridge_md_system *md = &system->md;
    check_numbers(system->values, (size_t)md->parameter_count);
    for (int32_t i = 0; i < md->parameter_count; i++)
        check_text(md->parameters[i].name);
    for (int32_t i = 0; i < md->offset_count; i++) {
        const cubridge_md_offset *offset = &md->offsets[i];
        bool of_atom = offset->term_list == CUBRIDGE_MD_ATOMS;
        check_indices(&offset->parameter, 1, md->parameter_count);
        check_indices(&offset->term_list, !of_atom, md->term_list_count);
        check_indices(&offset->index, 1,
                      of_atom ? md->atom_count : md->term_lists[offset->term_list].count);
    }
}

static void check_system(const openmm_system *system)
{
    const cubridge_md_system *md = &system->md;
    check_parameters(system);
    for (int32_t i = 0; i < md->custom_count; i++)
        check_custom(md->customs[i], md->atom_count);
    check_indices(md->term_groups, (size_t)md->term_list_count, 32);
    check_indices(md->constraints, 2 * (size_t)md->constraint_count, md->atom_count);
    for (int32_t i = 0; i < md->term_list_count; i++) {
        const cubridge_md_term_list *list = &md->term_lists[i];
        check_indices(list->atoms, openmm_term_sizes[list->kind].atoms * (size_t)list->count,
                      md->atom_count);
    }
    for (int32_t i = 0; i < md->site_count; i++)
        check_indices(md->sites[i].parents, (size_t)md->sites[i].parent_count, md->atom_count);
    const cubridge_md_nonbonded *pairs = md->nonbonded;
    if (pairs)
        check_indices(pairs->exclusions, 2 * (size_t)pairs->exclusion_count, md->atom_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *feed = memrchr(data, '\f', size);
    size_t system_size = feed ? (size_t)(feed - data) : size,
           skipped = system_size + (feed != NULL);
    char system_path[32], state_path[32];
    int system = file_of(data, system_size, system_path);
    int state = file_of(data + skipped, size - skipped, state_path);

    openmm_inputs inputs;
    const char *fault = openmm_read(system_path, state_path, NULL, &inputs);
    if (!fault)
        check_system(&inputs.system);
    else if (strncmp(fault, "/proc/self/fd/", strlen("/proc/self/fd/")) != 0)
        abort();
    openmm_free(&inputs);
    close(system);
    close(state);
    return 0;
}
