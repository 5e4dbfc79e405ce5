/* What the subject's own code opens at run time, going by the sonames that stand in it. */
#include "probes/check/trial/trial.h"

#include <string.h>

static bool has_gpu_code(const subject *item, const char *operand)
{
    (void)operand;
    return binary_gpu_code(item->file)->count > 0;
}

static bool names_driver(const subject *item, const char *operand)
{
    (void)operand;
    return cbr_list_has(binary_cuda_names(item->file), "libcuda.so.1");
}

/* A compiler such as Triton works with the driver alone, and names a library for some extra. */
static bool needs_only_the_driver(const subject *item, const loaded *user)
{
    return !any_of_its_group(item, has_gpu_code) && any_of_its_group(item, names_driver) &&
           binary_gpu_code(user->file)->count == 0;
}

/* How much it matters if a name that a binary holds does not resolve. Code that only might use a
 * library mentions it too, so a name is taken seriously where it is the main sign of CUDA. */
static cubridge_severity weight_of_name(const subject *item, const trial *tried, const loaded *user,
                                        const char *name, bool links_cuda)
{
    cbr_library_name parsed = cbr_parse_library_name(name);
    bool named_by_user = user == tried->root && cbr_equal(item->path, item->operand);
    if (parsed.library == CBR_NCCL)
        return CUBRIDGE_NOTE;
    if (!*parsed.suffix && item->site &&
        (links_cuda || is_in_named_environment(item) || needs_only_the_driver(item, user)))
        return CUBRIDGE_NOTE;
    /* A file that can put this library's name together too may hold this one only to compare. */
    if (parsed.library != CBR_DRIVER && *parsed.suffix &&
        binary_names(user->file)->bare & CBR_BIT(parsed.library) && !item->site &&
        binary_gpu_code(user->file)->count == 0 && !links_cuda)
        return CUBRIDGE_WARNING;
    if (!*parsed.suffix && links_cuda && parsed.library != CBR_DRIVER)
        return CUBRIDGE_WARNING;
    return parsed.library == CBR_DRIVER && !named_by_user ? CUBRIDGE_NOTE : CUBRIDGE_ERROR;
}

/* Several names for one library are alternatives. Returns the first that resolves, else the best.
 */
static const char *choose_name(trial *tried, loaded *user, cbr_library_id library)
{
    const char *best = NULL;
    for (int versioned = 1; versioned >= 0; versioned--) {
        CBR_FOR_EACH (const char, name, *binary_cuda_names(user->file)) {
            cbr_library_name parsed = cbr_parse_library_name(name);
            ldso_fault fault;
            if (parsed.library != library || (*parsed.suffix != '\0') != versioned)
                continue;
            if (ldso_open(&tried->process, user, name, &fault))
                return name;
            if (!best || (versioned && strverscmp(name, best) > 0))
                best = name;
        }
    }
    return best;
}

static void open_catalog_names(subject *item, trial *tried, loaded *user, bool links_cuda)
{
    for (cbr_library_id library = 0; library < CBR_LIBRARY_COUNT; library++) {
        const char *name =
            is_in_use(tried, CBR_BIT(library)) ? NULL : choose_name(tried, user, library);
        tried->names_driver |= name && library == CBR_DRIVER && is_named_package(item);
        if (name)
            open_by_name(item, tried, user, name,
                         weight_of_name(item, tried, user, name, links_cuda));
    }
}

static bool resolves_by_any_name(trial *tried, loaded *user, const char *name)
{
    ldso_fault fault;
    CBR_FOR_EACH (const char, other, binary_names(user->file)->others)
        if (strncmp(name, other, strcspn(name, ".") + 1) == 0 &&
            ldso_open(&tried->process, user, other, &fault))
            return true;
    return false;
}

static void add_absence(subject *item, trial *tried, const char *name, cubridge_severity severity)
{
    ldso_fault fault;
    ldso_search(&tried->process, tried->root, name, &fault);
    tried->uses_cuda |= severity > CUBRIDGE_NOTE && owner_of(name) != CBR_DRIVER;
    add_link_problem(item, tried, &fault, severity);
}

static bool links_to_cuda(const binary *file)
{
    CBR_FOR_EACH (const char, name, file->elf.needed)
        if (is_nvidia_library(name))
            return true;
    return false;
}

/* A program may keep its CUDA code in a plugin, which is then part of what it needs. */
static void open_plugin(trial *tried, const char *name)
{
    ldso_fault fault;
    const binary *file = ldso_search(&tried->process, tried->root, name, &fault);
    if (!file || !links_to_cuda(file) || cbr_equal(fault.found_by, "ld.so.cache") ||
        cbr_equal(fault.found_by, "default folder"))
        return;
    ldso_open(&tried->process, tried->root, name, &fault);
}

