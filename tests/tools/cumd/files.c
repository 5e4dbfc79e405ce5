/* The files that cumd accepts, and what it says about the rest. */
#include "tests/tools/cumd/sample.h"

#include <sys/stat.h>
#include <unistd.h>

#define ASSEMBLE(...) CUMD("assemble", "case", "--out", "out", "--provider", "cpu", __VA_ARGS__)

static void assert_understood(sample inputs, size_t real_size)
{
    succeeds(ASSEMBLE(NULL));
    assert_results(inputs, LISTED_ATOMS, real_size, false);
}

static void assert_refused(const char *message)
{
    assert_fails(ASSEMBLE("--precision", "f32"), 1, message);
    assert_false(cbr_exists("out"));
}

TEST(reads_every_encoding)
{
    static const struct {
        const char *real, *index;
        encoding how;
    } forms[] = {
        {"<f8", "<i8", {1}},       {">f4", ">i4", {2}},       {">f8", ">i8", {3}},
        {"<f4", "<i4", {1, true}}, {">f8", "<i2", {2, true}}, {"<f4", "|i1", {1}},
    };
    sample inputs = make_sample(FRAMES, 4);
    for (size_t i = 0; i < CBR_COUNT(forms); i++) {
        save_sample_as(inputs, forms[i].real, forms[i].index, forms[i].how);
        assert_understood(inputs, (size_t)(forms[i].real[2] - '0'));
    }
}

TEST(reads_the_headers_of_other_writers)
{
    sample inputs = make_sample(1, 4);
    save_sample(inputs);
    size_t size = 0, data_size = sizeof(int32_t) * NLOC * NNEI;
    const char *file = read_file("case/nlist.npy", &size);
    save_with_header("case/nlist.npy",
                     "{ \"shape\":(1L,3L,7L,),\n\"fortran_order\" : False,\"descr\":\"=i4\"}  \n",
                     1, file + size - data_size, data_size);
    assert_understood(inputs, 4);
}

TEST(reads_a_frame_with_no_frame_axis)
{
    sample inputs = make_sample(1, 4);
    inputs.nlist = RESHAPED(inputs.nlist, NLOC, NNEI);
    inputs.net_deriv = RESHAPED(inputs.net_deriv, NLOC, (size_t)NNEI * 4);
    inputs.in_deriv = RESHAPED(inputs.in_deriv, NLOC, (size_t)NNEI * 4, 3);
    inputs.rij = RESHAPED(inputs.rij, NLOC, NNEI, 3);
    save_sample(inputs);
    assert_understood(inputs, 4);
}

TEST(reads_radial_arrays_with_no_component_axis)
{
    sample inputs = make_sample(FRAMES, 1);
    inputs.net_deriv = RESHAPED(inputs.net_deriv, FRAMES, NLOC, NNEI);
    inputs.in_deriv = RESHAPED(inputs.in_deriv, FRAMES, NLOC, NNEI, 3);
    save_sample(inputs);
    assert_understood(inputs, 4);
}

TEST(reads_flattened_frames_once_it_knows_the_row_length)
{
    const size_t slots = (size_t)NLOC * NNEI;
    sample inputs = make_sample(FRAMES, 4);
    inputs.net_deriv = RESHAPED(inputs.net_deriv, FRAMES, slots * 4);
    inputs.in_deriv = RESHAPED(inputs.in_deriv, FRAMES, slots * 12);
    inputs.rij = RESHAPED(inputs.rij, FRAMES, slots * 3);
    save_sample(inputs);
    assert_understood(inputs, 4);

    inputs.nlist = RESHAPED(inputs.nlist, FRAMES, slots);
    save_sample(inputs);
    assert_fails(ASSEMBLE(NULL), 1, "with --nnei");
    assert_fails(ASSEMBLE("--nnei", "6"), 1, "is not [nframes][nloc][nnei] with nnei = 6");
    succeeds(ASSEMBLE("--nnei", "7", "--precision", "f64"));
    assert_results(inputs, LISTED_ATOMS, 8, false);
}

TEST(refuses_shapes_that_do_not_agree)
{
    sample inputs = make_sample(FRAMES, 4), transposed = inputs, short_one = inputs, none = inputs;
    transposed.in_deriv = RESHAPED(inputs.in_deriv, FRAMES, NLOC, NNEI, 3, 4);
    save_sample(transposed);
    assert_refused("in_deriv.npy: its shape is (2, 3, 7, 3, 4), but to go with the other arrays it "
                   "must be (2, 3, 7, 4, 3)");
    short_one.rij.shape[0] = 1;
    save_sample(short_one);
    assert_refused("rij.npy: its shape is (1, 3, 7, 3)");
    none.nlist.shape[1] = 0;
    save_sample(none);
    assert_refused("holds no slots");
}

