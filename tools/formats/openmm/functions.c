/* A Custom force's tabulated functions. */
#include "tools/formats/openmm/reader.h"

#include "loader/base/text.h"

static const struct {
    const char *type;
    int32_t arguments;
    bool is_continuous;
} function_types[] = {
    {"Continuous1DFunction", 1, true}, {"Continuous2DFunction", 2, true},
    {"Continuous3DFunction", 3, true}, {"Discrete1DFunction", 1},
    {"Discrete2DFunction", 2},         {"Discrete3DFunction", 3},
};

/* A function of one argument has no size, and no letter before its limits. */
static void read_axes(xml_file *file, const xml_element *element, int32_t values,
                      cubridge_md_function *function)
{
    static const char *const keys[][3] = {
        {"xsize", "xmin", "xmax"}, {"ysize", "ymin", "ymax"}, {"zsize", "zmin", "zmax"}};
    size_t skipped = function->arguments == 1;
    double entries = 1;
    for (int axis = 0; axis < function->arguments && axis < (int)CBR_COUNT(keys); axis++) {
        entries *= function->sizes[axis] =
            skipped ? values : xml_count(file, element, keys[axis][0]);
        if (function->interpolation == CUBRIDGE_MD_DISCRETE)
            continue;
        function->least[axis] = xml_number(file, element, keys[axis][1] + skipped);
        function->most[axis] = xml_number(file, element, keys[axis][2] + skipped);
    }
    if (entries != values)
        xml_fail(file, element->line, "a table of %.0f entries cannot have %d values", entries,
                 values);
}

static void read_function(reader *self, const xml_element *element, cubridge_md_function *function)
{
    xml_file *file = self->file;
    /* OpenMM 6.0 and earlier had only one type, and did not name it. */
    const char *type =
        xml_find(element, "type") ? xml_find(element, "type") : function_types[0].type;
    int32_t version = xml_find(element, "version") ? xml_count(file, element, "version") : 1;
    for (size_t i = 0; i < CBR_COUNT(function_types); i++) {
        if (!cbr_equal(function_types[i].type, type))
            continue;
        function->arguments = function_types[i].arguments;
        if (function_types[i].is_continuous)
            function->interpolation = version == 2 && xml_integer(file, element, "periodic", 1)
                                          ? CUBRIDGE_MD_PERIODIC_SPLINE
                                          : CUBRIDGE_MD_SPLINE;
    }
    if (!function->arguments)
        refuse(self, element, " with this %.40s", type);
    int32_t newest = function->interpolation == CUBRIDGE_MD_DISCRETE ? 1 : 2;
    if (version > newest)
        refuse(self, element, " with a %.40s in version %d, only up to %d", type, version, newest);
    const xml_element *list = xml_list(file, element, "Values", "Value");
    double *values = xml_result(file, (size_t)list->child_count, sizeof *values);
    function->name = cbr_copy(file->results, xml_text(file, element, "name"));
    function->values = values;
    read_axes(file, element, list->child_count, function);
    XML_FOR_EACH (item, file, list)
        *values++ = xml_number(file, item, "v");
}

void read_functions(reader *self, const xml_element *list, cubridge_md_custom *custom)
{
    cubridge_md_function *functions =
        xml_result(self->file, (size_t)list->child_count, sizeof *functions);
    custom->functions = functions;
    XML_FOR_EACH (element, self->file, list)
        read_function(self, element, &functions[custom->function_count++]);
}
