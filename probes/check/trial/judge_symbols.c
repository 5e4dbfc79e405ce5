/* Symbols that nothing defines. One without a version does not say whose it is, and in a library it
 * may be the host's. So it is laid at the door of the loaded library that defines its kin. */
#include "probes/check/trial/trial.h"

#include "probes/binary/mangling.h"

#include <string.h>

static bool is_named_for(cbr_arena *arena, const loaded *object, const char *family)
{
    const char *name = cbr_base_name(object->name);
    const char *stem = cbr_format(arena, "lib%s", family);
    return cbr_starts_with_in_any_case(name, stem) && strchr(".-", name[strlen(stem)]);
}

/* A library of that very name comes first. A user's neighbours hold copies of the inline functions
 * of what they all use, so the library that defines the most is the home of the family. */
static loaded *home_of(cbr_arena *arena, const trial *tried, const loaded *user, const char *family)
{
    loaded *home = NULL;
    size_t most = 0;
    CBR_FOR_EACH (loaded, object, tried->process.objects) {
        if (object == user || object == tried->root ||
            is_system_runtime(cbr_base_name(object->name)))
            continue;
        size_t count =
            is_named_for(arena, object, family) ? SIZE_MAX : count_family(object->file, family);
        home = count > most ? object : home;
        most = count > most ? count : most;
    }
    return home;
}

static loaded *cached_home_of(const subject *item, trial *tried, const loaded *user,
                              const char *symbol)
{
    cbr_arena *arena = item->exam->arena;
    const char *family = family_of_symbol(arena, symbol);
    const char *key = cbr_format(arena, "%s %s", family, user->path);
    loaded **home = map_get(&tried->homes, key);
    if (!home) {
        map_put(arena, &tried->homes, key, home = NEW(arena, loaded *));
        *home = *family ? home_of(arena, tried, user, family) : NULL;
    }
    return *home;
}

static const char *symbol_lines(exam *state, const char *symbol)
{
    const char *lines = map_get(&state->symbols, symbol);
    if (lines)
        return lines;
    const char *plain = demangled(state->arena, symbol);
    lines = cbr_equal(plain, symbol)
                ? cbr_format(state->arena, "needs  %s", symbol)
                : cbr_format(state->arena, "needs  %s\nsymbol %s", plain, symbol);
    map_put(state->arena, &state->symbols, symbol, lines);
    return lines;
}

static problem homeless_problem(const subject *item, const ldso_fault *fault)
{
    return (problem){.code = CUBRIDGE_SYMBOL_MISSING,
                     .severity = CUBRIDGE_ERROR,
                     .library = CBR_NO_LIBRARY,
                     .path = fault->user->path,
                     .message = cbr_format(
                         item->exam->arena,
                         "%s needs a symbol that none of its libraries defines\n%s",
                         cbr_base_name(fault->user->path), symbol_lines(item->exam, fault->name)),
                     .fix = "install the libraries that it was built with, or rebuild it here"};
}

/* NVIDIA's libraries only gain symbols. Others lose and change them too. */
static problem provider_problem(const subject *item, const ldso_fault *fault)
{
    cbr_arena *arena = item->exam->arena;
    const loaded *provider = fault->provider;
    const char *name = cbr_base_name(provider->name);
    const char *user = cbr_base_name(fault->user->path);
    bool grows = is_nvidia_object(provider) || fault->kind == LDSO_NO_VERSION;
    const char *headline = grows ? cbr_format(arena, "%s is too old for %s", name, user)
                                 : cbr_format(arena, "%s was built for another %s", user, name);
    problem found = {.code = CUBRIDGE_SYMBOL_MISSING,
                     .severity = CUBRIDGE_ERROR,
                     .library = owner_of(name),
                     .path = provider->path,
                     .message = cbr_format(arena, "%s\n%s\nfound  %s", headline,
                                           symbol_lines(item->exam, fault->name),
                                           describe_object(arena, provider)),
                     .fix = shadowing_fix(arena, provider),
                     .user = fault->user,
                     .provider = provider};
    if (is_system_runtime(name)) {
        found.code = CUBRIDGE_SYSTEM_LIBRARY_TOO_OLD;
        found.fix = found.fix
                        ? found.fix
                        : "use a build for this system, or run it in a newer system's container";
    } else if (found.library == CBR_DRIVER) {
        found.fix = CBR_FIX_OLD_DRIVER;
    } else if (found.library == CBR_NO_LIBRARY && !found.fix) {
        found.fix =
            grows ? cbr_format(arena, "install a newer %s", name)
                  : cbr_format(arena, "install the %s that it was built with, or rebuild it", name);
    }
    return found;
}

