#include "probes/packages/packages.h"

#include "loader/base/c_locale.h"
#include "loader/base/files.h"
#include "loader/base/text.h"
#include "probes/base/map.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* PyTorch's RECORD has under 2 MB, and its conda record under 10. */
enum { MAX_RECORD_BYTES = 64 << 20 };

const char *canonical_name(cbr_arena *arena, const char *name)
{
    char *canonical = must_allocate(arena, strlen(name) + 1);
    for (size_t i = 0; name[i]; i++)
        canonical[i] =
            (char)(strchr("_.", name[i]) ? '-' : tolower_l((unsigned char)name[i], cbr_c_locale()));
    return canonical;
}

const char *python_version_of(cbr_arena *arena, const char *path)
{
    const char *version = NULL;
    for (; (path = strstr(path, "/python3.")); path++)
        version = path + strlen("/python");
    return version ? cbr_copy_part(arena, version, strspn(version, "0123456789.")) : NULL;
}

/* pip install --target leaves the metadata in a folder of any name. */
static bool is_site_packages(cbr_arena *arena, string_map *listed, const char *folder)
{
    static const bool answers[] = {false, true};
    if (cbr_ends_with(folder, "/site-packages") || cbr_ends_with(folder, "/dist-packages"))
        return true;
    const bool *known = map_get(listed, folder);
    if (!known)
        map_put(arena, listed, folder,
                known = &answers[cbr_list_folder(arena, folder, "*.dist-info", NULL).count > 0]);
    return *known;
}

const char *site_packages_around(cbr_arena *arena, string_map *listed, const char *path)
{
    const char *found = NULL;
    /* The outermost wins, since some packages carry others inside them. */
    for (; path[0] == '/' && path[1]; path = cbr_folder_of(arena, path)) {
        if (cbr_ends_with(path, "-packages") && is_site_packages(arena, listed, path))
            return path;
        if (!found && !strstr(path, "-packages/") && is_site_packages(arena, listed, path))
            found = path;
    }
    return found;
}

const char *environment_around(cbr_arena *arena, const char *path)
{
    for (; path[0] == '/' && path[1]; path = cbr_folder_of(arena, path))
        if (cbr_exists(cbr_path(arena, path, "pyvenv.cfg")) ||
            cbr_exists(cbr_path(arena, path, "conda-meta")))
            return path;
    return NULL;
}

static bool add_package_folder(cbr_arena *arena, cbr_list *sites, const char *path)
{
    bool is_folder = cbr_exists(cbr_path(arena, path, "."));
    if (is_folder)
        cbr_list_add_once(arena, sites, cbr_real_path(arena, path));
    return is_folder;
}

static void add_editable_installs(cbr_arena *arena, cbr_list *sites, const char *site)
{
    cbr_list files = cbr_expand(arena, site, "*.pth");
    CBR_FOR_EACH (const char, file, files) {
        cbr_list lines = cbr_split(arena, cbr_read_file(arena, file, 1 << 16, NULL), "\r\n");
        CBR_FOR_EACH (const char, line, lines)
            if (line[0] == '/')
                add_package_folder(arena, sites, line);
    }
}

static void add_sites(cbr_arena *arena, cbr_list *sites, const char *prefix, const char *version)
{
    static const char *const patterns[] = {"lib/%s/site-packages", "lib64/%s/site-packages",
                                           "local/lib/%s/dist-packages",
                                           "lib/python3/dist-packages"};
    for (size_t i = 0; i < CBR_COUNT(patterns); i++) {
        cbr_list paths = cbr_expand(arena, prefix, cbr_replace(arena, patterns[i], "%s", version));
        CBR_FOR_EACH (const char, path, paths)
            if (add_package_folder(arena, sites, path))
                add_editable_installs(arena, sites, path);
    }
}

cbr_list site_packages_of(cbr_arena *arena, const char *python)
{
    cbr_list sites = {0};
    cbr_list named = cbr_split(arena, cbr_getenv("PYTHONPATH"), ":");
    CBR_FOR_EACH (const char, folder, named)
        add_package_folder(arena, &sites, folder);

    /* A venv's interpreter is a link to the base one, so the link's own place comes first. */
    const char *prefix = cbr_folder_of(arena, cbr_real_path(arena, cbr_folder_of(arena, python)));
    const char *venv = cbr_read_file(arena, cbr_path(arena, prefix, "pyvenv.cfg"), 1 << 16, NULL);
    if (venv)
        add_sites(arena, &sites, prefix, "python3*");
    if (venv && !strstr(venv, "include-system-site-packages = true"))
        return sites;

    if (!venv && cbr_getenv("VIRTUAL_ENV"))
        add_sites(arena, &sites, cbr_getenv("VIRTUAL_ENV"), "python3*");
    const char *real = cbr_real_path(arena, python);
    const char *version =
        cbr_starts_with(cbr_base_name(real), "python3.") ? cbr_base_name(real) : "python3*";
    if (cbr_getenv("HOME") && !cbr_getenv("PYTHONNOUSERSITE"))
        add_sites(arena, &sites, cbr_path(arena, cbr_getenv("HOME"), ".local"), version);
    add_sites(arena, &sites, cbr_folder_of(arena, cbr_folder_of(arena, real)), version);
    return sites;
}

package *pip_package(cbr_arena *arena, const char *site_packages, const char *dist_info)
{
    size_t length = strcspn(dist_info, "-");
    package *found = NEW(arena, package);
    *found = (package){.name = canonical_name(arena, cbr_copy_part(arena, dist_info, length)),
                       .version = cbr_replace(arena, dist_info + length + 1, ".dist-info", ""),
                       .record = cbr_format(arena, "%s/%s/RECORD", site_packages, dist_info),
                       .base = site_packages};
    return found;
}

