#include "tools/formats/deepmd/system/types.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <math.h>

bool types_prepare(cbr_arena *arena, const char *folder, const loaded_model *model,
                   type_matcher *matcher)
{
    const char *path = cbr_path(arena, folder, "type_map.raw");
    *matcher = (type_matcher){model};
    if (!model->type_names.count) {
        cli_say("note: the model has no names for its types, so they go by number");
        return true;
    }
    if (!cbr_exists(path)) {
        cli_say("note: there is no type_map.raw, so types 0 and up are taken to be %s",
                cbr_join(arena, &model->type_names, ", "));
        return true;
    }
    return raw_words(arena, path, &matcher->names) &&
           (matcher->names.count || cli_fail("%s has no names", path));
}

/* Only a name that some atom has need be the model's. */
static bool match_name(cbr_arena *arena, const cbr_list *known, const char *name, int32_t *type)
{
    for (*type = 0; (size_t)*type < known->count; ++*type)
        if (cbr_equal(known->items[*type], name))
            return true;
    return cli_fail("the model has no type '%.40s', which type_map.raw names; it has %s", name,
                    cbr_join(arena, known, ", "));
}

bool types_match(cbr_arena *arena, const type_matcher *matcher, const char *path, numbers given,
                 const int32_t **types)
{
    size_t named = matcher->names.count;
    size_t limit = named ? named : (size_t)matcher->model->plain->type_count;
    int32_t *matched = cbr_alloc(arena, given.count, sizeof *matched);
    if (!matched)
        return cli_fail("not enough memory for %s", path);
    for (size_t i = 0; i < given.count; i++) {
        double type = given.values[i];
        if (type != floor(type) || type >= (double)limit)
            return cli_fail("%s: entry %zu is %g, and the types of %s are 0 to %zu", path, i + 1,
                            type, named ? "type_map.raw" : "the model", limit - 1);
        if (type < 0 || !named)
            matched[i] = type < 0 ? -1 : (int32_t)type;
        else if (!match_name(arena, &matcher->model->type_names, matcher->names.items[(size_t)type],
                             &matched[i]))
            return false;
    }
    *types = matched;
    return true;
}