static problem unbound_problem(const subject *item, const trial *tried, const ldso_fault *fault)
{
    cbr_arena *arena = item->exam->arena;
    const loaded *provider = fault->provider;
    if (!provider)
        return homeless_problem(item, fault);
    const char *name = cbr_base_name(provider->name);
    const char *user = cbr_base_name(fault->user->path);
    const cbr_candidate *candidate = binary_candidate(provider->file);
    cbr_set majors = cbr_majors_of_name(cbr_parse_library_name(name));
    problem found = provider_problem(item, fault);
    const char *details = strchr(found.message, '\n');
    if (candidate && candidate->stand_in) {
        found.message =
            cbr_format(arena, "the stand-in for %s cannot serve %s%s", name, user, details);
        found.fix = NULL;
    } else if (found.library >= CBR_DRIVER) {
        return found;
    } else if (candidate && candidate->cuda_major && majors & CBR_BIT(tried->cuda_major) &&
               candidate->cuda_major != tried->cuda_major) {
        found.code = CUBRIDGE_WRONG_MAJOR;
        found.message = cbr_format(arena, "this %s belongs to CUDA %d; %s is built for CUDA %d%s",
                                   name, candidate->cuda_major, user, tried->cuda_major, details);
    } else if (is_nvidia_object(fault->user)) {
        found.code = CUBRIDGE_MIXED_INSTALLS;
        found.message = cbr_format(arena, "%s and %s come from different installs%s\nfound  %s",
                                   user, name, details, describe_object(arena, fault->user));
    }
    return found;
}

/* Only a preload comes before an RPATH. */
static void offer_spare(const subject *item, const ldso_fault *fault, problem *found)
{
    cbr_arena *arena = item->exam->arena;
    found->spare = find_spare_provider(item, fault);
    if (!found->spare || cbr_equal(fault->provider->found_by, "LD_PRELOAD"))
        return;
    found->fix = cbr_equal(fault->provider->found_by, "RPATH")
                     ? preload_fix(arena, "load the good copy first", found->spare)
                     : cbr_format(arena, "put the good copy first, before the program starts:\n%s",
                                  cbr_fix_library_path(arena, cbr_folder_of(arena, found->spare)));
}

void judge_unbound(subject *item, trial *tried, const ldso_fault *given)
{
    ldso_fault fault = *given;
    if (!fault.provider)
        fault.provider = cached_home_of(item, tried, fault.user, fault.name);
    if ((fault.provider && is_blamed(tried, fault.provider->path)) ||
        is_blamed(tried, fault.user->path))
        return;
    problem found = unbound_problem(item, tried, &fault);
    if (fault.provider)
        offer_spare(item, &fault, &found);
    /* A program starts without a function that is bound lazily, and may never call it. */
    if (found.library == CBR_NO_LIBRARY && fault.lazy && tried->root == tried->process.program)
        found.severity = CUBRIDGE_WARNING;
    if (found.library != CBR_DRIVER || item->exam->inquiry != ASK_NO_DRIVER)
        add_problem(item, tried, found);
}

/* Another copy of a loaded library is no help, since the first under a soname serves everyone. */
static bool neighbour_defines(const subject *item, const trial *tried, const char *folder,
                              const char *within, const char *symbol)
{
    const char *path = library_that_defines(item->exam, folder, within, symbol);
    const binary *file = path ? binary_at(&item->exam->ldso.files, path) : NULL;
    return file && !(file->elf.soname && map_get(&tried->process.by_name, file->elf.soname));
}

/* A package may load its libraries globally, so that they serve what does not link to them. */
static bool sister_defines(const subject *item, const trial *tried, const loaded *home,
                           const char *symbol)
{
    if (!item->site)
        return !cbr_equal(item->operand, item->path) &&
               neighbour_defines(item, tried, item->operand, item->operand, symbol);
    CBR_FOR_EACH (const char, site, *sites_around(item->exam, item->site)) {
        const char *within = !home ? site
                             : cbr_path_within(home->path, site)
                                 ? package_folder(item->exam->arena, site, home->path)
                                 : NULL;
        if (within && neighbour_defines(item, tried, site, within, symbol))
            return true;
    }
    return home && neighbour_defines(item, tried, item->site, item->group, symbol);
}

