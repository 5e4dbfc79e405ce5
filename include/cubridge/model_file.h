/* Reads DeePMD-kit's .pb, .dp and .yaml models. This is libcubridge_model, a library of its own,
 * since it needs protobuf-c, HDF5 and libyaml. docs/model-files.md says what is read and what is
 * refused.
 *
 * Ownership: everything that a file gives is valid until it is closed.
 * Thread safety: safe. A file that is open is only read.
 * Errors: the status is CUBRIDGE_IO_ERROR, CUBRIDGE_DAMAGED_FILE, CUBRIDGE_UNSUPPORTED or
 * CUBRIDGE_OUT_OF_MEMORY, and cubridge_model_file_error() names the cause and the fix. NULL for
 * `path` or `file` gives CUBRIDGE_INVALID_ARGUMENT. */
#ifndef CUBRIDGE_MODEL_FILE_H
#define CUBRIDGE_MODEL_FILE_H

#include <cubridge/assemble.h>
#include <cubridge/infer_model.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cubridge_model_file cubridge_model_file;

/* Close `*file` even after a failure. It is NULL only if memory is short. */
cubridge_status cubridge_model_file_open(const char *path, cubridge_model_file **file);

/* Accepts NULL. As with free(), the pointer means nothing afterwards. */
void cubridge_model_file_close(cubridge_model_file *file);

/* Lines that are safe to print on a terminal, or NULL if the file was read. Accepts NULL. */
const char *cubridge_model_file_error(const cubridge_model_file *file);

/* Likewise lines to print, if the file was read but may not give the results that its user expects.
 * Otherwise NULL. Accepts NULL. */
const char *cubridge_model_file_warning(const cubridge_model_file *file);

/* The rest give NULL or 0 for a file that is NULL or could not be read. */

const cubridge_dp_model *cubridge_model_file_model(const cubridge_model_file *file);

/* NULL if there is no such type, or if the file has no names. */
const char *cubridge_model_file_type_name(const cubridge_model_file *file, int32_t type);

/* That of the model's weights: f64 if any are. */
cubridge_precision cubridge_model_file_precision(const cubridge_model_file *file);

#ifdef __cplusplus
}
#endif
#endif
