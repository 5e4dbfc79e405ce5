#include "tools/formats/deepmd/model/node.h"

#include <math.h>

node node_member(node mapping, const char *key)
{
    const char *path =
        cbr_format(&mapping.reader->arena, "%s%s%s", mapping.path, *mapping.path ? "." : "", key);
    return (node){mapping.reader, json_object_get(mapping.value, key), path};
}

node node_item(node list, size_t index)
{
    const char *path = cbr_format(&list.reader->arena, "%s[%zu]", list.path, index);
    return (node){list.reader, json_array_get(list.value, index), path};
}

node node_variable(node owner, const char *name)
{
    return node_member(node_member(owner, "@variables"), name);
}

bool node_present(node entry)
{
    return entry.value && !json_is_null(entry.value);
}

void node_record_wrong(node entry, const char *wanted)
{
    if (node_present(entry))
        (void)model_damaged(entry.reader, "%s must be %s", entry.path, wanted);
    else
        (void)model_damaged(entry.reader, "%s is missing", entry.path);
}

bool node_number(node entry, double *number)
{
    *number = json_number_value(entry.value);
    return json_is_number(entry.value) || node_wrong(entry, "a finite number");
}

bool node_integer(node entry, int32_t least, int32_t most, int32_t *integer)
{
    double number = json_number_value(entry.value);
    if (!json_is_number(entry.value) || number < least || number > most || number != floor(number))
        return node_wrong(
            entry, cbr_format(&entry.reader->arena, "a whole number from %d to %d", least, most));
    *integer = (int32_t)number;
    return true;
}

bool node_text(node entry, const char **text)
{
    *text = json_string_value(entry.value);
    return *text || node_wrong(entry, "text");
}

bool node_flag(node entry, bool *flag)
{
    *flag = json_is_true(entry.value);
    return !node_present(entry) || json_is_boolean(entry.value) ||
           node_wrong(entry, "true or false");
}

bool node_length(node list, size_t *length)
{
    *length = json_array_size(list.value);
    return !node_present(list) || json_is_array(list.value) || node_wrong(list, "a list");
}

bool node_has_length(node list, size_t length)
{
    return json_array_size(list.value) == length ||
           node_wrong(list, cbr_format(&list.reader->arena, "a list of %zu", length));
}
