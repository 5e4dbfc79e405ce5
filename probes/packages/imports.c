#include "probes/packages/imports.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <string.h>

/* Importing TensorFlow reaches about 3,000 modules. */
enum { MAX_MODULES = 50000, MAX_DEPTH = 1000, MAX_SOURCE_BYTES = 64 << 20, MAX_NAME_BYTES = 1024 };

typedef struct module {
    const char *name, *path;
    const char *source; /* NULL for a native module, or a package without __init__.py */
    cbr_list folders;   /* of a package; a namespace package may have several */
} module;

typedef struct importer {
    cbr_arena *arena;
    module top; /* whose folders are the search path */
    string_map listings, modules;
    bool follows; /* else it only finds a name */
    int depth;
    imports found;
} importer;

/* Python prefers a package to a native module, and that to a source file. */
static int rank_of(const char *entry)
{
    if (!strchr(entry, '.'))
        return 3;
    return cbr_ends_with(entry, ".so") ? 2 : cbr_equal(strchr(entry, '.'), ".py");
}

/* The entry of a folder that each module name stands for. */
static const string_map *listing_of(importer *state, const char *folder)
{
    cbr_arena *arena = state->arena;
    string_map *listing = map_get(&state->listings, folder);
    if (listing)
        return listing;
    map_put(arena, &state->listings, folder, listing = NEW(arena, string_map));
    cbr_list entries = cbr_list_folder(arena, folder, "*", NULL);
    CBR_FOR_EACH (const char, entry, entries) {
        const char *name = cbr_copy_part(arena, entry, strcspn(entry, "."));
        const char *rival = map_get(listing, name);
        if (rank_of(entry) > (rival ? rank_of(rival) : 0))
            map_put(arena, listing, name, entry);
    }
    return listing;
}

static module *find_child(importer *state, const module *parent, const char *child)
{
    module found = {0};
    CBR_FOR_EACH (const char, folder, parent->folders) {
        const char *entry = map_get(listing_of(state, folder), child);
        const char *path = entry ? cbr_path(state->arena, folder, entry) : NULL;
        const char *init = path ? cbr_path(state->arena, path, "__init__.py") : NULL;
        if (!path || (!strchr(entry, '.') && !cbr_exists(cbr_path(state->arena, path, "."))))
            continue;
        if (strchr(entry, '.')) {
            found = (module){.path = path, .source = cbr_ends_with(path, ".py") ? path : NULL};
            break;
        }
        if (cbr_exists(init))
            found = (module){.path = path, .source = init};
        found.path = found.path ? found.path : path;
        cbr_list_add(state->arena, &found.folders, path);
        if (found.source)
            break;
    }
    return found.path ? memcpy(NEW(state->arena, module), &found, sizeof found) : NULL;
}

static void read_module(importer *state, const module *user);

/* A module runs as soon as it is found, which gives the order in which Python loads libraries. */
// NOLINTBEGIN(misc-no-recursion): bounded by MAX_DEPTH
static void enter(importer *state, module *found, const char *name)
{
    found->name = name;
    map_put(state->arena, &state->modules, name, found);
    map_put(state->arena, &state->found.files, found->path, found);
    if (!strchr(name, '.'))
        cbr_list_add(state->arena, &state->found.packages, found->path);
    if (!strchr(name, '.') || cbr_ends_with(found->path, ".so"))
        cbr_list_add(state->arena, &state->found.order, found->path);
    if (cbr_ends_with(found->path, ".so")) {
        const char *file = cbr_base_name(found->path);
        size_t length = (size_t)(file - found->path) + strcspn(file, ".");
        map_put(state->arena, &state->found.natives,
                cbr_copy_part(state->arena, found->path, length), found);
    }
    state->found.incomplete |= state->depth == MAX_DEPTH;
    if (state->follows && found->source && state->depth < MAX_DEPTH) {
        state->depth++;
        read_module(state, found);
        state->depth--;
    }
}

/* Importing a.b imports a first. Returns the last of them, or NULL if one is not there. */
static const module *reach(importer *state, const char *name)
{
    const module *parent = &state->top;
    for (const char *part = name; parent && *part; part += *part == '.') {
        char prefix[MAX_NAME_BYTES] = {0};
        size_t start = (size_t)(part - name);
        part += strcspn(part, ".");
        state->found.incomplete |= state->modules.count == MAX_MODULES;
        if (part - name >= MAX_NAME_BYTES || state->modules.count == MAX_MODULES)
            return NULL;
        memcpy(prefix, name, (size_t)(part - name));
        module *child = map_get(&state->modules, prefix);
        if (!child && (child = find_child(state, parent, prefix + start))) {
            enter(state, child, cbr_copy(state->arena, prefix));
        }
        if (!child && start == 0 && !map_get(&state->found.absent, prefix))
            map_put(state->arena, &state->found.absent, prefix, state);
        parent = child;
    }
    return parent;
}

