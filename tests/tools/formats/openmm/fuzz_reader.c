/* libFuzzer's entry to the reader of OpenMM's files. The input is a System, a form feed and a
 * State. What is accepted must be safe for a provider to index with. */
#include "tools/formats/openmm/openmm.h"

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

static void check_system(const cubridge_md_system *md)
{
    static const size_t atoms_of_kind[] = {2, 3, 4, 4, 4, 8, 1, 2};
    check_indices(md->constraints, 2 * (size_t)md->constraint_count, md->atom_count);
    for (int32_t i = 0; i < md->term_list_count; i++) {
        const cubridge_md_term_list *list = &md->term_lists[i];
        check_indices(list->atoms, atoms_of_kind[list->kind] * (size_t)list->count, md->atom_count);
    }
    for (int32_t i = 0; i < md->site_count; i++)
        check_indices(md->sites[i].parents, (size_t)md->sites[i].parent_count, md->atom_count);
    const cubridge_md_nonbonded *pairs = md->nonbonded;
    if (pairs)
        check_indices(pairs->exclusions, 2 * (size_t)pairs->exclusion_count, md->atom_count);
    if (pairs && pairs->mixing == CUBRIDGE_MD_TYPE_TABLE)
        check_indices(pairs->types, (size_t)md->atom_count, pairs->type_count);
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
        check_system(&inputs.system.md);
    else if (strncmp(fault, "/proc/self/fd/", strlen("/proc/self/fd/")) != 0)
        abort();
    openmm_free(&inputs);
    close(system);
    close(state);
    return 0;
}
