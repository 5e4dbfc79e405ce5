/* Builds a tree, an element at a time, in the order of the text. */
#include "tools/formats/openmm/xml.h"

#include <string.h>

static xml_element *new_element(xml_file *file, uint32_t line, const char *name,
                                const char *const *attributes)
{
    size_t size = sizeof(xml_element) + strlen(name) + 2;
    for (const char *const *text = attributes; *text; text++)
        size += strlen(*text) + 1;
    xml_element *element = xml_scratch(file, 1, size);
    if (!element)
        return NULL;
    char *end = (char *)(element + 1);
    *element = (xml_element){.line = line, .name = end};
    end = stpcpy(end, name) + 1;
    for (const char *const *text = attributes; *text; text++)
        end = stpcpy(end, *text) + 1;
    return element;
}

static void adopt(xml_file *file, xml_element *element)
{
    xml_element *parent = file->open[file->depth - 1], **last = &file->last_child[file->depth - 1];
    if (parent->child_count++)
        (*last)->next = element;
    else
        parent->first_child = element;
    *last = element;
}

void xml_open(xml_file *file, uint32_t line, const char *name, const char *const *attributes)
{
    if (file->depth == XML_MAX_DEPTH)
        xml_fail(file, line, "elements are nested more deeply than in any file of OpenMM's");
    if (file->depth && file->open[file->depth - 1]->child_count == INT32_MAX)
        xml_fail(file, line, "this list is too long");
    xml_element *element = xml_ok(file) ? new_element(file, line, name, attributes) : NULL;
    if (!element)
        return;
    if (file->depth)
        adopt(file, element);
    else
        file->root = element;
    file->open[file->depth++] = element;
}

void xml_close(xml_file *file)
{
    if (xml_ok(file))
        file->depth--;
}
