#include "loader/search/modulefiles.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

/* A site may have thousands of modules on a slow filesystem. A root with few entries is taken to
 * hold categories, as in "devel/cuda/12.4", and only then is each entry listed. */
enum { MAX_CATEGORIES = 48, MAX_VISITS = 512, MAX_DEPTH = 4, MAX_MODULEFILE_BYTES = 1 << 16 };

typedef struct variable {
    const char *name, *value;
} variable;

typedef struct reader {
    cbr_arena *arena;
    cbr_modulefile *module;
    cbr_list variables;
} reader;

static size_t name_length(const char *text)
{
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
}

static void assign(reader *file, const char *name, const char *value)
{
    variable *added = cbr_list_new(file->arena, &file->variables, sizeof *added);
    if (added)
        *added = (variable){.name = name, .value = value};
}

static const char *value_of(const reader *file, const char *name, size_t length)
{
    const char *value = "";
    CBR_FOR_EACH (const variable, known, file->variables)
        if (strlen(known->name) == length && strncmp(known->name, name, length) == 0)
            value = known->value;
    return value;
}

/* A value is of use only as a path, so it need not grow beyond one. */
static size_t append(char value[PATH_MAX], size_t used, const char *piece, size_t length)
{
    if (length >= PATH_MAX - used)
        return used;
    memcpy(value + used, piece, length);
    return used + length;
}

/* Strings and variables, joined by ".." or by pathJoin(). */
static const char *lua_value(const reader *file, const char *at)
{
    char value[PATH_MAX];
    size_t used = 0;
    bool joining = false;
    while (*at && (*at != ',' || joining) && !cbr_starts_with(at, "--")) {
        size_t length = name_length(at);
        if (*at == '"' || *at == '\'') {
            length = strcspn(at + 1, *at == '"' ? "\"" : "'");
            used = append(value, used, at + 1, length);
            length += at[length + 1] ? 2 : 1;
        } else if (length) {
            const char *known = value_of(file, at, length);
            joining |= cbr_starts_with(at, "pathJoin");
            used = append(value, used, known, strlen(known));
        } else if (*at == ',') {
            used = append(value, used, "/", 1);
        }
        at += length ? length : 1;
    }
    return cbr_copy_part(file->arena, value, used);
}

/* One word, with $name, ${name} and $env(name) in it. */
static const char *tcl_value(const reader *file, const char *at)
{
    char value[PATH_MAX];
    size_t used = 0;
    while (*at) {
        if (*at == '$') {
            at += 1 + strspn(at + 1, "{:");
            at += cbr_starts_with(at, "env(") ? strlen("env(") : 0;
            const char *known = value_of(file, at, name_length(at));
            used = append(value, used, known, strlen(known));
            at += name_length(at);
        } else {
            used = append(value, used, at, !strchr("\"{})", *at));
            at++;
        }
    }
    return cbr_copy_part(file->arena, value, used);
}

static void set_environment(reader *file, const char *name, const char *value)
{
    static const char *const toolkit_variables[] = {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT",
                                                    "EBROOTCUDA"};
    cbr_arena *arena = file->arena;
    cbr_list paths = cbr_split(arena, value, ":");
    CBR_FOR_EACH (const char, path, paths) {
        if (path[0] == '/' && cbr_equal(name, "LD_LIBRARY_PATH"))
            cbr_list_add_once(arena, &file->module->library_path, path);
        for (size_t i = 0; path[0] == '/' && i < CBR_COUNT(toolkit_variables); i++)
            if (cbr_equal(name, toolkit_variables[i]))
                cbr_list_add_once(arena, &file->module->toolkit_folders,
                                  cbr_path(arena, path, "lib64"));
    }
    assign(file, name, value);
}

static void read_lua_line(reader *file, const char *line)
{
    line += cbr_starts_with(line, "local ") ? strlen("local ") : 0;
    line += strspn(line, " \t");
    const char *word = cbr_copy_part(file->arena, line, name_length(line));
    const char *rest = line + strlen(word) + strspn(line + strlen(word), " \t");
    const char *comma = strchr(rest, ',');
    if (*word && *rest == '=')
        assign(file, word, lua_value(file, rest));
    else if (comma && (cbr_equal(word, "prepend_path") || cbr_equal(word, "append_path") ||
                       cbr_equal(word, "setenv")))
        set_environment(file, lua_value(file, rest), lua_value(file, comma + 1));
}

