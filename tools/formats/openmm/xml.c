#include "tools/formats/openmm/xml.h"

#include "loader/base/c_locale.h"
#include "loader/base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void xml_fail(xml_file *file, uint32_t line, const char *format, ...)
{
    if (file->fault)
        return;
    va_list values;
    va_start(values, format);
    const char *cause = cbr_vformat(file->results, format, values);
    va_end(values);
    if (!file->path)
        file->fault = cause;
    else if (line)
        file->fault = cbr_format(file->results, "%s:%" PRIu32 ": %s", file->path, line, cause);
    else
        file->fault = cbr_format(file->results, "%s: %s", file->path, cause);
}

const char *xml_place(xml_file *file, const xml_element *element)
{
    return file->path ? cbr_format(&file->tree, " on line %" PRIu32, element->line) : "";
}

static void *allocate(xml_file *file, cbr_arena *arena, size_t count, size_t size)
{
    void *memory = cbr_alloc(arena, count ? count : 1, size);
    if (!memory)
        xml_fail(file, 0, "out of memory");
    return memory;
}

void *xml_result(xml_file *file, size_t count, size_t size)
{
    return allocate(file, file->results, count, size);
}

void *xml_scratch(xml_file *file, size_t count, size_t size)
{
    return allocate(file, &file->tree, count, size);
}

const xml_element *xml_optional(xml_file *file, const xml_element *parent, const char *name)
{
    static const xml_element absent = {.name = "\0"};
    const xml_element *found = &absent;
    XML_FOR_EACH (child, file, parent) {
        if (!cbr_equal(child->name, name))
            continue;
        if (found != &absent)
            xml_fail(file, child->line, "<%.40s> has a second <%s>", parent->name, name);
        found = child;
    }
    return found;
}

const xml_element *xml_child(xml_file *file, const xml_element *parent, const char *name)
{
    const xml_element *child = xml_optional(file, parent, name);
    if (!child->line)
        xml_fail(file, parent->line, "<%.40s> has no <%s>", parent->name, name);
    return child;
}

const xml_element *xml_list(xml_file *file, const xml_element *parent, const char *name,
                            const char *item)
{
    const xml_element *list = xml_child(file, parent, name);
    XML_FOR_EACH (child, file, list)
        if (!cbr_equal(child->name, item))
            xml_fail(file, child->line, "<%s> holds <%.40s>, not <%s>", name, child->name, item);
    return list;
}

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

const char *xml_next_key(const xml_element *element, const char *key)
{
    key = after(key ? after(key) : element->name);
    return *key ? key : NULL;
}

const char *xml_find(const xml_element *element, const char *key)
{
    for (const char *name = NULL; (name = xml_next_key(element, name));)
        if (cbr_equal(name, key))
            return after(name);
    return NULL;
}

const char *xml_text(xml_file *file, const xml_element *element, const char *key)
{
    const char *text = xml_find(element, key);
    if (!text)
        xml_fail(file, element->line, "<%.40s> has no attribute %s", element->name, key);
    return text ? text : "";
}

static void reject(xml_file *file, const xml_element *element, const char *key, const char *why)
{
    xml_fail(file, element->line, "<%.40s> has %s=\"%.40s\", %s", element->name, key,
             xml_text(file, element, key), why);
}

static bool parsed_whole(const char *text, const char *end)
{
    return end != text && end[strspn(end, " ")] == '\0';
}

double xml_number(xml_file *file, const xml_element *element, const char *key)
{
    const char *text = xml_text(file, element, key);
    char *end = NULL;
    double value = strtod_l(text, &end, cbr_c_locale());
    if (parsed_whole(text, end) && isfinite(value))
        return value;
    reject(file, element, key, "which is not a finite number");
    return 0;
}

double xml_at_least(xml_file *file, const xml_element *element, const char *key, double least)
{
    double value = xml_number(file, element, key);
    if (value < least)
        reject(file, element, key, least > 0 ? "which must be positive" : "which is negative");
    return value;
}

static bool parse_whole_number(const char *text, int64_t most, int64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return parsed_whole(text, end) && !errno && *value >= 0 && *value <= most;
}

int64_t xml_integer(xml_file *file, const xml_element *element, const char *key, int64_t most)
{
    int64_t value = 0;
    if (parse_whole_number(xml_text(file, element, key), most, &value))
        return value;
    reject(file, element, key,
           cbr_format(&file->tree, "which is not a whole number from 0 to %" PRId64, most));
    return 0;
}

int32_t xml_count(xml_file *file, const xml_element *element, const char *key)
{
    return (int32_t)xml_integer(file, element, key, INT32_MAX);
}

bool xml_flag(xml_file *file, const xml_element *element, const char *key, bool if_absent)
{
    return xml_find(element, key) ? xml_integer(file, element, key, 1) : if_absent;
}

int32_t xml_index(xml_file *file, const xml_element *element, const char *key, int32_t count,
                  const char *plural)
{
    int64_t value = 0;
    if (parse_whole_number(xml_text(file, element, key), (int64_t)count - 1, &value))
        return (int32_t)value;
    reject(file, element, key,
           cbr_format(&file->tree, "but there are %d %s, numbered from 0", count, plural));
    return 0;
}

xml_key xml_numbered(const char *stem, int number)
{
    xml_key key;
    snprintf(key.text, sizeof key.text, "%s%d", stem, number);
    return key;
}
