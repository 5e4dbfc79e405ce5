/* Builds a tree from libyaml's events. libyaml's own documents would take hundreds of bytes for
 * each weight. The JSON of a .dp file is read as YAML too, since Jansson's parser drops a byte when
 * an allocation fails, and then blames the text or overruns its buffer. */
#include "tools/formats/deepmd/model/reader.h"

#include "loader/base/c_locale.h"
#include "loader/base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { MAX_DEPTH = 64 };

typedef struct level {
    json_t *container;
    json_t *key;    /* of a mapping's next value, once it has been read */
    json_t *anchor; /* the container's name, or NULL */
    int height;     /* of its tallest member */
} level;

typedef struct builder {
    model_reader *reader;
    json_t *anchors; /* from a name to [value, height] */
    bool is_json;
    yaml_mark_t place;
    int depth;
    level levels[MAX_DEPTH];
} builder;

static bool fail_here(builder *b, const char *problem)
{
    if (b->is_json)
        return model_damaged(b->reader, "its attribute `json`, at character %zu: %s",
                             b->place.index, problem);
    return model_damaged(b->reader, "line %zu of its YAML: %s", b->place.line + 1, problem);
}

static json_t *scalar_value(const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    if (event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return json_string_nocheck(text);
    if (!*text || cbr_equal(text, "~") || cbr_equal_in_any_case(text, "null"))
        return json_null();
    if (cbr_equal_in_any_case(text, "true") || cbr_equal_in_any_case(text, "false"))
        return json_boolean(cbr_equal_in_any_case(text, "true"));
    char *end = NULL;
    double number = strtod_l(text, &end, cbr_c_locale());
    return !*end && isfinite(number) ? json_real(number) : json_string_nocheck(text);
}

static bool add_to_mapping(builder *b, level *parent, json_t *value)
{
    if (!parent->key) {
        parent->key = json_incref(value);
        return true;
    }
    /* Only text is ever looked up, so entries under other keys are dropped. */
    const char *key = json_string_value(parent->key);
    if (key && json_object_get(parent->container, key))
        return fail_here(b, cbr_format(&b->reader->arena, "the key %.40s comes twice", key));
    if (key && json_object_set_nocheck(parent->container, key, value) != 0)
        return model_no_memory(b->reader);
    json_decref(parent->key);
    parent->key = NULL;
    return true;
}

/* Heights are counted through aliases, since freeing a tree recurses through them. */
static bool add(builder *b, json_t *value, int height, const char *anchor)
{
    if (!value || (anchor && json_object_set_new_nocheck(b->anchors, anchor,
                                                         json_pack("[Oi]", value, height))))
        return model_no_memory(b->reader);
    if (height > MAX_DEPTH)
        return fail_here(b, "it is nested too deeply");
    if (b->depth == 0) {
        if (b->reader->tree)
            return fail_here(b, "a second document begins");
        b->reader->tree = json_incref(value);
        return true;
    }
    level *parent = &b->levels[b->depth - 1];
    parent->height = height > parent->height ? height : parent->height;
    if (json_is_object(parent->container))
        return add_to_mapping(b, parent, value);
    return json_array_append(parent->container, value) == 0 || model_no_memory(b->reader);
}

static bool add_scalar(builder *b, const yaml_event_t *event)
{
    json_t *value = scalar_value(event);
    bool added = add(b, value, 0, (const char *)event->data.scalar.anchor);
    json_decref(value);
    return added;
}

/* A container gets its name when it ends, so it cannot hold itself. */
static bool add_alias(builder *b, const yaml_char_t *name)
{
    const json_t *entry = json_object_get(b->anchors, (const char *)name);
    if (!entry)
        return fail_here(b, "an alias has no anchor before it");
    return add(b, json_array_get(entry, 0), (int)json_integer_value(json_array_get(entry, 1)),
               NULL);
}

static bool begin_container(builder *b, bool is_mapping, const yaml_char_t *anchor)
{
    if (b->depth == MAX_DEPTH)
        return fail_here(b, "it is nested too deeply");
    level *opened = &b->levels[b->depth++];
    *opened = (level){.container = is_mapping ? json_object() : json_array(),
                      .anchor = json_string_nocheck((const char *)anchor)};
    return (opened->container && (opened->anchor || !anchor)) || model_no_memory(b->reader);
}

static void free_level(const level *closed)
{
    json_decref(closed->container);
    json_decref(closed->key);
    json_decref(closed->anchor);
}

static bool end_container(builder *b)
{
    const level *closed = &b->levels[--b->depth];
    bool added = add(b, closed->container, closed->height + 1, json_string_value(closed->anchor));
    free_level(closed);
    return added;
}

static bool take_event(builder *b, const yaml_event_t *event)
{
    b->place = event->start_mark;
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return add_scalar(b, event);
    case YAML_ALIAS_EVENT:
        return add_alias(b, event->data.alias.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return begin_container(b, false, event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return begin_container(b, true, event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return end_container(b);
    default:
        return true;
    }
}

static bool explain_syntax(builder *b, const yaml_parser_t *parser)
{
    /* After some failed allocations, libyaml names no error at all. */
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return model_no_memory(b->reader);
    if (parser->error == YAML_READER_ERROR)
        return model_damaged(b->reader, "%s in UTF-8: at byte %zu, %s",
                             b->is_json ? "its attribute `json` is not text"
                                        : "it is neither HDF5 nor YAML",
                             parser->problem_offset, parser->problem);
    b->place = parser->problem_mark;
    return fail_here(b, parser->problem);
}

static bool take_events(builder *b, yaml_parser_t *parser)
{
    for (;;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return explain_syntax(b, parser);
        bool ended = event.type == YAML_STREAM_END_EVENT, taken = take_event(b, &event);
        yaml_event_delete(&event);
        if (ended || !taken)
            return taken;
    }
}

static bool parse(model_reader *reader, const char *bytes, size_t size, bool is_json)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return model_no_memory(reader);
    yaml_parser_set_input_string(&parser, (const unsigned char *)bytes, size);
    builder b = {.reader = reader, .is_json = is_json, .anchors = json_object()};
    bool done = b.anchors ? take_events(&b, &parser) : model_no_memory(reader);
    while (b.depth)
        free_level(&b.levels[--b.depth]);
    json_decref(b.anchors);
    yaml_parser_delete(&parser);
    return done;
}

bool model_parse_yaml(model_reader *reader, const char *bytes, size_t size)
{
    return parse(reader, bytes, size, false);
}

/* Returns the UTF-16 unit that `text` begins by escaping, or 0. */
static unsigned long escaped_unit(const char *text)
{
    char digits[5] = "";
    if (strncmp(text, "\\u", 2) == 0)
        memcpy(digits, text + 2, strnlen(text + 2, 4));
    return strtoul(digits, NULL, 16);
}

/* JSON escapes a character beyond U+FFFF as two surrogates, and YAML in one shorter piece. */
static void respell_surrogates(char *text)
{
    enum { UNIT = sizeof "\\ud83d" - 1, PAIR = 2 * UNIT, HIGH = 0xd800, LOW = 0xdc00, BITS = 10 };
    char *to = text;
    for (const char *from = text; *from;) {
        unsigned long high = escaped_unit(from) - HIGH;
        unsigned long low = high >> BITS ? ~0UL : escaped_unit(from + UNIT) - LOW;
        if (low >> BITS == 0) {
            to += snprintf(to, PAIR, "\\U%08lx", 0x10000 + (high << BITS | low));
            from += PAIR;
            continue;
        }
        if (from[0] == '\\' && from[1])
            *to++ = *from++;
        *to++ = *from++;
    }
    *to = '\0';
}

bool model_parse_json(model_reader *reader, char *text)
{
    respell_surrogates(text);
    return parse(reader, text, strlen(text), true);
}