static void read_tcl_line(reader *file, const char *line)
{
    cbr_list words = cbr_split(file->arena, line, " \t");
    if (words.count < 3)
        return;
    const char *command = words.items[0];
    const char *name = words.items[1];
    const char *value = tcl_value(file, words.items[words.count - 1]);
    if (cbr_equal(command, "set"))
        assign(file, name, value);
    else if (cbr_equal(command, "setenv"))
        set_environment(file, name, value);
    else if (cbr_equal(command, "prepend-path") || cbr_equal(command, "append-path"))
        set_environment(file, words.items[words.count - 2], value);
}

static void read_modulefile(cbr_arena *arena, const char *root, const char *relative,
                            cbr_list *modules)
{
    bool lua = cbr_ends_with(relative, ".lua");
    const char *name =
        cbr_copy_part(arena, relative, strlen(relative) - (lua ? strlen(".lua") : 0));
    cbr_list loaded = cbr_split(arena, cbr_getenv("LOADEDMODULES"), ":");
    const char *text =
        cbr_read_file(arena, cbr_path(arena, root, relative), MAX_MODULEFILE_BYTES, NULL);
    /* Only Lmod can load a file in Lua. */
    if (!text || cbr_list_has(&loaded, name) ||
        (lua ? cbr_getenv("MODULES_CMD") && !cbr_getenv("LMOD_CMD")
             : !cbr_starts_with(text, "#%Module")))
        return;
    reader file = {.arena = arena, .module = cbr_list_new(arena, modules, sizeof *file.module)};
    if (!file.module)
        return;
    file.module->name = name;
    assign(&file, "myModuleVersion", cbr_base_name(name));
    assign(&file, "myModuleName", cbr_folder_of(arena, name));
    assign(&file, "myModuleFullName", name);
    cbr_list lines = cbr_split(arena, text, "\r\n");
    CBR_FOR_EACH (const char, line, lines)
        (lua ? read_lua_line : read_tcl_line)(&file, line + strspn(line, " \t"));
}

static bool holds_any(const char *name, const cbr_list *words)
{
    CBR_FOR_EACH (const char, word, *words)
        if (cbr_find_in_any_case(name, word))
            return true;
    return false;
}

static void read_root(cbr_arena *arena, const char *root, const cbr_list *words, cbr_list *modules)
{
    cbr_list pending = cbr_list_folder(arena, root, "*", NULL);
    bool has_categories = pending.count <= MAX_CATEGORIES;
    size_t visits = 0;
    CBR_FOR_EACH (const char, relative, pending) {
        bool named = holds_any(relative, words);
        size_t depth = cbr_split(arena, relative, "/").count;
        if (!(named || (has_categories && depth == 1)) || depth > MAX_DEPTH ||
            visits++ >= MAX_VISITS)
            continue;
        int error = 0;
        cbr_list names = cbr_list_folder(arena, cbr_path(arena, root, relative), "*", &error);
        if (named && error == ENOTDIR)
            read_modulefile(arena, root, relative, modules);
        CBR_FOR_EACH (const char, name, names)
            /* A version such as 2.1-CUDA-12.4 marks a module that only uses CUDA. */
            if (named || !strchr("0123456789", name[0]))
                cbr_list_add(arena, &pending, cbr_path(arena, relative, name));
    }
}

cbr_list cbr_modulefiles_named(cbr_arena *arena, const cbr_list *words)
{
    cbr_list modules = {0};
    cbr_list roots = cbr_split(arena, cbr_getenv("MODULEPATH"), ":");
    CBR_FOR_EACH (const char, root, roots)
        read_root(arena, root, words, &modules);
    return modules;
}

/* A name without its version: "CUDA" for "CUDA/12.4.0", and "cuda-" for "cuda-12.4.0-gcc". */
static size_t family_length(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? (size_t)(slash - name) + 1 : strcspn(name, "0123456789");
}

const char *cbr_loaded_rival(cbr_arena *arena, const char *name)
{
    size_t length = family_length(name);
    cbr_list loaded = cbr_split(arena, cbr_getenv("LOADEDMODULES"), ":");
    CBR_FOR_EACH (const char, other, loaded)
        if (family_length(other) == length && cbr_compare_in_any_case(other, name, length) == 0)
            return other;
    return NULL;
}
