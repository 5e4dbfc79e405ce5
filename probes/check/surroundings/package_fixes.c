/* The commands that make an environment meet its packages' requirements. */
#include "probes/check/subjects/wheels/wheels.h"
#include "probes/check/surroundings/surroundings.h"

#include <string.h>

static const char *install(exam *state, const package *beside, const char *arguments)
{
    return cbr_format(state->arena, "%s %s", package_command(state, beside, "install"), arguments);
}

/* An index has no build with a local label such as +cu118, unless it is the builder's own. */
static const char *public_version(cbr_arena *arena, const package *installed)
{
    return cbr_copy_part(arena, installed->version, strcspn(installed->version, "+"));
}

static const char *pinned(cbr_arena *arena, const char *name, const char *version)
{
    return cbr_shell_word(arena, cbr_format(arena, "%s%s%s", name, *version ? "==" : "", version));
}

/* The wheel that the user gave for a package; NULL if the package is really installed. */
static const given_wheel *wheel_of(const exam *state, const package *installed)
{
    const wheel_home *home = home_around(state, installed->base);
    const placed_wheel *wheel = home ? wheel_named(home, installed->name) : NULL;
    return wheel ? wheel->given : NULL;
}

const char *requirement_line(exam *state, const requirement *wanted)
{
    cbr_arena *arena = state->arena;
    if (!wanted || !*wanted->versions)
        return "";
    const package *installed = package_named(state, wanted->by->base, wanted->name);
    const wheel_home *home = home_around(state, wanted->by->base);
    if (home && assumed_named(home, wanted->name))
        installed = NULL;
    return cbr_format(arena, "\nnote   %s %s requires %s%s", wanted->by->name, wanted->by->version,
                      requirement_text(arena, wanted),
                      installed ? cbr_format(arena, ", and %s is installed", installed->version)
                                : "");
}

const char *requirement_fix(exam *state, const requirement *wanted)
{
    return install(state, wanted->by,
                   cbr_shell_word(state->arena, requirement_text(state->arena, wanted)));
}

const char *reinstall_fix(exam *state, const package *installed)
{
    cbr_arena *arena = state->arena;
    if (wheel_of(state, installed))
        return "build the wheel again in a clean folder, with the Python that its name is for";
    return install(state, installed,
                   cbr_format(arena, "--force-reinstall --no-deps %s",
                              pinned(arena, installed->name, public_version(arena, installed))));
}

const char *missing_requirements_fix(exam *state, package *installed)
{
    cbr_arena *arena = state->arena;
    cbr_list words = {0};
    /* pip would install them along with a wheel. */
    if (installed_by_conda(arena, installed) || wheel_of(state, installed))
        return NULL;
    CBR_FOR_EACH (const requirement, wanted, *package_requirements(arena, installed))
        if (!wanted->extra && !cbr_starts_with(wanted->name, "nvidia-") &&
            !package_named(state, installed->base, wanted->name))
            cbr_list_add_once(arena, &words,
                              cbr_shell_word(arena, requirement_text(arena, wanted)));
    return words.count ? install(state, installed, cbr_join(arena, &words, " ")) : NULL;
}

/* An extra takes the newest of each wheel, which this driver or GPU may be too old for. */
static void add_caps(const subject *item, const trial *tried, int major, cbr_list *words)
{
    cbr_arena *arena = item->exam->arena;
    cbr_list editions = declared_editions(item, major);
    CBR_FOR_EACH (const cbr_edition, edition, editions) {
        cbr_window window = cbr_versions_that_suit(edition->library, major, tried->driver_version,
                                                   tried->gpus.oldest, tried->gpus.newest);
        const requirement *wanted = own_requirement_for(item, cbr_edition_soname(arena, edition));
        bool is_pin = false;
        const char *oldest = wanted ? oldest_allowed(arena, wanted->versions, &is_pin) : NULL;
        if (!wanted || window.empty || !window.below.count ||
            (oldest && !cbr_window_holds((cbr_window){.below = window.below},
                                         cbr_version_parse(oldest, NULL))))
            continue;
        cbr_list_add_once(arena, words,
                          cbr_shell_word(arena, cbr_format(arena, "%s<%s", wanted->name,
                                                           cbr_version_text(arena, window.below))));
    }
}

