/* Builds the tree with Expat, in memory and time that the size of the file bounds. */
#include "tools/formats/openmm/xml.h"

#include "tools/formats/openmm/foreign.h"
#include "tools/formats/openmm/source.h"

#include <expat.h>
#include <sha2.h>
#include <string.h>

enum {
    CHUNK_BYTES = 64 * 1024,
    MAX_ATTRIBUTES = 4096,
    MAX_GAP = 1 << 20, /* bytes from one tag to the next; Expat would hold them all */
    FREE_BYTES = 128 << 20,
    MAX_EXPANSION = 300 /* of the rest, as text and tree; xz shrinks a box of water 100-fold */
};

typedef struct builder {
    xml_file *file;
    XML_Parser parser;
    uint64_t cost; /* the bytes of the text, and of the elements made from it */
    size_t gap;
} builder;

static uint32_t current_line(const builder *self)
{
    XML_Size line = XML_GetCurrentLineNumber(self->parser);
    return line < UINT32_MAX ? (uint32_t)line : UINT32_MAX;
}

static void stop(builder *self, const char *cause)
{
    xml_fail(self->file, current_line(self), "%s", cause);
    XML_StopParser(self->parser, XML_FALSE);
}

static void on_start(void *user, const char *name, const char **attributes)
{
    builder *self = user;
    self->gap = 0;
    if (XML_GetSpecifiedAttributeCount(self->parser) > 2 * MAX_ATTRIBUTES)
        stop(self, "this element has more attributes than any of OpenMM's");
    self->cost += sizeof(xml_element);
    xml_open(self->file, current_line(self), name, attributes);
    if (!xml_ok(self->file))
        XML_StopParser(self->parser, XML_FALSE);
}

static void on_end(void *user, const char *name)
{
    builder *self = user;
    (void)name;
    xml_close(self->file);
}

/* A tag that has lost its '<' becomes text, and its atom or bond would vanish unnoticed. */
static void on_text(void *user, const char *text, int length)
{
    for (int i = 0; i < length; i++)
        if (!strchr(" \t\r\n", text[i])) {
            stop(user, "there is text outside the tags");
            return;
        }
}

/* Without a document type there are no entities, to expand or to fetch. */
static void on_doctype(void *user, const char *name, const char *system, const char *public,
                       int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    stop(user, "a DOCTYPE is not allowed; OpenMM writes none");
}

static void explain_if_foreign(xml_file *file, const char *start, size_t size)
{
    const char *advice = file->root ? NULL : foreign_advice(&file->tree, file->path, start, size);
    if (advice)
        xml_fail(file, 0, "%s", advice);
}

static void explain_syntax(builder *self, bool at_end)
{
    uint32_t line = current_line(self);
    const char *cause = XML_ErrorString(XML_GetErrorCode(self->parser));
    const xml_element *open = self->file->depth ? self->file->open[self->file->depth - 1] : NULL;
    if (XML_GetErrorCode(self->parser) == XML_ERROR_NO_MEMORY)
        xml_fail(self->file, 0, "not enough memory to read it");
    else if (!self->file->root)
        xml_fail(self->file, line, "it is not XML: %s", cause);
    else if (open && at_end)
        xml_fail(self->file, line, "it is cut short, inside <%.40s>", open->name);
    else
        xml_fail(self->file, line, "damaged XML: %s", cause);
}

static void check_limits(builder *self, const source *input)
{
    if (self->gap > MAX_GAP)
        xml_fail(self->file, current_line(self), "a megabyte goes by without a new element");
    if (self->cost > FREE_BYTES + MAX_EXPANSION * source_bytes_taken(input))
        xml_fail(self->file, current_line(self),
                 "it expands more than %d-fold; if that is right, decompress it first",
                 MAX_EXPANSION);
}

/* Damage to compressed data shows as nonsense in the text before it shows in the checksum. */
static const char *damage_ahead(source *input, char *chunk)
{
    size_t count = 1;
    const char *fault = NULL;
    for (size_t seen = 0; count && !fault && seen < FREE_BYTES / 8; seen += count)
        fault = source_read(input, chunk, CHUNK_BYTES, &count);
    return fault;
}

static void parse_all(builder *self, source *input, SHA2_CTX *hash)
{
    char chunk[CHUNK_BYTES];
    for (size_t count = 1; count && xml_ok(self->file);) {
        const char *fault = source_read(input, chunk, sizeof chunk, &count);
        SHA256Update(hash, (const uint8_t *)chunk, count);
        self->cost += count;
        self->gap += count;
        bool at_end = !count && !fault;
        bool parsed = XML_Parse(self->parser, chunk, (int)count, at_end) == XML_STATUS_OK;
        if (!parsed)
            explain_if_foreign(self->file, chunk, count);
        if (!parsed && !fault && xml_ok(self->file))
            fault = damage_ahead(input, chunk);
        if (fault)
            xml_fail(self->file, current_line(self), "%s", fault);
        if (!parsed)
            explain_syntax(self, at_end);
        check_limits(self, input);
    }
}

/* SHA256End() does this too, but is under another licence, whose notice no header carries. */
static void finish_hash(SHA2_CTX *sum, char text[OPENMM_HASH_SIZE])
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256Final(digest, sum);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(text + 2 * i, 3, "%02x", digest[i]);
}

bool xml_parse(xml_file *file, char hash[OPENMM_HASH_SIZE])
{
    source *input = NULL;
    const char *fault = source_open(file->path, &input);
    builder self = {.file = file, .parser = XML_ParserCreate(NULL)};
    if (fault || !self.parser) {
        xml_fail(file, 0, "%s", fault ? fault : "out of memory");
    } else {
        XML_SetUserData(self.parser, &self);
        XML_SetElementHandler(self.parser, on_start, on_end);
        XML_SetCharacterDataHandler(self.parser, on_text);
        XML_SetStartDoctypeDeclHandler(self.parser, on_doctype);
        SHA2_CTX sum;
        SHA256Init(&sum);
        parse_all(&self, input, &sum);
        finish_hash(&sum, hash);
    }
    XML_ParserFree(self.parser);
    source_close(input);
    return xml_ok(file);
}
