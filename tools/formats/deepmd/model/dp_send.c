/* All the calls of libhdf5. The process ends straight after them, and that closes what is open. */
#include "tools/formats/deepmd/model/dp_records.h"

#include <errno.h>
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct sender {
    int output;
    size_t numbers_left;
} sender;

static bool send_bytes(const sender *to, const void *bytes, size_t size)
{
    for (size_t sent = 0; sent < size;) {
        ssize_t count = write(to->output, (const char *)bytes + sent, size - sent);
        if (count < 0 && errno != EINTR)
            return false;
        sent += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool send_record(const sender *to, dp_record_kind kind, const char *text, model_array array)
{
    dp_record record = {kind, strlen(text), array};
    return send_bytes(to, &record, sizeof record) && send_bytes(to, text, record.text_length) &&
           send_bytes(to, array.values, array.count * sizeof(double));
}

static bool fail(const sender *to, dp_record_kind kind, const char *name, const char *problem)
{
    char cause[256];
    snprintf(cause, sizeof cause, "%.80s %s", name, problem);
    send_record(to, kind, cause, (model_array){0});
    return false;
}

static char *read_text(hid_t attribute)
{
    hid_t type = H5Aget_type(attribute);
    if (H5Tget_class(type) != H5T_STRING ||
        H5Sget_simple_extent_npoints(H5Aget_space(attribute)) != 1)
        return NULL;
    char *text = NULL;
    if (H5Tis_variable_str(type) > 0)
        return H5Aread(attribute, type, &text) < 0 ? NULL : text;
    text = calloc(H5Tget_size(type) + 1, 1);
    if (text && H5Aread(attribute, type, text) >= 0)
        return text;
    free(text);
    return NULL;
}

static bool send_tree(const sender *to, hid_t file)
{
    if (H5Aexists(file, "json") == 0)
        return fail(to, DP_DAMAGED, "it", "is HDF5, but has no attribute `json` as a model does");
    char *text = read_text(H5Aopen(file, "json", H5P_DEFAULT));
    if (!text)
        return fail(to, DP_DAMAGED, "its attribute `json`", "cannot be read");
    bool sent = send_record(to, DP_TREE, text, (model_array){0});
    free(text);
    return sent;
}

static bool read_shape(sender *to, hid_t dataset, model_array *array)
{
    hsize_t extent[H5S_MAX_RANK];
    hid_t space = H5Dget_space(dataset);
    array->rank = H5Sget_simple_extent_dims(space, extent, NULL);
    if (array->rank < 0 || array->rank > MODEL_MAX_RANK)
        return false;
    array->count = H5Sget_simple_extent_type(space) != H5S_NULL;
    for (int axis = 0; axis < array->rank; axis++) {
        array->extent[axis] = extent[axis];
        if (__builtin_mul_overflow(array->count, extent[axis], &array->count))
            return false;
    }
    return !__builtin_sub_overflow(to->numbers_left, array->count, &to->numbers_left);
}

static bool send_dataset(sender *to, const char *name, hid_t dataset)
{
    hid_t layout = H5Dget_create_plist(dataset), type = H5Dget_type(dataset);
    if (H5Pget_external_count(layout) > 0 || H5Pget_layout(layout) == H5D_VIRTUAL)
        return fail(to, DP_REFUSED, name, "has external storage, and no other file is read");
    if (H5Tget_class(type) != H5T_FLOAT && H5Tget_class(type) != H5T_INTEGER)
        return true; /* an error only if the model needs it */
    model_array array = {.is_double = H5Tget_size(type) > sizeof(float)};
    if (!read_shape(to, dataset, &array))
        return fail(to, DP_DAMAGED, name, "has a shape that is too large for the file");
    if (array.count && H5Dget_storage_size(dataset) == 0)
        return fail(to, DP_DAMAGED, name, "was never written");

    double *values = calloc(array.count + 1, sizeof *values);
    array.values = values;
    bool sent =
        values && H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0
            ? send_record(to, DP_DATASET, name, array)
            : fail(to, DP_DAMAGED, name, "cannot be read");
    free(values);
    return sent;
}

static bool send_member(sender *to, hid_t group, const char *name, const H5L_info_t *link)
{
    if (link->type != H5L_TYPE_HARD)
        return fail(to, DP_REFUSED, name, "is a soft or external link, and those are not followed");
    hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    if (object < 0)
        return fail(to, DP_DAMAGED, name, "cannot be opened");
    bool sent = H5Iget_type(object) != H5I_DATASET || send_dataset(to, name, object);
    H5Oclose(object);
    return sent;
}

static herr_t visit(hid_t group, const char *name, const H5L_info_t *link, void *to)
{
    return send_member(to, group, name, link) ? 0 : 1;
}

/* The file is in memory, so there are no locks, and a slow disk is not taken for a hang. */
static hid_t open_image(const char *bytes, size_t size)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    if (H5Pset_fapl_core(access, size, false) < 0 ||
        H5Pset_file_image(access, (void *)bytes, size) < 0)
        return -1;
    return H5Fopen("/dev/null/image", H5F_ACC_RDONLY, access); /* no file may have the name */
}

void dp_send_records(int output, const char *bytes, size_t size, size_t max_numbers)
{
    sender to = {output, max_numbers};
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5PLset_loading_state(0); /* a file must not choose code to load */
    hid_t file = open_image(bytes, size);
    if (file < 0) {
        fail(&to, DP_DAMAGED, "its HDF5", "is cut short or damaged");
    } else if (send_tree(&to, file)) {
        herr_t stopped = H5Literate(file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, visit, &to);
        if (stopped < 0)
            fail(&to, DP_DAMAGED, "its list of datasets", "cannot be read");
        else if (!stopped)
            send_record(&to, DP_END, "", (model_array){0});
    }
}
