/* All the calls of libhdf5. The process ends straight after them, and that closes what is open. */
#include "tools/formats/deepmd/model/dp_records.h"

#include <errno.h>
#include <hdf5.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct sender {
    int output; /* or -1 to send nothing */
    size_t numbers_left;

    /* DP_END, or the failure and its cause. */
    dp_record_kind verdict;
    char cause[256];
} sender;

/* How often a failure was put down to memory. Only the child counts, and its crash handler reads.
 */
static volatile sig_atomic_t shortages;

bool dp_lacked_memory(void)
{
    return shortages || errno == ENOMEM;
}

static bool send_bytes(int output, const void *bytes, size_t size)
{
    for (size_t sent = 0; output >= 0 && sent < size;) {
        ssize_t count = write(output, (const char *)bytes + sent, size - sent);
        if (count < 0 && errno != EINTR)
            return false;
        sent += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool send_record(int output, dp_record_kind kind, const char *text, model_array array)
{
    dp_record record = {kind, strlen(text), array};
    return send_bytes(output, &record, sizeof record) &&
           send_bytes(output, text, record.text_length) &&
           send_bytes(output, array.values, array.count * sizeof(double));
}

void dp_send_verdict(int output, dp_record_kind kind, const char *cause)
{
    send_record(output, kind, cause, (model_array){0});
}

static bool fail(sender *to, dp_record_kind kind, const char *name, const char *problem)
{
    shortages += errno == ENOMEM;
    to->verdict = kind;
    snprintf(to->cause, sizeof to->cause, "%.80s %s", name, problem);
    return false;
}

static herr_t note_cause(unsigned depth, const H5E_error2_t *error, void *unused)
{
    (void)depth;
    (void)unused;
    shortages += error->min_num == H5E_NOSPACE || error->min_num == H5E_CANTALLOC;
    return 0;
}

/* libhdf5 calls this whenever one of its functions fails, and before the next forgets why. */
static herr_t note_error(hid_t stack, void *unused)
{
    shortages += errno == ENOMEM;
    return H5Ewalk2(stack, H5E_WALK_UPWARD, note_cause, unused);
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

static bool send_tree(sender *to, hid_t file)
{
    if (H5Aexists(file, "json") == 0)
        return fail(to, DP_DAMAGED, "it", "is HDF5, but has no attribute `json` as a model does");
    char *text = read_text(H5Aopen(file, "json", H5P_DEFAULT));
    if (!text)
        return fail(to, DP_DAMAGED, "its attribute `json`", "cannot be read");
    bool sent = send_record(to->output, DP_TREE, text, (model_array){0});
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
            ? send_record(to->output, DP_DATASET, name, array)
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

static void read_image(sender *to, const char *bytes, size_t size)
{
    errno = 0;
    /* These depend on nothing but memory. A file must not choose code to load. */
    if (H5Eset_auto2(H5E_DEFAULT, note_error, NULL) < 0 || H5PLset_loading_state(0) < 0) {
        to->verdict = DP_NO_MEMORY;
        return;
    }
    hid_t file = open_image(bytes, size);
    if (file < 0)
        fail(to, DP_DAMAGED, "its HDF5", "is cut short or damaged");
    else if (send_tree(to, file) &&
             H5Literate(file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, visit, to) < 0)
        fail(to, DP_DAMAGED, "its list of datasets", "cannot be read");
}

/* Damage can make libhdf5 ask for any amount, and the child's own limit then refuses it. That is so
 * if what a sound file needs is there to be had, and yet a second reading lacks memory too. */
static bool asks_for_too_much(const char *bytes, size_t size, size_t max_numbers)
{
    void *volatile room = malloc(dp_memory_budget(size) / 2);
    if (!room)
        return false;
    free(room);
    sender again = {-1, max_numbers, .verdict = DP_END};
    sig_atomic_t before = shortages;
    read_image(&again, bytes, size);
    return shortages > before && again.verdict != DP_END;
}

void dp_send_records(int output, const char *bytes, size_t size, size_t max_numbers)
{
    sender to = {output, max_numbers, .verdict = DP_END};
    read_image(&to, bytes, size);
    if (shortages && !asks_for_too_much(bytes, size, max_numbers))
        to.verdict = DP_NO_MEMORY;
    dp_send_verdict(output, to.verdict, to.cause);
}
