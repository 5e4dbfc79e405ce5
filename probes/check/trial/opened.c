/* What the subject's own code opens at run time, going by the sonames that stand in it. */
#include "probes/check/trial/trial.h"

#include <string.h>

/* A compiler such as Triton works with the driver alone, and names a library for some extra. */
static bool needs_only_the_driver(const subject *item, const loaded *user)
{
    bool names_driver = false;
    CBR_FOR_EACH (const subject, other, item->exam->subjects) {
        if (!cbr_equal(other->group, item->group))
            continue;
        if (binary_gpu_code(other->file)->count)
            return false;
        names_driver |= cbr_list_has(binary_cuda_names(other->file), "libcuda.so.1");
    }
    return names_driver && binary_gpu_code(user->file)->count == 0;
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

/* Frameworks name a dozen of NVIDIA's other libraries that they can do without. Such a name counts
 * only in a file that the user named, and that shows no use of the catalog's. */
static void open_other_names(subject *item, trial *tried)
{
    if (!cbr_equal(item->path, item->operand) || is_nvidia_object(tried->root) ||
        is_in_use(tried, CBR_TOOLKIT_LIBRARIES))
        return;
    CBR_FOR_EACH (const char, name, binary_names(item->file)->others) {
        if (!is_nvidia_library(name) || owner_of(name) != CBR_NO_LIBRARY)
            continue;
        if (resolves_by_any_name(tried, tried->root, name))
            tried->uses_cuda = true;
        else
            open_by_name(item, tried, tried->root, name, CUBRIDGE_WARNING);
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
    open_other_names(item, tried);
}
