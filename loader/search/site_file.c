#include "loader/search/site_file.h"

#include "loader/base/files.h"
#include "loader/base/keyed_file.h"
#include "loader/base/text.h"
#include "loader/report/report.h"
#include "loader/search/typed_paths.h"

#include <errno.h>
#include <string.h>

static const char *const keys[CBR_SITE_KEY_COUNT] = {[CBR_SITE_PIN] = "pin",
                                                     [CBR_SITE_SEARCH] = "search",
                                                     [CBR_SITE_EXCLUDE] = "exclude",
                                                     [CBR_SITE_SELECTION] = "selection",
                                                     [CBR_SITE_CUDA] = "cuda"};

static cubridge_status check_first_path(cbr_arena *arena, cbr_pin line, cubridge_report *report)
{
    cbr_list items = cbr_split_typed(arena, line.value, CBR_BY_TEXT_ALONE);
    const char *first = items.count ? items.items[0] : "";
    if (first[0] == '/')
        return CUBRIDGE_OK;
    return cbr_fail(report, CUBRIDGE_INVALID_SETTING, "give an absolute path",
                    "%s: \"%s\" is not valid: %s", line.origin, line.value,
                    cbr_fault_of_spelling(first, CBR_ABSOLUTE_PATHS));
}

/* Other files put "=" or ":" after a key, and so people do here. */
static cubridge_status add_line(cbr_arena *arena, cbr_site_file *site, const cbr_keyed_line *line,
                                cubridge_report *report)
{
    const char *origin = cbr_format(arena, "%s, line %d", site->path, line->number);
    const char *name = cbr_copy_part(arena, line->key, strcspn(line->key, "=:"));
    const char *value = line->text + strlen(name);
    value += strspn(value, " \t=:");
    cbr_site_key key = 0;
    while (key < CBR_SITE_KEY_COUNT && !cbr_equal_in_any_case(name, keys[key]))
        key++;
    if (key == CBR_SITE_KEY_COUNT)
        return cbr_refuse_pin(
            (cbr_pin){line->key, origin},
            "one of pin, search, exclude, selection or cuda, then a space and its value", report);
    cbr_pin *kept = cbr_list_new(arena, &site->lines[key], sizeof *kept);
    if (!kept)
        return cbr_fail_memory(report);
    *kept = (cbr_pin){value, origin};
    return key == CBR_SITE_CUDA ? CUBRIDGE_OK : check_first_path(arena, *kept, report);
}

cubridge_status cbr_site_file_read(cbr_arena *arena, const cbr_machine *machine,
                                   cbr_site_file *site, cubridge_report *report)
{
    const char *named = cbr_getenv("CUBRIDGE_SITE_FILE");
    *site = (cbr_site_file){.path = named ? cbr_copy(arena, named)
                                          : cbr_system_path(arena, machine, "/etc/cubridge.conf")};
    cbr_list lines = {0};
    int error = cbr_keyed_file_read(arena, site->path, &lines);
    if (error && (named || (error != ENOENT && error != ENOTDIR)))
        return cbr_fail(report, CUBRIDGE_INVALID_SETTING,
                        "make it a readable UTF-8 text file, or change CUBRIDGE_SITE_FILE",
                        "the site file %s cannot be read: %s", site->path,
                        cbr_error_text(arena, error));
    cubridge_status status = CUBRIDGE_OK;
    CBR_FOR_EACH (const cbr_keyed_line, line, lines)
        if (status == CUBRIDGE_OK)
            status = add_line(arena, site, line, report);
    return status;
}
