#include "tools/formats/openmm/custom.h"

#include "loader/base/text.h"

#include <math.h>

enum { MAX_TABLES = 32 };

static void read_table(reader *self, const xml_element *function, cbr_list *tables)
{
    xml_file *file = self->file;
    const char *type = xml_text(file, function, "type");
    if (!cbr_equal(type, "Discrete2DFunction"))
        refuse(self, function, " with a %.40s", type);
    if (tables->count == MAX_TABLES)
        refuse(self, function, " with more than %d functions", MAX_TABLES);
    const xml_element *list = xml_list(file, function, "Values", "Value");
    double *values = xml_scratch(file, (size_t)list->child_count, sizeof *values);
    expression_table *table = xml_scratch(file, 1, sizeof *table);
    if (!xml_ok(file))
        return;
    table->name = xml_text(file, function, "name");
    table->x_size = xml_count(file, function, "xsize");
    table->y_size = xml_count(file, function, "ysize");
    table->values = values;
    if ((int64_t)table->x_size * table->y_size != list->child_count)
        xml_fail(file, function->line, "a table of %d by %d cannot have %d values", table->x_size,
                 table->y_size, list->child_count);
    XML_FOR_EACH (item, file, list)
        *values++ = xml_number(file, item, "v");
    cbr_list_add(&file->tree, tables, table);
}

static void name_own_parameters(xml_file *file, const xml_element *own, const char *suffix,
                                cbr_list *names)
{
    XML_FOR_EACH (item, file, own)
        cbr_list_add(&file->tree, names,
                     cbr_format(&file->tree, "%s%s", xml_text(file, item, "name"), suffix));
}

/* Names the parameters, and fills in the values of the global ones. */
static void read_parameters(reader *self, const xml_element *force, const custom_type *type,
                            cbr_list *names, custom_energy *energy)
{
    xml_file *file = self->file;
    const xml_element *own = xml_list(file, force, type->own_list, "Parameter");
    if (own->child_count > CUSTOM_MAX_PARAMETERS)
        refuse(self, own, " with more than %d parameters", CUSTOM_MAX_PARAMETERS);
    energy->own_count = (size_t)own->child_count;
    name_own_parameters(file, own, type->of_pairs ? "1" : "", names);
    if (type->of_pairs)
        name_own_parameters(file, own, "2", names);

    cbr_list globals = read_global_parameters(self, force);
    energy->values = xml_scratch(file, 2 * energy->own_count + globals.count, sizeof(double));
    if (!xml_ok(file))
        return;
    CBR_FOR_EACH (const openmm_parameter, parameter, globals) {
        energy->values[names->count] = parameter->value;
        cbr_list_add(&file->tree, names, parameter->name);
    }
}

bool custom_recognise(reader *self, const xml_element *force, const custom_type *type,
                      custom_energy *energy)
{
    xml_file *file = self->file;
    const char *text = xml_text(file, force, "energy");
    expression_scope scope = {.coordinates = cbr_split(&file->tree, type->coordinates, " ")};
    read_parameters(self, force, type, &scope.parameters, energy);
    XML_FOR_EACH (function, file, xml_optional(file, force, "Functions"))
        read_table(self, function, &scope.tables);
    if (!xml_ok(file))
        return false;
    energy->shape = custom_find_shape(&file->tree, &scope, type->kinds, text, &energy->match);
    if (!energy->shape)
        refuse(self, force, " with the energy \"%.300s\"; only stock expressions are", text);
    return energy->shape != NULL;
}

void custom_read_own(xml_file *file, const custom_energy *energy, const xml_element *item,
                     double *values)
{
    for (size_t i = 0; i < energy->own_count; i++)
        values[i] = xml_number(file, item, xml_numbered("param", (int)i + 1).text);
}

void custom_convert(reader *self, const custom_energy *energy, const xml_element *item,
                    double term[CUSTOM_TERM_WIDTH])
{
    double given[EXPRESSION_COEFFICIENTS];
    double scale = expression_coefficients(&energy->match, energy->values, given);
    for (size_t i = 0; i < CUSTOM_TERM_WIDTH; i++)
        term[i] = 0;
    const char *wanted = energy->shape->convert(scale, given, term);
    if (wanted)
        refuse(self, item, " without %s", wanted);
    for (size_t i = 0; i < CUSTOM_TERM_WIDTH; i++)
        if (!isfinite(term[i]))
            xml_fail(self->file, item->line,
                     "this <%s> gives %s a coefficient that is not finite, or is outside its table",
                     item->name, self->force->type);
}

bool custom_sigma_epsilon(double c12, double c6, double *sigma, double *epsilon)
{
    bool none = c12 == 0 && c6 == 0;
    *sigma = none ? 0 : pow(c12 / c6, 1.0 / 6);
    *epsilon = none ? 0 : c6 / c12 * c6 / 4;
    return none || (c12 > 0 && c6 > 0 && isfinite(*sigma) && isfinite(*epsilon));
}