/* Frameworks name a dozen of NVIDIA's other libraries that they can do without. Such a name is
 * looked for only in a file that the user named, and is a doubt where that shows no other CUDA. */
static void open_other_names(subject *item, trial *tried)
{
    bool other_cuda = tried->uses_cuda;
    CBR_FOR_EACH (const char, name, binary_names(item->file)->others) {
        cbr_library_id owner = owner_of(name);
        if (!is_nvidia_library(name))
            open_plugin(tried, name);
        else if (owner < CBR_DRIVER ||
                 (owner == CBR_DRIVER && (other_cuda || item->exam->inquiry == ASK_NO_DRIVER)))
            continue;
        else if (resolves_by_any_name(tried, tried->root, name))
            tried->uses_cuda |= owner != CBR_DRIVER;
        else
            add_absence(item, tried, name,
                        is_in_use(tried, CBR_TOOLKIT_LIBRARIES) ? CUBRIDGE_NOTE : CUBRIDGE_WARNING);
    }
}

/* Paths are usually a list of places to try, so one that exists is enough. */
static void open_paths(subject *item, trial *tried)
{
    const cbr_list *paths = &binary_names(item->file)->paths;
    for (int must_exist = 1; must_exist >= 0; must_exist--) {
        CBR_FOR_EACH (const char, path, *paths) {
            cbr_library_id library = cbr_parse_library_name(cbr_base_name(path)).library;
            ldso_fault fault;
            if (library >= CBR_DRIVER || is_in_use(tried, CBR_BIT(library)) ||
                (must_exist && !cbr_exists(path)))
                continue;
            loaded *object = ldso_open(&tried->process, tried->root, path, &fault);
            tried->uses_cuda = true;
            add_use(item, tried,
                    (use){.library = library,
                          .name = cbr_base_name(path),
                          .user = tried->root,
                          .object = object,
                          .by_name = true});
            if (!object)
                ADD_PROBLEM(item, tried, .code = CUBRIDGE_LIBRARY_MISSING,
                            .severity = CUBRIDGE_WARNING, .library = CBR_NO_LIBRARY, .path = path,
                            .message =
                                cbr_format(item->exam->arena, "%s may open %s, which is not there",
                                           cbr_base_name(item->path), path),
                            .fix = "install that CUDA release there, or rebuild the program for "
                                   "the one that is here");
        }
    }
}

static bool had_needs_stripped(loaded *user)
{
    const cbr_symbols *symbols = binary_symbols(user->file);
    for (size_t i = 0; i < symbols->version_count; i++) {
        const char *name = symbols->versions[i].file;
        if (name && is_nvidia_library(name) && !cbr_list_has(&user->file->elf.needed, name))
            return true;
    }
    return false;
}

/* Some wheels have DT_NEEDED entries taken out, and load those libraries from Python instead. The
 * symbol versions give that away, and the names stay behind in the string table. */
static void open_stripped_needs(subject *item, trial *tried, loaded *user)
{
    const cbr_symbols *symbols = binary_symbols(user->file);
    const char *end =
        had_needs_stripped(user) ? symbols->strings + symbols->strings_size : symbols->strings;
    for (const char *name = symbols->strings; name < end; name += strlen(name) + 1)
        if (is_nvidia_library(name) && strstr(name, ".so") &&
            cbr_parse_library_name(name).library != CBR_DRIVER &&
            !cbr_list_has(&user->file->elf.needed, name))
            open_by_name(item, tried, user, name, CUBRIDGE_ERROR);
}

/* The subject and its direct dependencies are read. Further down, the system's libraries mention
 * CUDA for their own ends, and where the subject links CUDA the rest is not worth its size. */
void open_named_libraries(subject *item, trial *tried)
{
    bool links_cuda = is_in_use(tried, CBR_TOOLKIT_LIBRARIES);
    CBR_FOR_EACH (loaded, object, tried->process.objects) {
        bool near = object == tried->root ||
                    (object->loader == tried->root && !cbr_equal(object->found_by, "LD_PRELOAD"));
        if (is_nvidia_object(object) || (!near && (is_system_object(object) || links_cuda)))
            continue;
        open_stripped_needs(item, tried, object);
        open_catalog_names(item, tried, object, links_cuda);
    }
    if (!links_cuda && item->site)
        open_declared_libraries(item, tried);
    if (cbr_equal(item->path, item->operand) && !is_nvidia_object(tried->root)) {
        open_paths(item, tried);
        open_other_names(item, tried);
    }
}