TEST(refuses_values_that_do_not_fit)
{
    sample inputs = make_sample(FRAMES, 4);
    inputs.rij.values[4] = 1e300;
    save_sample_as(inputs, "<f8", "<i8", (encoding){0});
    assert_refused("rij.npy: element 4 is 1e+300, which does not fit float32");

    for (size_t i = 0; i < count_of(inputs.net_deriv); i++)
        inputs.net_deriv.values[i] *= 1e-60;
    save_sample_as(inputs, "<f8", "<i8", (encoding){0});
    assert_refused("net_deriv.npy: its largest value is 9e-60, which is too small for float32");

    inputs.nlist.values[2] = 0x1p32 + 1;
    save_sample_as(inputs, "<f8", "<i8", (encoding){0});
    assert_refused("nlist.npy: element 2 is 4294967297, which does not fit int32");
}

TEST(refuses_the_wrong_kind_of_number)
{
    save_sample_as(make_sample(1, 4), "<f4", "<f4", (encoding){0});
    assert_refused("nlist.npy: it holds floating-point numbers");
    save_sample_as(make_sample(1, 4), "<i4", "<i4", (encoding){0});
    assert_refused("net_deriv.npy: it holds integers");
}

TEST(names_what_is_wrong_with_a_header)
{
    static const char *const cases[][2] = {
        {"", "not the dictionary"},
        {"{'descr': '<f4", "not the dictionary"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}", "not the dictionary"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (1 1)}", "not the dictionary"},
        {"{'descr': '<f4', 'shape': (1,)}", "lacks 'fortran_order'"},
        {"{'descr': '<c8', 'fortran_order': False, 'shape': (1,)}", "its type is '<c8'"},
        {"{'descr': '\033[2J', 'fortran_order': False, 'shape': (1,)}", "its type is '\\x1b[2J'"},
        {"{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", "pickled"},
        {"{'descr': [('x', '<f4')], 'fortran_order': False, 'shape': (1,)}", "records"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}",
         "too large"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (2,)}", "needs 8 bytes of data"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (0,)}", "something follows"},
    };
    save_sample(make_sample(1, 4));
    for (size_t i = 0; i < CBR_COUNT(cases); i++) {
        save_with_header("case/rij.npy", cases[i][0], 1, "data", 4);
        assert_refused(cases[i][1]);
    }
    save_with_header("case/rij.npy", "{}", 4, "", 0);
    assert_refused("version 4");
}

TEST(names_a_file_that_is_cut_short_or_something_else)
{
    save_sample(make_sample(1, 4));
    size_t size = 0;
    const char *whole = read_file("case/rij.npy", &size);
    const size_t lengths[] = {6, 9, 40, size - 1};
    for (size_t i = 0; i < CBR_COUNT(lengths); i++) {
        write_file("case/rij.npy", whole, lengths[i]);
        assert_refused("case/rij.npy: it is cut short");
    }
    static const char *const impostors[][2] = {
        {"", "it is empty"},
        {"PK\3\4", "zip archive"},
        {"version https://git-lfs", "Git LFS"},
        {"0.5 0.25\n", "not a .npy file"},
    };
    for (size_t i = 0; i < CBR_COUNT(impostors); i++) {
        write_file("case/rij.npy", impostors[i][0], strlen(impostors[i][0]));
        assert_refused(impostors[i][1]);
    }
}

TEST(never_waits_on_what_is_not_a_file)
{
    assert_refused("case: No such file");
    save_sample(make_sample(1, 4));
    assert_fails(CUMD("assemble", "case/rij.npy", "--out", "out"), 1, "a case is a folder");
    assert_int_equal(unlink("case/rij.npy"), 0);
    assert_refused("case/rij.npy: No such file");
    assert_int_equal(mkfifo("case/rij.npy", 0600), 0);
    assert_refused("case/rij.npy: it is not a regular file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(reads_every_encoding),
        IN_FOLDER(reads_the_headers_of_other_writers),
        IN_FOLDER(reads_a_frame_with_no_frame_axis),
        IN_FOLDER(reads_radial_arrays_with_no_component_axis),
        IN_FOLDER(reads_flattened_frames_once_it_knows_the_row_length),
        IN_FOLDER(refuses_shapes_that_do_not_agree),
        IN_FOLDER(refuses_values_that_do_not_fit),
        IN_FOLDER(refuses_the_wrong_kind_of_number),
        IN_FOLDER(names_what_is_wrong_with_a_header),
        IN_FOLDER(names_a_file_that_is_cut_short_or_something_else),
        IN_FOLDER(never_waits_on_what_is_not_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