/* Each leading dot of a relative name goes one package up, starting from the module's own. */
static const char *absolute_name(cbr_arena *arena, const module *user, const char *name)
{
    size_t dots = strspn(name, ".");
    if (dots == 0)
        return name;
    cbr_list parts = cbr_split(arena, user->name, ".");
    size_t up = dots - (user->folders.count > 0);
    parts.count = parts.count > up ? parts.count - up : 0;
    if (name[dots])
        cbr_list_add(arena, &parts, name + dots);
    return cbr_join(arena, &parts, ".");
}

/* The statement is "import A as B, C" or "from A import B as C, D", without its comments. */
static void follow_statement(importer *state, cbr_arena *scratch, const module *user,
                             const char *statement)
{
    cbr_list words = cbr_split(scratch, statement, " \t\r\n,()\\");
    const char *base = NULL;
    size_t first = 1;
    if (words.count > 3 && cbr_equal(words.items[0], "from")) {
        const module *from = reach(state, absolute_name(scratch, user, words.items[1]));
        if (!from || !from->name || from->folders.count == 0)
            return;
        base = from->name;
        first = 3;
    } else if (!cbr_starts_with(statement, "import ")) {
        return;
    }
    for (size_t i = first; i < words.count; i++) {
        const char *name = words.items[i];
        if (cbr_equal(name, "as"))
            i++;
        else
            reach(state, base ? cbr_format(scratch, "%s.%s", base, name) : name);
    }
}

/* Returns the statement at `*text`, which brackets or a backslash may continue, and moves past it.
 */
static const char *take_statement(cbr_arena *scratch, const char **text)
{
    cbr_list lines = {0};
    for (bool open = false, more = true; more && **text;) {
        const char *line = cbr_copy_part(scratch, *text, strcspn(*text, "#;\r\n"));
        cbr_list_add(scratch, &lines, line);
        open = (open || strchr(line, '(')) && !strchr(line, ')');
        more = open || cbr_ends_with(line, "\\");
        *text = strchrnul(*text, '\n');
        *text += more && **text;
    }
    return cbr_join(scratch, &lines, " ");
}

/* Documentation often shows imports, so the long strings are stepped over. */
static const char *next_line(const char *text)
{
    for (; *(text += strcspn(text, "\n#\"'")) && *text != '\n'; text++) {
        const char quotes[] = {*text, *text, *text, '\0'};
        if (*text == '#')
            text = strchrnul(text, '\n') - 1;
        else if (cbr_starts_with(text, quotes) && !(text = strstr(text + 3, quotes)))
            return "";
        else if (cbr_starts_with(text, quotes))
            text += 2;
    }
    return *text ? text + 1 : text;
}

static bool opens_cuda(const char *text)
{
    static const char *const signs[] = {"libcuda", "libcublas", "libcudnn", "nvrtc",
                                        "libnvidia-ml"};
    bool opens = strstr(text, "CDLL") || strstr(text, "LoadLibrary");
    for (size_t i = 0; opens && i < CBR_COUNT(signs); i++)
        if (strstr(text, signs[i]))
            return true;
    return strstr(text, "load_nvidia_dynamic_lib") != NULL;
}

static void read_module(importer *state, const module *user)
{
    cbr_arena scratch = {0};
    const char *text = cbr_read_file(&scratch, user->source, MAX_SOURCE_BYTES, NULL);
    state->found.incomplete |= !text;
    if (text && !state->found.opens_cuda &&
        cbr_path_within(user->source, state->found.packages.items[0]) && opens_cuda(text))
        state->found.opens_cuda = user->source;
    if (text && cbr_starts_with(text, CBR_BYTE_ORDER_MARK))
        text += 3;
    for (; text && *text; text = next_line(text))
        if (cbr_starts_with(text, "import ") || cbr_starts_with(text, "from "))
            follow_statement(state, &scratch, user, take_statement(&scratch, &text));
    cbr_arena_free(&scratch);
}

// NOLINTEND(misc-no-recursion)

const char *find_module(cbr_arena *arena, const cbr_list *folders, const char *name)
{
    importer state = {.arena = arena, .top = {.folders = *folders}};
    const module *found = reach(&state, name);
    return found ? found->path : NULL;
}

imports follow_imports(cbr_arena *arena, const cbr_list *folders, const char *name)
{
    importer state = {.arena = arena, .top = {.folders = *folders}, .follows = true};
    reach(&state, name);
    return state.found;
}
