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
    cubridge_dp_model first_layout;
};

static void explain_unreadable(model_reader *reader, const char *path, int error)
{
    struct stat facts;
    if (error == EFBIG)
        model_record(reader, CUBRIDGE_UNSUPPORTED, "it is over the limit of 1 GiB");
    else if (error == ENOMEM)
        (void)model_no_memory(reader);
    else if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        model_record(reader, CUBRIDGE_IO_ERROR, "it is %s\n  fix  name a .pb, .dp or .yaml file",
                     S_ISDIR(facts.st_mode) ? "a folder" : "not a regular file");
    else
        model_record(reader, CUBRIDGE_IO_ERROR, "%s", cbr_error_text(&reader->arena, error));
}

static void finish_error(model_reader *reader, const char *path)
{
    cbr_arena *arena = &reader->arena;
    const char *fix = reader->status == CUBRIDGE_DAMAGED_FILE
                          ? "\n  fix  copy the file again, or have DeePMD-kit write it again"
                          : "";
    reader->error =
        cbr_format(arena, "cannot read the model %s: %s%s", cbr_printable(arena, path, false),
                   cbr_printable(arena, reader->error, true), fix);
    if (arena->failed) {
        reader->status = CUBRIDGE_OUT_OF_MEMORY;
        reader->error = cubridge_model_file_error(NULL);
    }
}

static void finish_warning(model_reader *reader, const char *path)
{
    cbr_arena *arena = &reader->arena;
    reader->warning =
        cbr_format(arena, "the model %s: %s", cbr_printable(arena, path, false), reader->warning);
    if (arena->failed)
        (void)model_no_memory(reader);
}

static void read_path(model_reader *reader, const char *path)
{
    cbr_arena contents = {0};
    size_t size = 0;
    const char *bytes = cbr_read_file(&contents, path, MAX_FILE_BYTES, &size);
    if (bytes)
        model_read(reader, path, bytes, size);
    else
        explain_unreadable(reader, path, errno);
    cbr_arena_free(&contents);
    if (reader->status == CUBRIDGE_OK && reader->warning)
        finish_warning(reader, path);
    if (reader->status != CUBRIDGE_OK)
        finish_error(reader, path);
}

cubridge_status cubridge_model_file_open(const char *path, cubridge_model_file **file)
{
    if (!file)
        return CUBRIDGE_INVALID_ARGUMENT;
    *file = calloc(1, sizeof **file);
    if (!*file)
        return CUBRIDGE_OUT_OF_MEMORY;
    model_reader *reader = &(*file)->reader;
    if (path)
        read_path(reader, path);
    else
        *reader = (model_reader){
            .status = CUBRIDGE_INVALID_ARGUMENT,
            .error =
                "cannot read the model: its path is NULL\n  fix  name a .pb, .dp or .yaml file"};
    (*file)->first_layout = reader->model;
    (*file)->first_layout.size = offsetof(cubridge_dp_model, tables);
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
    return file ? file->reader.error : "cannot read the model: " MODEL_NO_MEMORY;
}

const char *cubridge_model_file_warning(const cubridge_model_file *file)
{
    return cubridge_model_file_model(file) ? file->reader.warning : NULL;
}

/* A reading that failed may have filled in a part of the model. */
const cubridge_dp_model *cubridge_model_file_model(const cubridge_model_file *file)
{
    return file && file->reader.status == CUBRIDGE_OK ? &file->reader.model : NULL;
}

/* A program that was built for release 0.2.0 may copy the struct, and would then have a size that
 * claims more fields than it copied. It binds to this version of the function. */
__asm__(".symver model_in_first_layout, cubridge_model_file_model@CUBRIDGE_MODEL_0.1");
const cubridge_dp_model *model_in_first_layout(const cubridge_model_file *file);
const cubridge_dp_model *model_in_first_layout(const cubridge_model_file *file)
{
    return cubridge_model_file_model(file) ? &file->first_layout : NULL;
}

const char *cubridge_model_file_type_name(const cubridge_model_file *file, int32_t type)
{
    const cubridge_dp_model *model = cubridge_model_file_model(file);
    bool known = model && model->type_names && type >= 0 && type < model->type_count;
    return known ? model->type_names[type] : NULL;
}

cubridge_precision cubridge_model_file_precision(const cubridge_model_file *file)
{
    if (!cubridge_model_file_model(file))
        return 0;
    return file->reader.has_double_weights ? CUBRIDGE_F64 : CUBRIDGE_F32;
}
