#include "tests/tools/cumd/sample.h"

#include "tools/workloads/random.h"

#include <sys/stat.h>

size_t count_of(array values)
{
    size_t count = 1;
    for (int axis = 0; axis < values.rank; axis++)
        count *= values.shape[axis];
    return count;
}

array zeros(int rank, const size_t *shape)
{
    array made = {rank};
    memcpy(made.shape, shape, (size_t)rank * sizeof *shape);
    made.values = cbr_alloc(&arena, count_of(made), sizeof(double));
    return made;
}

static array random_integers(uint64_t seed, int least, int most, int rank, const size_t *shape)
{
    array made = zeros(rank, shape);
    for (size_t i = 0; i < count_of(made); i++)
        made.values[i] = least + (int)(random_bits(&seed) % (uint64_t)(most - least + 1));
    return made;
}

sample make_sample(size_t frames, size_t width)
{
    const size_t shape[] = {frames, NLOC, NNEI, width, 3};
    sample made = {
        random_integers(1, -9, 9, 4, shape),
        random_integers(2, -9, 9, 5, shape),
        random_integers(3, -9, 9, 4, (size_t[]){frames, NLOC, NNEI, 3}),
        random_integers(4, -1, LISTED_ATOMS - 1, 3, shape),
    };
    memcpy(made.nlist.values, (double[]){LISTED_ATOMS - 1, -1, 0, 1, 1}, 5 * sizeof(double));
    return made;
}

static void encode(double value, const char *type, unsigned char *bytes)
{
    size_t size = (size_t)(type[2] - '0');
    uint64_t bits = 0;
    if (type[1] != 'f') {
        bits = (uint64_t)(int64_t)value;
    } else if (size == sizeof(double)) {
        memcpy(&bits, &value, size);
    } else {
        uint32_t narrow = 0;
        memcpy(&narrow, &(float){(float)value}, sizeof narrow);
        bits = narrow;
    }
    for (size_t i = 0; i < size; i++)
        bytes[type[0] == '>' ? size - 1 - i : i] = (unsigned char)(bits >> 8 * i);
}

static size_t fortran_position(array values, size_t index)
{
    size_t position = 0;
    for (int axis = values.rank - 1; axis >= 0; index /= values.shape[axis--])
        position = position * values.shape[axis] + index % values.shape[axis];
    return position;
}

static const char *header_of(array values, const char *type, bool fortran_order)
{
    const char *shape = "";
    for (int axis = 0; axis < values.rank; axis++)
        shape = cbr_format(&arena, "%s%s%zu", shape, axis ? ", " : "", values.shape[axis]);
    return cbr_format(&arena, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s%s), }", type,
                      fortran_order ? "True" : "False", shape, values.rank == 1 ? "," : "");
}

void save_with_header(const char *path, const char *header, int version, const void *data,
                      size_t size)
{
    size_t length = strlen(header), start = version == 1 ? 10 : 12;
    unsigned char *file = cbr_alloc(&arena, start + length + size + 1, 1);
    memcpy(file, "\x93NUMPY", sizeof "\x93NUMPY");
    file[6] = (unsigned char)version;
    encode((double)length, version == 1 ? "<u2" : "<u4", file + 8);
    memcpy(file + start, header, length + 1);
    memcpy(file + start + length, data, size);
    write_file(path, file, start + length + size);
}

void save_array(const char *path, array values, const char *type, encoding how)
{
    size_t size = (size_t)(type[2] - '0'), count = count_of(values);
    unsigned char *data = cbr_alloc(&arena, count + 1, size);
    for (size_t i = 0; i < count; i++)
        encode(values.values[i], type,
               data + size * (how.fortran_order ? fortran_position(values, i) : i));
    save_with_header(path, header_of(values, type, how.fortran_order),
                     how.version ? how.version : 1, data, count * size);
}

void save_sample_as(sample inputs, const char *real, const char *index, encoding how)
{
    mkdir("case", 0700);
    save_array("case/net_deriv.npy", inputs.net_deriv, real, how);
    save_array("case/in_deriv.npy", inputs.in_deriv, real, how);
    save_array("case/rij.npy", inputs.rij, real, how);
    save_array("case/nlist.npy", inputs.nlist, index, how);
}

void save_sample(sample inputs)
{
    save_sample_as(inputs, "<f4", "<i4", (encoding){0});
}

static void assert_file_holds(const char *path, array expected, size_t real_size)
{
    size_t size = 0, count = count_of(expected);
    const char *file = read_file(path, &size);
    assert_memory_equal(file, "\x93NUMPY\1\0", 8);
    size_t start = 10 + (unsigned char)file[8] + 256U * (unsigned char)file[9];
    assert_int_equal(start % 64, 0);
    assert_int_equal(file[start - 1], '\n');
    assert_contains(file + 10, header_of(expected, real_size == 4 ? "<f4" : "<f8", false));
    assert_int_equal(size, start + count * real_size);
    for (size_t i = 0; i < count; i++) {
        union {
            float narrow;
            double wide;
        } stored;
        memcpy(&stored, file + start + i * real_size, real_size);
        double value = real_size == 4 ? stored.narrow : stored.wide;
        if (value != expected.values[i])
            fail_msg("%s: element %zu is %g, not %g", path, i, value, expected.values[i]);
    }
}

static double pair_force(sample inputs, size_t slot, size_t axis)
{
    size_t width = count_of(inputs.net_deriv) / count_of(inputs.nlist);
    double sum = 0;
    for (size_t c = slot * width; c < (slot + 1) * width; c++)
        sum += inputs.net_deriv.values[c] * inputs.in_deriv.values[3 * c + axis];
    return sum;
}

void assert_results(sample inputs, size_t nall, size_t real_size, bool skip_empty)
{
    size_t frames = count_of(inputs.nlist) / NLOC / NNEI;
    array force = zeros(3, (size_t[]){frames, nall, 3});
    array atom_virial = zeros(3, (size_t[]){frames, nall, 9});
    array virial = zeros(2, (size_t[]){frames, 9});
    for (size_t slot = 0; slot < count_of(inputs.nlist); slot++) {
        bool empty = inputs.nlist.values[slot] < 0;
        size_t frame = slot / NNEI / NLOC, centre = frame * nall + slot / NNEI % NLOC;
        for (size_t a = 0; a < 3 && !(empty && skip_empty); a++)
            force.values[3 * centre + a] -= pair_force(inputs, slot, a);
        if (empty)
            continue;
        size_t neighbour = frame * nall + (size_t)inputs.nlist.values[slot];
        for (size_t a = 0; a < 3; a++)
            force.values[3 * neighbour + a] += pair_force(inputs, slot, a);
        for (size_t ab = 0; ab < 9; ab++) {
            double term = pair_force(inputs, slot, ab / 3) * inputs.rij.values[3 * slot + ab % 3];
            atom_virial.values[9 * neighbour + ab] += term;
            virial.values[9 * frame + ab] += term;
        }
    }
    assert_file_holds("out/force.npy", force, real_size);
    assert_file_holds("out/atom_virial.npy", atom_virial, real_size);
    assert_file_holds("out/virial.npy", virial, real_size);
}
