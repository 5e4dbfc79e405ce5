#include "loader/select/requests.h"

#include "loader/base/sized.h"
#include "loader/base/text.h"
#include "loader/report/report.h"

static cubridge_status refuse_name(cbr_arena *arena, const char *name, cubridge_report *report)
{
    cbr_list names = {0};
    for (size_t id = CBR_LIBRARY_COUNT; id-- > 0;)
        cbr_list_add(arena, &names,
                     cbr_libraries[id].alias ? cbr_libraries[id].alias : cbr_libraries[id].name);
    return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT,
                    cbr_format(arena, "name one of: %s", cbr_join(arena, &names, ", ")),
                    "\"%s\" is not a library that cubridge knows", name ? name : "");
}

static bool parse_bound(const char *text, cbr_version *bound)
{
    const char *end = "";
    *bound = text ? cbr_version_parse(text, &end) : (cbr_version){0};
    return !*end;
}

static cubridge_status parse_request(cbr_arena *arena, const cubridge_request *given,
                                     cbr_request *request, cubridge_report *report)
{
    *request = (cbr_request){given->library ? cbr_library_named(given->library) : CBR_NO_LIBRARY,
                             .symbols = given->symbols, .symbol_count = given->symbol_count};
    if (request->library == CBR_NO_LIBRARY)
        return refuse_name(arena, given->library, report);
    if (!parse_bound(given->min_version, &request->min) ||
        !parse_bound(given->max_version, &request->max) ||
        cbr_version_compare(request->min, request->max) > 0)
        return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT,
                        "give versions such as 12 or 12.4.5, the lower one first",
                        "\"%s\" to \"%s\" is not a range of versions for %s",
                        given->min_version ? given->min_version : "",
                        given->max_version ? given->max_version : "", given->library);
    for (size_t i = 0; i < given->symbol_count; i++)
        if (!given->symbols || !given->symbols[i].name)
            return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT, "check symbols and symbol_count",
                            "symbol %zu of %s has no name", i, given->library);
    return CUBRIDGE_OK;
}

cubridge_status cbr_wants_add(cbr_arena *arena, cbr_wants *wants, const cubridge_request *requests,
                              size_t count, cubridge_report *report)
{
    for (size_t i = 0; i < count; i++) {
        /* The array's stride is the caller's size, not this release's. */
        const void *item = requests ? (const char *)requests + i * requests->size : NULL;
        cubridge_request given;
        if (!item || cbr_size_at(item) > requests->size || !CBR_READ_ALL_SIZED(&given, item))
            return cbr_fail(report, CUBRIDGE_INVALID_ARGUMENT,
                            "set the size of each request to sizeof(cubridge_request)",
                            "request %zu is missing, or of a size that this release cannot read",
                            i);
        cbr_request *request = cbr_list_new(arena, &wants->requests, sizeof *request);
        if (!request)
            return cbr_fail_memory(report);
        cubridge_status status = parse_request(arena, &given, request, report);
        if (status != CUBRIDGE_OK)
            return status;
        wants->libraries |= CBR_BIT(request->library);
    }
    return CUBRIDGE_OK;
}

const cbr_request *cbr_wants_objection(const cbr_wants *wants, cbr_library_id library,
                                       cbr_version version)
{
    CBR_FOR_EACH (const cbr_request, request, wants->requests)
        if (request->library == library && (cbr_version_compare(version, request->min) < 0 ||
                                            cbr_version_compare(version, request->max) > 0))
            return request;
    return NULL;
}

cbr_window cbr_wants_window(const cbr_wants *wants, cbr_library_id library)
{
    cbr_window window = {0};
    CBR_FOR_EACH (const cbr_request, request, wants->requests) {
        cbr_window asked = {.from = request->min, .below = request->max};
        if (asked.below.count)
            asked.below.part[asked.below.count - 1]++;
        if (request->library == library)
            window = cbr_window_overlap(window, asked);
    }
    return window;
}

/* Where majors share a soname, an edition lasts from its first version to the next one's. */
static cbr_window versions_of(const cbr_edition *edition)
{
    const cbr_edition *next = cbr_edition_of(edition->library, edition->cuda_major + 1);
    return (cbr_window){.from = cbr_version_parse(edition->since ? edition->since : "", NULL),
                        .below = cbr_version_parse(next && next->since ? next->since : "", NULL)};
}

const cbr_edition *cbr_wants_edition(const cbr_wants *wants, cbr_library_id library, int cuda_major)
{
    for (const cbr_edition *edition = cbr_editions; edition->suffix; edition++) {
        if (edition->library == library && edition->cuda_major == cuda_major &&
            !cbr_wants_objection(wants, library, cbr_edition_version(edition)) &&
            !cbr_window_overlap(cbr_wants_window(wants, library), versions_of(edition)).empty)
            return edition;
    }
    return NULL;
}

const char *cbr_range_text(cbr_arena *arena, const cbr_request *request)
{
    const char *min = cbr_version_text(arena, request->min);
    const char *max = cbr_version_text(arena, request->max);
    if (!*min || !*max)
        return cbr_format(arena, "%s%s or %s", min, max, *min ? "newer" : "older");
    return cbr_equal(min, max) ? min : cbr_format(arena, "%s to %s", min, max);
}