cbr_list pip_packages(cbr_arena *arena, const char *site_packages)
{
    cbr_list packages = {0};
    cbr_list names =
        site_packages ? cbr_list_folder(arena, site_packages, "*-*.dist-info", NULL) : packages;
    CBR_FOR_EACH (const char, folder, names)
        cbr_list_add(arena, &packages, pip_package(arena, site_packages, folder));
    return packages;
}

int write_package_record(cbr_arena *arena, const char *site_packages, const char *dist_info,
                         const cbr_list *files)
{
    const char *folder = cbr_path(arena, site_packages, dist_info);
    cbr_list lines = {0};
    CBR_FOR_EACH (const char, path, *files)
        cbr_list_add(arena, &lines,
                     strchr(path, ',') ? cbr_format(arena, "\"%s\",,\n", path)
                                       : cbr_format(arena, "%s,,\n", path));
    if (cbr_make_folders(arena, folder, 0700))
        return errno;
    return cbr_replace_file(arena, cbr_path(arena, folder, "RECORD"), cbr_join(arena, &lines, ""));
}

/* The records are named NAME-VERSION-BUILD.json, and NAME may have dashes. */
cbr_list conda_packages(cbr_arena *arena, const char *environment)
{
    cbr_list packages = {0};
    const char *folder = environment ? cbr_path(arena, environment, "conda-meta") : NULL;
    cbr_list names = folder ? cbr_list_folder(arena, folder, "*-*-*.json", NULL) : packages;
    CBR_FOR_EACH (const char, file, names) {
        cbr_list words = cbr_split(arena, cbr_replace(arena, file, ".json", ""), "-");
        if (words.count < 3)
            continue;
        words.count -= 2;
        package *found = NEW(arena, package);
        *found =
            (package){.name = cbr_join(arena, &words, "-"),
                      .version = cbr_format(arena, "%s=%s", (const char *)words.items[words.count],
                                            (const char *)words.items[words.count + 1]),
                      .record = cbr_path(arena, folder, file),
                      .base = environment,
                      .conda = true};
        cbr_list_add(arena, &packages, found);
    }
    return packages;
}

static const char *record_text(cbr_arena *arena, package *installed)
{
    if (!installed->text)
        installed->text = cbr_read_file(arena, installed->record, MAX_RECORD_BYTES, NULL);
    return installed->text = installed->text ? installed->text : "";
}

/* A RECORD line is PATH,HASH,SIZE, with the path in quotes if it has a comma. In conda's JSON each
 * path is a string. Either way a path is the text around ".so", up to the nearest delimiters. */
cbr_list package_libraries(cbr_arena *arena, package *installed)
{
    const char *text = record_text(arena, installed);
    cbr_list files = {0};
    string_map seen = {0};
    for (const char *end = text; (end = strstr(end, ".so"));) {
        const char *start = end;
        while (start > text && start[-1] != '\n' && start[-1] != '"')
            start--;
        end += strlen(".so");
        end += strspn(end, ".0123456789");
        const char *path = cbr_copy_part(arena, start, (size_t)(end - start));
        if ((*end != ',' && *end != '"') || map_get(&seen, path))
            continue;
        const char *line_end = installed->conda ? end : end + strcspn(end, "\r\n");
        const char *size = memrchr(end, ',', (size_t)(line_end - end));
        recorded_file *file = NEW(arena, recorded_file);
        *file =
            (recorded_file){path, size && size + 1 < line_end ? strtoll(size + 1, NULL, 10) : -1};
        map_put(arena, &seen, path, file);
        cbr_list_add(arena, &files, file);
        end = line_end;
    }
    return files;
}

bool installed_by_conda(cbr_arena *arena, const package *installed)
{
    const char *path = cbr_path(arena, cbr_folder_of(arena, installed->record), "INSTALLER");
    const char *installer = cbr_read_file(arena, path, 256, NULL);
    return installed->conda || (installer && cbr_starts_with(installer, "conda"));
}

bool package_lists(cbr_arena *arena, package *installed, const char *name)
{
    return strstr(record_text(arena, installed), name) != NULL;
}

static const char *path_in_line(cbr_arena *arena, const char *line)
{
    bool quoted = line[0] == '"';
    return cbr_copy_part(arena, line + quoted, strcspn(line + quoted, quoted ? "\"\n" : ",\n"));
}

cbr_list package_files(cbr_arena *arena, package *installed)
{
    cbr_list files = {0};
    const char *line = installed->conda ? "" : record_text(arena, installed);
    for (; *line; line += strcspn(line, "\n"), line += *line != '\0')
        cbr_list_add(arena, &files, path_in_line(arena, line));
    return files;
}

/* It has each file's path, and each top folder's name with a slash. */
static const string_map *entries_of(cbr_arena *arena, package *installed)
{
    string_map *entries = &installed->entries;
    cbr_list files = entries->count ? (cbr_list){0} : package_files(arena, installed);
    CBR_FOR_EACH (const char, path, files) {
        map_put(arena, entries, path, path);
        if (strchr(path, '/'))
            map_put(arena, entries, cbr_copy_part(arena, path, strcspn(path, "/") + 1), path);
    }
    return entries;
}

bool package_owns(cbr_arena *arena, package *installed, const char *top_folder)
{
    return map_get(entries_of(arena, installed), cbr_format(arena, "%s/", top_folder)) != NULL;
}

bool package_has_file(cbr_arena *arena, package *installed, const char *path)
{
    return map_get(entries_of(arena, installed), path) != NULL;
}
