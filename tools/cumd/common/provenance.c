#include "tools/cumd/common/provenance.h"

#include "loader/base/text.h"
#include "loader/base/version.h"

static provenance_entry *find(const cbr_list *record, const char *key)
{
    CBR_FOR_EACH (provenance_entry, entry, *record)
        if (cbr_equal(entry->key, key))
            return entry;
    return NULL;
}

void provenance_set(cbr_arena *arena, cbr_list *record, const char *key, const char *value)
{
    provenance_entry *entry = find(record, key);
    if (!entry)
        entry = cbr_list_new(arena, record, sizeof *entry);
    if (entry)
        *entry = (provenance_entry){key, value};
}

const char *provenance_get(const cbr_list *record, const char *key)
{
    const provenance_entry *entry = find(record, key);
    return entry ? entry->value : NULL;
}

void provenance_of_provider(cbr_arena *arena, cbr_list *record, const provider *opened)
{
    const cubridge_info *info = opened->info;
    provenance_set(arena, record, "cubridge", cubridge_version());
    provenance_set(arena, record, "provider", cbr_copy(arena, info->provider));
    if (!info->cuda_major)
        return;
    provenance_set(arena, record, "gpu", cbr_copy(arena, info->device_name));
    provenance_set(arena, record, "architecture", cbr_format(arena, "sm_%d", info->architecture));
    provenance_set(arena, record, "driver_cuda", cbr_cuda_text(arena, info->driver_version));

    const cubridge_candidate *library = NULL;
    for (size_t i = 0; (library = cubridge_report_candidate(opened->report, i)); i++)
        if (library->selected && library->verified && *library->version)
            provenance_set(arena, record, cbr_format(arena, "%s_version", library->name),
                           cbr_copy(arena, library->version));
}

const char *provenance_json_string(cbr_arena *arena, const char *text)
{
    return cbr_json_string(arena, cbr_printable(arena, text, false));
}

const char *provenance_json(cbr_arena *arena, const cbr_list *record, const char *indent)
{
    cbr_list members = {0};
    CBR_FOR_EACH (const provenance_entry, entry, *record)
        cbr_list_add(arena, &members,
                     cbr_format(arena, "\n%s  \"%s\": %s", indent, entry->key,
                                provenance_json_string(arena, entry->value)));
    return cbr_format(arena, "{%s\n%s}", cbr_join(arena, &members, ","), indent);
}
