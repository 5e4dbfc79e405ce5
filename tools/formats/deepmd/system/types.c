/* Turns a system's numbers for its types into the model's. */
#include "tools/formats/deepmd/system/reader.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <math.h>

bool types_read_names(system_reader *self, const char *folder)
{
    const char *path = cbr_path(self->arena, folder, "type_map.raw");
    if (!self->model->names.count)
        self->system->note = "the model has no names for its types, so they go by number";
    else if (!cbr_exists(path))
        self->system->note = cbr_format(
            self->arena, "there is no type_map.raw, so types 0 and up are taken to be %s",
            cbr_join(self->arena, &self->model->names, ", "));
    return self->system->note ||
           (raw_words(self, path, &self->names) &&
            (self->names.count || reader_fail(self, "%s has no names", path)));
}

/* Only a name that some atom has need be the model's. */
static bool match_name(system_reader *self, const char *name, int32_t *type)
{
    const cbr_list *known = &self->model->names;
    for (*type = 0; (size_t)*type < known->count; ++*type)
        if (cbr_equal(known->items[*type], name))
            return true;
    return reader_fail(self, "the model has no type '%.40s', which type_map.raw names; it has %s",
                       name, cbr_join(self->arena, known, ", "));
}

bool types_match(system_reader *self, const char *path, numbers given, const int32_t **types)
{
    size_t named = self->names.count;
    size_t limit = named ? named : (size_t)self->model->count;
    int32_t *matched = cbr_alloc(self->arena, given.count, sizeof *matched);
    if (!matched)
        return reader_fail(self, "not enough memory for %s", path);
    for (size_t i = 0; i < given.count; i++) {
        double type = given.values[i];
        if (type != floor(type) || type >= (double)limit)
            return reader_fail(self, "%s: entry %zu is %g, and the types of %s are 0 to %zu", path,
                               i + 1, type, named ? "type_map.raw" : "the model", limit - 1);
        if (type < 0 || !named)
            matched[i] = type < 0 ? -1 : (int32_t)type;
        else if (!match_name(self, self->names.items[(size_t)type], &matched[i]))
            return false;
    }
    *types = matched;
    return true;
}
