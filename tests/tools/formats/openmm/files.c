/* Compression, damage, hostile files, hashes, and the State that is written. */
#include "tests/tools/formats/openmm/sample.h"

#include <lzma.h>
#include <unistd.h>
#include <zlib.h>

typedef void (*appender)(const char *path, const char *text, size_t size, int copies);

static void append_gzip(const char *path, const char *text, size_t size, int copies)
{
    for (int i = 0; i < copies; i++) {
        gzFile file = gzopen(path, "ab");
        assert_int_equal(gzwrite(file, text, (unsigned)size), size);
        assert_int_equal(gzclose(file), Z_OK);
    }
}

static void append_xz(const char *path, const char *text, size_t size, int copies)
{
    size_t capacity = lzma_stream_buffer_bound(size), packed = 0;
    uint8_t *bytes = cbr_alloc(&arena, capacity, 1);
    assert_int_equal(lzma_easy_buffer_encode(1, LZMA_CHECK_CRC64, NULL, (const uint8_t *)text, size,
                                             bytes, &packed, capacity),
                     LZMA_OK);
    FILE *stream = fopen(path, "ab");
    assert_non_null(stream);
    for (int i = 0; i < copies; i++)
        assert_int_equal(fwrite(bytes, 1, packed, stream), packed);
    assert_int_equal(fclose(stream), 0);
}

static const struct {
    const char *name;
    appender append;
} formats[] = {{"gzip", append_gzip}, {"xz", append_xz}};

/* Users check a recorded hash with sha256sum, so that is the oracle. */
static const char *hash_of(const char *text)
{
    write_text("hashed", text);
    const char *line = succeeds(RUN("/usr/bin/env", "sha256sum", "hashed")).out;
    return cbr_copy_part(&arena, line, strcspn(line, " "));
}

TEST(compression_changes_nothing_even_in_several_parts)
{
    const char *system = sample_system();
    assert_string_equal(inputs_of(system, sample_state())->state_hash, hash_of(sample_state()));
    for (size_t i = 0; i < CBR_COUNT(formats); i++) {
        formats[i].append(formats[i].name, system, 1000, 1);
        formats[i].append(formats[i].name, system + 1000, strlen(system) - 1000, 1);
        const openmm_inputs *inputs = inputs_of_files(formats[i].name, "state.xml");
        assert_string_equal(inputs->system_hash, hash_of(system));
        assert_int_equal(inputs->system.md.term_list_count, TERM_LISTS);
    }
}

TEST(reads_a_pipe)
{
    int ends[2];
    const char *text = sample_state();
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], text, strlen(text)), strlen(text));
    close(ends[1]);
    write_text("system.xml", sample_system());
    const char *path = cbr_format(&arena, "/dev/fd/%d", ends[0]);
    assert_string_equal(inputs_of_files("system.xml", path)->state_hash, hash_of(text));
    close(ends[0]);
}

TEST(reads_what_a_windows_editor_saves)
{
    const char *system =
        cbr_format(&arena, "\xef\xbb\xbf%s<!-- edited -->", edited(sample_system(), "\n", "\r\n"));
    ASSERT_NUMBERS(inputs_of(system, sample_state())->system.md.masses, 12, 14, 12.5);
}

TEST(damaged_compression_is_named)
{
    write_text("state.xml", sample_state());
    for (size_t i = 0; i < CBR_COUNT(formats); i++) {
        const char *name = formats[i].name;
        size_t size = 0;
        formats[i].append(name, sample_system(), strlen(sample_system()), 1);
        char *bytes = (char *)read_file(name, &size);
        for (size_t kept = 6; kept < size; kept += kept + 20 < size ? 17 : 1) {
            write_file("cut", bytes, kept);
            assert_contains(fault_of_files("cut", "state.xml"),
                            cbr_format(&arena, "its %s data is cut short", name));
        }
        bytes[size / 2] ^= 0x10;
        write_file("flipped", bytes, size);
        assert_contains(fault_of_files("flipped", "state.xml"),
                        cbr_format(&arena, "its %s data is damaged", name));
    }
}

TEST(what_is_not_openmms_xml_is_named)
{
    assert_string_equal(fault_of_files("absent", "."), "absent: No such file or directory");
    assert_string_equal(fault_of_files(".", "."), ".: Is a directory");
    assert_refused("", "system.xml: it is empty");
    assert_refused("some words", "system.xml:1: it is not XML");
    assert_refused("BZh91AY", "not by gzip or xz");
    assert_refused("OpenMM Binary Checkpoint\n", "saveState()");
    assert_refused(cbr_copy_part(&arena, sample_system(), 280),
                   "it is cut short, inside <Particles>");
    assert_refused(edited(sample_system(), "</Bonds>", "</Bond>"),
                   "system.xml:25: damaged XML: mismatched tag");
}

