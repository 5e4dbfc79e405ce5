#include "tools/cumd/run/checkpoint.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "tools/cumd/common/provenance.h"

#include <errno.h>
#include <float.h>
#include <string.h>
#include <zlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are stored as in memory");

#define MAGIC "cumd checkpoint "
#define AT(member) offsetof(checkpoint, member)
#define ANY_REAL FIELD_REAL, -DBL_MAX, DBL_MAX
#define ANY_COUNT FIELD_INT64, 0, 4 * CHECKPOINT_MAX_FIRST_STEP
// clang-format off
#define AXIS_RECORD(axis, i)                                                                       \
    {axis "_volume_step", AT(state.axis_records[i].step), ANY_REAL, .format = ENSEMBLE_FORMAT},    \
    {axis "_volume_trials", AT(state.axis_records[i].trials), ANY_TRIALS},                         \
    {axis "_volume_accepted", AT(state.axis_records[i].accepted), ANY_TRIALS}
// clang-format on
#define ANY_TRIALS FIELD_INT32, 0, INT32_MAX, .format = ENSEMBLE_FORMAT

enum { SETTINGS, STATE, PROVENANCE, PARAGRAPHS };
enum { ARRAYS = 3, MAX_TEXT = 1 << 20 };

static const field state_fields[] = {
    {"atoms", AT(atom_count), FIELD_INT32, 1, CUBRIDGE_MD_MAX_ATOMS},
    {"first_step", AT(first_step), FIELD_INT64, 0, CHECKPOINT_MAX_FIRST_STEP},
    {"first_time", AT(first_time), ANY_REAL},
    {"step", AT(state.step), ANY_COUNT},
    {"box_ax", AT(state.box[0][0]), ANY_REAL},
    {"box_ay", AT(state.box[0][1]), ANY_REAL},
    {"box_az", AT(state.box[0][2]), ANY_REAL},
    {"box_bx", AT(state.box[1][0]), ANY_REAL},
    {"box_by", AT(state.box[1][1]), ANY_REAL},
    {"box_bz", AT(state.box[1][2]), ANY_REAL},
    {"box_cx", AT(state.box[2][0]), ANY_REAL},
    {"box_cy", AT(state.box[2][1]), ANY_REAL},
    {"box_cz", AT(state.box[2][2]), ANY_REAL},
    {"volume_step", AT(state.volume_step), ANY_REAL},
    {"volume_trials", AT(state.volume_trials), FIELD_INT32, 0, INT32_MAX},
    {"volume_accepted", AT(state.volume_accepted), FIELD_INT32, 0, INT32_MAX},
    {"log_bytes", AT(log.bytes), ANY_COUNT},
    {"log_records", AT(log.records), ANY_COUNT},
    {"log_next", AT(log.next), ANY_COUNT},
    {"log_tail_bytes", AT(log.tail_bytes), FIELD_INT32, 0, JOURNAL_MAX_TAIL},
    {"log_tail_crc", AT(log.tail_crc), FIELD_INT64, 0, UINT32_MAX},
    {"trajectory_bytes", AT(trajectory.bytes), ANY_COUNT},
    {"trajectory_records", AT(trajectory.records), ANY_COUNT},
    {"trajectory_next", AT(trajectory.next), ANY_COUNT},
    {"trajectory_tail_bytes", AT(trajectory.tail_bytes), FIELD_INT32, 0, JOURNAL_MAX_TAIL},
    {"trajectory_tail_crc", AT(trajectory.tail_crc), FIELD_INT64, 0, UINT32_MAX},
    AXIS_RECORD("x", 0),
    AXIS_RECORD("y", 1),
    AXIS_RECORD("z", 2),
    {0},
};

static size_t array_size(int32_t atom_count)
{
    return (size_t)atom_count * sizeof(double[3]);
}

bool checkpoint_allocate(cbr_arena *arena, checkpoint *self, int32_t atom_count)
{
    self->atom_count = atom_count;
    self->state.size = sizeof self->state;
    self->state.positions = cbr_alloc(arena, 1, array_size(atom_count));
    self->state.velocities = cbr_alloc(arena, 1, array_size(atom_count));
    self->state.anchors = cbr_alloc(arena, 1, array_size(atom_count));
    return !arena->failed;
}

static int oldest_format_for(cbr_arena *arena, const checkpoint *self)
{
    int format = provenance_get(&self->provenance, SET_KEY) ? CHECKPOINT_SET_FORMAT
                                                            : CHECKPOINT_PLAIN_FORMAT;
    for (const field *each = settings_fields; each->key; each++)
        if (each->format > format && !cbr_equal(field_text(arena, each, &self->settings),
                                                field_text(arena, each, &default_settings)))
            format = each->format;
    return format;
}

static const char *text_of(cbr_arena *arena, const checkpoint *self)
{
    cbr_list paragraphs[PARAGRAPHS] = {[PROVENANCE] = self->provenance}, lines = {0};
    int format = oldest_format_for(arena, self);
    fields_write(arena, settings_fields, &self->settings, format, &paragraphs[SETTINGS]);
    fields_write(arena, state_fields, self, format, &paragraphs[STATE]);
    cbr_list_add(arena, &lines, cbr_format(arena, MAGIC "%d\n", format));
    for (size_t i = 0; i < PARAGRAPHS; i++) {
        CBR_FOR_EACH (const provenance_entry, entry, paragraphs[i]) {
            const char *value = cbr_printable(arena, entry->value, false);
            cbr_list_add(arena, &lines, cbr_format(arena, "%s %s\n", entry->key, value));
        }
        cbr_list_add(arena, &lines, "\n");
    }
    return cbr_join(arena, &lines, "");
}

