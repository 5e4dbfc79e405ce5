/* The public interface. */
#include "tools/formats/deepmd/model/reader.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = 1 << 30 };

struct cubridge_model_file {
    model_reader reader;
};

static void explain_unreadable(model_reader *reader, const char *path, int error)
{
    struct stat facts;
    if (error == EFBIG)
        model_record(reader, CUBRIDGE_UNSUPPORTED, "it is over the limit of 1 GiB");
    else if (error == ENOMEM)
        (void)model_no_memory(reader);
    else if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        model_record(reader, CUBRIDGE_IO_ERROR, "it is %s\n  fix  name a .dp or .yaml file",
                     S_ISDIR(facts.st_mode) ? "a folder" : "not a regular file");
    else
        model_record(reader, CUBRIDGE_IO_ERROR, "%s", cbr_error_text(&reader->arena, error));
}

static void finish_error(model_reader *reader, const char *path)
{
    cbr_arena *arena = &reader->arena;
    const char *fix = reader->status == CUBRIDGE_DAMAGED_FILE
                          ? "\n  fix  copy the file again, or write it with dp convert-backend"
                          : "";
    reader->error =
        cbr_format(arena, "cannot read the model %s: %s%s", cbr_printable(arena, path, false),
                   cbr_printable(arena, reader->error, true), fix);
    if (!*reader->error)
        reader->error = cubridge_model_file_error(NULL);
}

cubridge_status cubridge_model_file_open(const char *path, cubridge_model_file **file)
{
    *file = calloc(1, sizeof **file);
    if (!*file)
        return CUBRIDGE_OUT_OF_MEMORY;
    model_reader *reader = &(*file)->reader;
    cbr_arena contents = {0};
    size_t size = 0;
    path = path ? path : "";
    const char *bytes = cbr_read_file(&contents, path, MAX_FILE_BYTES, &size);
    if (bytes)
        model_read(reader, path, bytes, size);
    else
        explain_unreadable(reader, path, errno);
    cbr_arena_free(&contents);
    if (reader->status != CUBRIDGE_OK)
        finish_error(reader, path);
    return reader->status;
}

void cubridge_model_file_close(cubridge_model_file *file)
{
    if (file)
        cbr_arena_free(&file->reader.arena);
    free(file);
}

const char *cubridge_model_file_error(const cubridge_model_file *file)
{
    return file ? file->reader.error : "not enough memory to read the model";
}

const cubridge_dp_model *cubridge_model_file_model(const cubridge_model_file *file)
{
    return &file->reader.model;
}

const char *cubridge_model_file_type_name(const cubridge_model_file *file, int32_t type)
{
    const model_reader *reader = &file->reader;
    bool known = reader->type_names && type >= 0 && type < reader->model.type_count;
    return known ? reader->type_names[type] : NULL;
}

cubridge_precision cubridge_model_file_precision(const cubridge_model_file *file)
{
    return file->reader.has_double_weights ? CUBRIDGE_F64 : CUBRIDGE_F32;
}