TEST(another_programs_file_is_named_with_its_reader)
{
    static const char *const cases[][3] = {
        {"a.top", "%VERSION  VERSION_STAMP = V0001.000\n%FLAG TITLE\n", "AmberPrmtopFile"},
        {"a", "\xef\xbb\xbfPSF EXT CMAP\r\n\r\n    2 !NTITLE\r\n", "CharmmPsfFile"},
        {"a.xml", "; made by pdb2gmx\n\n#include \"amber.ff/forcefield.itp\"\n", "GromacsTopFile"},
        {"a.txt", "[\tdefaults ]\n1 2 yes\n", "GromacsTopFile"},
        {"a", "REMARK 1\nATOM      1  N   LEU", "PDBFile"},
        {"A.GRO", "Water\n    3\n", "GromacsGroFile"},
        {"a.rst7.1", "default_name\n   22\n", "AmberInpcrdFile"},
        {"a.chk", "cumd checkpoint 1\n", "--resume"},
    };
    write_text("state.xml", sample_state());
    for (size_t i = 0; i < CBR_COUNT(cases); i++) {
        write_text(cases[i][0], cases[i][1]);
        assert_contains(fault_of_files(cases[i][0], "state.xml"), cases[i][2]);
    }
    write_text("named.top", sample_system());
    assert_non_null(inputs_of_files("named.top", "state.xml"));
}

static const char *repeated(const char *text, size_t copies)
{
    char *all = cbr_alloc(&arena, strlen(text) * copies + 1, 1);
    for (char *end = all; copies--;)
        end = stpcpy(end, text);
    return all;
}

TEST(entities_nesting_and_long_tokens_are_bounded)
{
    assert_refused("<!DOCTYPE a [<!ENTITY x 'y'><!ENTITY z '&x;&x;'>]><a b='&z;'/>", "DOCTYPE");
    assert_refused("<!DOCTYPE a SYSTEM 'state.xml'><a/>", "DOCTYPE");
    assert_refused(repeated("<a>", 1000), "nested more deeply");
    assert_refused(cbr_format(&arena, "<a b='%s'/>", repeated("0", 2 << 20)), "a megabyte goes by");
}

TEST(a_decompression_bomb_is_bounded)
{
    const char *block = repeated(cbr_format(&arena, "<a/>%8188s", ""), 512);
    append_xz("bomb", "<System>", 8, 1);
    append_xz("bomb", block, strlen(block), 50);
    assert_contains(fault_of_files("bomb", "bomb"), "it expands more than");
}

TEST(a_written_state_reads_back_exactly)
{
    double positions[6][3] = {{1.0 / 3, -1e-300, 1e22}, {0.1 + 0.2}},
           velocities[6][3] = {{2.0 / 7}};
    openmm_state written = {
        6, 1LL << 40, 0.7, {{3.1}, {0.3, 3.3}, {0.1, -0.2, 10.0 / 3}}, positions[0], velocities[0]};
    cbr_list_add(&arena, &written.parameters, &(openmm_parameter){"lambda", 1.0 / 9});
    cbr_list_add(&arena, &written.provenance, &(openmm_attribute){"gpu", "<\"a\" & \001\xff>"});
    FILE *stream = fopen("written.xml", "w");
    assert_true(openmm_write_state(stream, &written));
    assert_int_equal(fclose(stream), 0);
    assert_contains(read_file("written.xml", NULL), "gpu=\"&lt;&quot;a&quot; &amp; ?\?&gt;\"");

    write_text("system.xml", sample_system());
    const openmm_state *read = &inputs_of_files("system.xml", "written.xml")->state;
    assert_int_equal(read->step, written.step);
    assert_true(read->time == written.time);
    assert_memory_equal(read->box, written.box, sizeof written.box);
    assert_memory_equal(read->positions, positions, sizeof positions);
    assert_memory_equal(read->velocities, velocities, sizeof velocities);
    assert_true(((const openmm_parameter *)read->parameters.items[0])->value == 1.0 / 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(compression_changes_nothing_even_in_several_parts),
        IN_FOLDER(reads_a_pipe),
        IN_FOLDER(reads_what_a_windows_editor_saves),
        IN_FOLDER(damaged_compression_is_named),
        IN_FOLDER(what_is_not_openmms_xml_is_named),
        IN_FOLDER(another_programs_file_is_named_with_its_reader),
        IN_FOLDER(entities_nesting_and_long_tokens_are_bounded),
        IN_FOLDER(a_decompression_bomb_is_bounded),
        IN_FOLDER(a_written_state_reads_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