/* Python is written in C, so it has no C++ symbol to give. An unknown host may have any, unless a
 * library is named for it. */
static bool is_beyond_any_host(const subject *item, const loaded *home, const char *symbol)
{
    cbr_arena *arena = item->exam->arena;
    if (item->site)
        return home || (is_mangled(symbol) && is_python_module(item->path));
    return home &&
           (is_nvidia_object(home) || is_named_for(arena, home, family_of_symbol(arena, symbol)));
}

static void add_doubt(subject *item, trial *tried, const loaded *user, const char *symbol)
{
    cbr_arena *arena = item->exam->arena;
    ADD_PROBLEM(item, tried, .code = CUBRIDGE_CANNOT_TELL, .severity = CUBRIDGE_WARNING,
                .library = CBR_NO_LIBRARY, .path = user->path,
                .message = cbr_format(arena,
                                      "%s takes symbols from the program that loads it, which was "
                                      "not seen\n%s",
                                      cbr_base_name(user->path), symbol_lines(item->exam, symbol)),
                .fix = item->site
                           ? ""
                           : cbr_format(arena, "name that program too:\ncuprobe check %s PROGRAM",
                                        cbr_shell_word(arena, item->operand)));
}

static void add_newer_python(subject *item, trial *tried, const loaded *user, const char *symbol)
{
    const package *owner = package_of(item->exam, user->path);
    ADD_PROBLEM(item, tried, .code = CUBRIDGE_SYMBOL_MISSING, .severity = CUBRIDGE_ERROR,
                .library = CBR_NO_LIBRARY, .path = user->path,
                .message = cbr_format(item->exam->arena,
                                      "%s was built for another Python than this one\nneeds  %s",
                                      cbr_base_name(user->path), symbol),
                .fix =
                    owner ? reinstall_fix(item->exam, owner) : "build it again with this Python");
}

/* Each family costs a pass over every loaded symbol. A plugin with more of them than this has a
 * host that supplies them, so the rest stay a doubt. */
enum { MAX_FAMILIES = 256 };

static void judge_undefined_of(subject *item, trial *tried, loaded *user)
{
    const char *doubted = NULL;
    cbr_list symbols = ldso_undefined(&tried->process, user);
    CBR_FOR_EACH (const char, symbol, symbols) {
        if (host_defines(item, &tried->process, symbol))
            continue;
        if (tried->homes.count >= MAX_FAMILIES) {
            add_doubt(item, tried, user, symbol);
            return;
        }
        bool of_python = is_lacking_from_python(&tried->process, symbol);
        loaded *home = of_python ? NULL : cached_home_of(item, tried, user, symbol);
        if (sister_defines(item, tried, home, symbol))
            continue;
        if (of_python && !is_for_another_python(item->exam->arena, item->site, user->path)) {
            add_newer_python(item, tried, user, symbol);
            return;
        }
        if (!of_python && is_beyond_any_host(item, home, symbol)) {
            judge_unbound(item, tried,
                          &(ldso_fault){.kind = LDSO_NO_SYMBOL, .user = user, .name = symbol});
            return;
        }
        doubted = doubted ? doubted : symbol;
    }
    /* A package's plain library may be a plugin for a program that Python starts. */
    if (doubted && (!item->site || is_python_module(item->path)))
        add_doubt(item, tried, user, doubted);
}

/* With a library missing, any undefined symbol may be its. */
static bool lacks_a_library(const trial *tried, const loaded *user)
{
    CBR_FOR_EACH (const ldso_fault, fault, tried->process.faults)
        if ((fault->kind == LDSO_NOT_FOUND || fault->kind == LDSO_BAD_FILE) &&
            (fault->user == user || owner_of(fault->name) != CBR_DRIVER))
            return true;
    return false;
}

void judge_undefined(subject *item, trial *tried)
{
    CBR_FOR_EACH (loaded, object, tried->process.objects)
        if ((object == tried->root || !(is_system_object(object) || is_nvidia_object(object))) &&
            !lacks_a_library(tried, object))
            judge_undefined_of(item, tried, object);
}