static bool put(FILE *stream, const void *bytes, size_t size, uint32_t *crc)
{
    *crc = (uint32_t)crc32_z(*crc, bytes, size);
    return fwrite(bytes, 1, size, stream) == size;
}

bool checkpoint_write(FILE *stream, const checkpoint *self)
{
    cbr_arena arena = {0};
    const char *text = text_of(&arena, self);
    size_t size = array_size(self->atom_count);
    uint32_t crc = 0;
    bool written = !arena.failed && put(stream, text, strlen(text), &crc) &&
                   put(stream, self->state.positions, size, &crc) &&
                   put(stream, self->state.velocities, size, &crc) &&
                   put(stream, self->state.anchors, size, &crc) &&
                   fwrite(&crc, sizeof crc, 1, stream) == 1;
    int error = arena.failed ? ENOMEM : errno;
    cbr_arena_free(&arena);
    errno = error;
    return written;
}

/* Takes a line from the front of `rest`. Returns NULL if it has no more. */
static const char *take_line(cbr_arena *arena, span *rest)
{
    const char *start = rest->bytes;
    const char *end = memchr(start, '\n', rest->size < MAX_TEXT ? rest->size : MAX_TEXT);
    if (!end)
        return NULL;
    *rest = (span){end + 1, rest->size - (size_t)(end + 1 - start)};
    return cbr_copy_part(arena, start, (size_t)(end - start));
}

static bool take_paragraph(cbr_arena *arena, span *rest, cbr_list *record)
{
    for (const char *line; (line = take_line(arena, rest));) {
        const char *space = strchr(line, ' ');
        if (!space)
            return !*line;
        provenance_set(arena, record, cbr_copy_part(arena, line, (size_t)(space - line)),
                       space + 1);
    }
    return false;
}

/* Leaves what lies between the first line and the checksum. */
static const char *unwrap(cbr_arena *arena, span *file, int *format)
{
    const span whole = *file;
    const char *first = take_line(arena, file);
    if (!first || !cbr_starts_with(first, MAGIC) ||
        !cbr_parse_count(first + strlen(MAGIC), INT32_MAX, format))
        return "it is damaged, or is not a checkpoint of cumd";
    if (*format < CHECKPOINT_PLAIN_FORMAT || *format > CHECKPOINT_NEWEST_FORMAT)
        return cbr_format(arena,
                          "it is in format %d, and this cumd reads up to %d; use a newer one",
                          *format, CHECKPOINT_NEWEST_FORMAT);

    uint32_t crc = 0;
    if (file->size < sizeof crc)
        return "it is damaged: it has been cut short";
    file->size -= sizeof crc;
    memcpy(&crc, (const char *)file->bytes + file->size, sizeof crc);
    if (crc != crc32_z(0, whole.bytes, whole.size - sizeof crc))
        return "it is damaged or cut short: its checksum is wrong";
    return NULL;
}

static const char *take_text(cbr_arena *arena, span *rest, int format, checkpoint *self)
{
    cbr_list paragraphs[PARAGRAPHS] = {0};
    for (size_t i = 0; i < PARAGRAPHS; i++)
        if (!take_paragraph(arena, rest, &paragraphs[i]))
            return "its text is not three paragraphs of keys and values";
    self->provenance = paragraphs[PROVENANCE];
    for (const field *each = state_fields; each->key; each++)
        if (each->format <= format && !provenance_get(&paragraphs[STATE], each->key))
            return cbr_format(arena, "it has no %s", each->key);

    const char *problem =
        fields_read(arena, settings_fields, &paragraphs[SETTINGS], &self->settings);
    if (!problem)
        problem = fields_read(arena, state_fields, &paragraphs[STATE], self);
    if (!problem && self->state.step < self->first_step)
        problem = "its step comes before its first_step";
    return problem;
}

static const char *take_arrays(cbr_arena *arena, span rest, checkpoint *self)
{
    size_t size = array_size(self->atom_count);
    if (rest.size != ARRAYS * size)
        return cbr_format(arena, "its arrays are not those of %d atoms", self->atom_count);
    if (!checkpoint_allocate(arena, self, self->atom_count))
        return "out of memory";
    double *arrays[ARRAYS] = {self->state.positions, self->state.velocities, self->state.anchors};
    for (size_t i = 0; i < ARRAYS; i++)
        memcpy(arrays[i], (const char *)rest.bytes + i * size, size);
    return NULL;
}

const char *checkpoint_parse(cbr_arena *arena, span file, checkpoint *self)
{
    *self = (checkpoint){.settings = default_settings};
    int format = 0;
    const char *problem = unwrap(arena, &file, &format);
    if (!problem)
        problem = take_text(arena, &file, format, self);
    if (!problem)
        problem = take_arrays(arena, file, self);
    return arena->failed ? "out of memory" : problem;
}

const char *checkpoint_read(cbr_arena *arena, const char *path, checkpoint *self)
{
    cbr_arena scratch = {0};
    size_t size = 0, limit = MAX_TEXT + ARRAYS * array_size(CUBRIDGE_MD_MAX_ATOMS);
    const char *bytes = cbr_read_file(&scratch, path, limit, &size);
    const char *problem =
        bytes ? checkpoint_parse(arena, (span){bytes, size}, self) : cbr_error_text(arena, errno);
    cbr_arena_free(&scratch);
    return problem;
}
