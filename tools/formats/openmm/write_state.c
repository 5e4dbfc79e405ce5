/* Writes a State. This needs no library, so every build has it. */
#include "tools/formats/openmm/openmm.h"

#include "loader/base/text.h"

#include <inttypes.h>

/* Bytes that XML 1.0 cannot hold become '?'. */
static void write_escaped(FILE *stream, const char *text)
{
    while (*text) {
        size_t length = cbr_utf8_length(text);
        if (length == 0 || (unsigned char)*text < ' ')
            fputc('?', stream);
        else if (*text == '&' || *text == '<' || *text == '>' || *text == '"')
            fputs(*text == '&'   ? "&amp;"
                  : *text == '<' ? "&lt;"
                  : *text == '>' ? "&gt;"
                                 : "&quot;",
                  stream);
        else
            fwrite(text, 1, length, stream);
        text += length ? length : 1;
    }
}

static void write_vector(FILE *stream, const char *name, const double vector[3])
{
    fprintf(stream, "\t\t<%s x=\"%.17g\" y=\"%.17g\" z=\"%.17g\"/>\n", name, vector[0], vector[1],
            vector[2]);
}

static void write_vectors(FILE *stream, const char *list, const char *item, const double *vectors,
                          int32_t count)
{
    fprintf(stream, "\t<%s>\n", list);
    for (size_t i = 0; i < (size_t)count && !ferror(stream); i++)
        write_vector(stream, item, vectors + 3 * i);
    fprintf(stream, "\t</%s>\n", list);
}

static void write_parameters(FILE *stream, const cbr_list *parameters)
{
    fputs("\t<Parameters", stream);
    CBR_FOR_EACH (const openmm_parameter, parameter, *parameters)
        fprintf(stream, " %s=\"%.17g\"", parameter->name, parameter->value);
    fputs("/>\n", stream);
}

static void write_provenance(FILE *stream, const cbr_list *provenance)
{
    fputs("\t<Provenance", stream);
    CBR_FOR_EACH (const openmm_attribute, entry, *provenance) {
        fprintf(stream, " %s=\"", entry->key);
        write_escaped(stream, entry->value);
        fputc('"', stream);
    }
    fputs("/>\n", stream);
}

bool openmm_write_state(FILE *stream, const openmm_state *state)
{
    fputs("<?xml version=\"1.0\" ?>\n", stream);
    fprintf(stream,
            "<State stepCount=\"%" PRId64 "\" time=\"%.17g\" type=\"State\" version=\"1\">\n",
            state->step, state->time);
    fputs("\t<PeriodicBoxVectors>\n", stream);
    write_vector(stream, "A", state->box[0]);
    write_vector(stream, "B", state->box[1]);
    write_vector(stream, "C", state->box[2]);
    fputs("\t</PeriodicBoxVectors>\n", stream);
    write_parameters(stream, &state->parameters);
    write_vectors(stream, "Positions", "Position", state->positions, state->atom_count);
    if (state->velocities)
        write_vectors(stream, "Velocities", "Velocity", state->velocities, state->atom_count);
    if (state->provenance.count)
        write_provenance(stream, &state->provenance);
    fputs("</State>\n", stream);
    return !ferror(stream);
}
