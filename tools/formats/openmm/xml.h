/* An XML file as a tree of elements, and their attributes as numbers. OpenMM writes no text.
 *
 * A file keeps its first fault. Look-ups that fail give zeros, "" and empty elements, so a reader
 * can carry on, and need only ask xml_ok() before it uses a value as an index. */
#ifndef CUMD_XML_H
#define CUMD_XML_H

#include "tools/formats/openmm/openmm.h"

typedef struct xml_element {
    struct xml_element *first_child, *next;
    int32_t child_count;
    uint32_t line;
    const char *name; /* followed by each attribute's name and value, and then by "" */
} xml_element;

enum { XML_MAX_DEPTH = 16 }; /* OpenMM's files go to 7 */

typedef struct xml_file {
    const char *path;   /* NULL for a tree that was never text, whose faults then name no place */
    cbr_arena *results; /* holds the fault, and whatever outlives the tree */
    cbr_arena tree;
    const xml_element *root;
    const char *fault;

    /* The elements that have been opened, and not yet closed. */
    int depth;
    xml_element *open[XML_MAX_DEPTH], *last_child[XML_MAX_DEPTH];
} xml_file;

/* These build the tree. Lines count from 1, and `attributes` has names and values, and then NULL.
 */
void xml_open(xml_file *file, uint32_t line, const char *name, const char *const *attributes);
void xml_close(xml_file *file);

/* Needs `path` and `results`. Free `tree` even if it fails. */
bool xml_parse(xml_file *file, char hash[OPENMM_HASH_SIZE]);

/* Line 0 blames the whole file. */
void xml_fail(xml_file *file, uint32_t line, const char *format, ...) CBR_PRINTF(3, 4);

/* Returns " on line 7", say, or "" if there is no text. */
const char *xml_place(xml_file *file, const xml_element *element);

static inline bool xml_ok(const xml_file *file)
{
    return !file->fault;
}

/* Both return zeroed memory, and only the first's outlives the tree. NULL is a fault. */
void *xml_result(xml_file *file, size_t count, size_t size);
void *xml_scratch(xml_file *file, size_t count, size_t size);

/* An absent child is an empty element on line 0. To xml_child() and xml_list() it is a fault. */
const xml_element *xml_optional(xml_file *file, const xml_element *parent, const char *name);
const xml_element *xml_child(xml_file *file, const xml_element *parent, const char *name);

/* Returns a child whose own children must all be named `item`. */
const xml_element *xml_list(xml_file *file, const xml_element *parent, const char *name,
                            const char *item);

/* The loop ends early at a fault. */
// NOLINTBEGIN(bugprone-macro-parentheses): `child` is being declared
#define XML_FOR_EACH(child, file, parent)                                           \
    for (const xml_element *child = (parent)->first_child; (child) && xml_ok(file); \
         (child) = (child)->next)
// NOLINTEND(bugprone-macro-parentheses)

/* Returns the attribute after `key`, or the first if that is NULL. After the last comes NULL. */
const char *xml_next_key(const xml_element *element, const char *key);

/* Returns NULL if the attribute is absent. */
const char *xml_find(const xml_element *element, const char *key);

const char *xml_text(xml_file *file, const xml_element *element, const char *key);
double xml_number(xml_file *file, const xml_element *element, const char *key); /* is finite */
double xml_at_least(xml_file *file, const xml_element *element, const char *key, double least);
int64_t xml_integer(xml_file *file, const xml_element *element, const char *key, int64_t most);
int32_t xml_count(xml_file *file, const xml_element *element, const char *key);
bool xml_flag(xml_file *file, const xml_element *element, const char *key, bool if_absent);

/* Reads the index of one of `count` things, which `plural` names. */
int32_t xml_index(xml_file *file, const xml_element *element, const char *key, int32_t count,
                  const char *plural);

/* A key such as "p1", by value so that it can be made within a call. */
typedef struct xml_key {
    char text[24];
} xml_key;
xml_key xml_numbered(const char *stem, int number);

#endif
