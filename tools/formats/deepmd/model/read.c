/* Tells the formats apart, and takes a file's bytes to a model. */
#include "tools/formats/deepmd/model/reader.h"

#include "loader/base/text.h"

#include <string.h>

enum { MAX_NUMBERS = 1 << 28, NUMBERS_PER_BYTE = 16, FREE_NUMBERS = 1 << 20 };

static bool begins_with(const char *bytes, size_t size, const char *magic)
{
    return size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

/* PyTorch's files are zip archives. */
static bool needs_conversion(const char *name, const char *bytes, size_t size)
{
    static const char *const endings[] = {".pbtxt", ".pth", ".pt", ".pt2", ".pte"};
    for (size_t i = 0; i < CBR_COUNT(endings); i++)
        if (cbr_ends_with(name, endings[i]))
            return true;
    return begins_with(bytes, size, "PK\3\4");
}

static bool advise_conversion(model_reader *reader, const char *name)
{
    const char *word = cbr_shell_word(&reader->arena, cbr_printable(&reader->arena, name, false));
    if (cbr_ends_with(name, ".pt"))
        return model_refused(reader,
                             "it is a training checkpoint\n"
                             "  fix  dp --pt freeze -c %s -o model.pth\n"
                             "       dp convert-backend model.pth model.dp",
                             word);
    if (cbr_ends_with(name, ".pbtxt"))
        return model_refused(
            reader,
            "it is a TensorFlow graph as text\n  fix  dp convert-from pbtxt -i %s -o model.pb",
            word);
    return model_refused(reader,
                         "it is in PyTorch's format, and only .pb, .dp and .yaml are "
                         "read\n  fix  dp convert-backend %s model.dp",
                         word);
}

/* A graph has no signature, but it begins with a node, whose tag is a newline. No text has a NUL.
 */
static bool is_frozen(const char *name, const char *bytes, size_t size)
{
    return cbr_ends_with(name, ".pb") || (*bytes == '\n' && memchr(bytes, '\0', size));
}

static bool read_any(model_reader *reader, const char *name, const char *bytes, size_t size)
{
    if (size == 0)
        return model_damaged(reader, "it is empty");
    if (begins_with(bytes, size, "\x89HDF\r\n\x1a\n"))
        return model_parse_dp(reader, bytes, size) && model_from_tree(reader);
    if (begins_with(bytes, size, "version https://git-lfs"))
        return model_refused(reader, "it is a pointer of Git LFS\n  fix  git lfs pull");
    if (begins_with(bytes, size, "\x1f\x8b"))
        return model_refused(reader, "it is packed with gzip\n  fix  unpack it with gunzip");
    if (needs_conversion(name, bytes, size))
        return advise_conversion(reader, name);
    if (is_frozen(name, bytes, size))
        return model_from_frozen(reader, bytes, size);
    if (cbr_ends_with(name, ".dp"))
        return model_damaged(reader, "it does not begin as an HDF5 file does");
    return model_parse_yaml(reader, bytes, size) && model_from_tree(reader);
}

bool model_read(model_reader *reader, const char *name, const char *bytes, size_t size)
{
    bool large = size > (MAX_NUMBERS - FREE_NUMBERS) / NUMBERS_PER_BYTE;
    reader->allowance = large ? MAX_NUMBERS : FREE_NUMBERS + NUMBERS_PER_BYTE * size;
    reader->model.size = sizeof reader->model;
    bool done = read_any(reader, name, bytes, size);
    json_decref(reader->tree);
    json_decref(reader->dataset_places);
    reader->tree = reader->dataset_places = NULL;
    return done && (!reader->arena.failed || model_no_memory(reader));
}