const char *extra_fix(const subject *item, const trial *tried, const requirement *wanted)
{
    cbr_arena *arena = item->exam->arena;
    cbr_list words = {0};
    const given_wheel *wheel = wheel_of(item->exam, wanted->by);
    const char *word =
        wheel ? wheel_word(arena, wheel, wanted->extra)
              : pinned(arena, cbr_format(arena, "%s[%s]", wanted->by->name, wanted->extra),
                       wanted->by->version);
    cbr_list_add(arena, &words, word);
    add_caps(item, tried, parse_wheel_name(arena, wanted->name).cuda_major, &words);
    const char *fix = install(item->exam, wanted->by, cbr_join(arena, &words, " "));
    return wheel ? cbr_format(arena, "%s\nand to judge it with that extra:\ncuprobe check %s", fix,
                              word)
                 : fix;
}

/* PyTorch's own extensions are released in step with it. For others the resolver finds the match,
 * by trying older releases until one's pin is met. */
static const char *version_in_step(cbr_arena *arena, const package *extension,
                                   const package *framework)
{
    enum { TORCHVISION_FOR_2_0 = 15 };
    cbr_version torch = cbr_version_parse(framework->version, NULL);
    if (!cbr_equal(framework->name, "torch") || torch.count < 2 || torch.part[0] != 2)
        return "";
    if (cbr_equal(extension->name, "torchvision"))
        return cbr_format(arena, "0.%d.*", torch.part[1] + TORCHVISION_FOR_2_0);
    return cbr_equal(extension->name, "torchaudio") && torch.part[1] < 11
               ? cbr_format(arena, "2.%d.*", torch.part[1])
               : "";
}

bool fits_framework(cbr_arena *arena, const package *extension, const package *framework,
                    const requirement *wanted)
{
    const char *in_step = version_in_step(arena, extension, framework);
    return (!wanted || version_satisfies(arena, framework->version, wanted->versions)) &&
           (!*in_step ||
            version_satisfies(arena, extension->version, cbr_format(arena, "==%s", in_step)));
}

/* PyTorch's builds for other CUDA releases, and their extensions, are on an index of its own. */
static const char *index_option(cbr_arena *arena, const package *framework)
{
    const char *label = strstr(framework->version, "+c");
    return label && cbr_equal(framework->name, "torch")
               ? cbr_format(
                     arena, " --index-url %s",
                     cbr_shell_word(arena, cbr_format(arena, "https://download.pytorch.org/whl/%s",
                                                      label + 1)))
               : "";
}

const char *matching_build_fix(exam *state, const package *extension, const package *framework,
                               const requirement *wanted)
{
    cbr_arena *arena = state->arena;
    const char *in_step = version_in_step(arena, extension, framework);
    if (wheel_of(state, extension))
        return cbr_format(arena,
                          "check it with the %s that it was built for, and have it require that; "
                          "or build it again for %s %s",
                          framework->name, framework->name, framework->version);
    const char *own = pinned(arena, extension->name, public_version(arena, extension));
    if (fits_framework(arena, extension, framework, wanted) && *in_step)
        return install(state, extension,
                       cbr_format(arena, "--force-reinstall --no-deps %s%s", own,
                                  index_option(arena, framework)));
    if (fits_framework(arena, extension, framework, wanted))
        return cbr_format(
            arena, "rebuild it for the installed %s:\n%s --no-binary %s %s", framework->name,
            install(state, extension,
                    "--force-reinstall --no-deps --no-cache-dir --no-build-isolation"),
            cbr_shell_word(arena, extension->name), own);
    const char *fix = install(state, extension,
                              cbr_format(arena, "%s %s%s", pinned(arena, extension->name, in_step),
                                         pinned(arena, framework->name, framework->version),
                                         index_option(arena, framework)));
    if (!wanted || version_satisfies(arena, framework->version, wanted->versions))
        return fix;
    return cbr_format(arena, "%s\nor install the %s that it was built for:\n%s", fix,
                      framework->name, requirement_fix(state, wanted));
}
