/* NVIDIA's repositories for apt and dnf: which of their packages suit, and whether they exist. */
#include "loader/base/c_locale.h"
#include "loader/explain/installers.h"
#include "loader/explain/order.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <fnmatch.h>
#include <string.h>

enum { MAX_LIST_BYTES = 64 << 20, MAX_SOURCE_BYTES = 1 << 16, NO_LAST_RELEASE = 99000 };

/* NVIDIA publishes a release only for the distributions of its day. These spans stand in for apt's
 * lists where those are absent or compressed. */
static const struct {
    const char *distribution;
    int first, last;
} spans[] = {
    {"ubuntu1804", 10000, 12010},
    {"ubuntu2004", 11000, 12090},
    {"ubuntu2204", 11070, NO_LAST_RELEASE},
    {"ubuntu2404", 12050, NO_LAST_RELEASE},
    {"debian11", 11050, 12060},
    {"debian12", 12030, NO_LAST_RELEASE},
    {"debian13", 13010, NO_LAST_RELEASE},
    {"rhel7", 10000, 12040},
    {"rhel9", 11070, NO_LAST_RELEASE},
    {"rhel10", 13000, NO_LAST_RELEASE},
};

typedef struct repository {
    cbr_arena *arena;
    const cbr_order *order;
    bool apt;
    int first, last; /* releases */
    cbr_list lists;  /* the texts of apt's lists of it */
} repository;

static cbr_list read_all(repository *source, const char *pattern, size_t limit, bool with_names)
{
    cbr_arena *arena = source->arena;
    cbr_list texts = {0};
    cbr_list paths =
        cbr_expand(arena, cbr_system_path(arena, source->order->machine, "/"), pattern);
    CBR_FOR_EACH (const char, path, paths) {
        const char *text = cbr_read_file(arena, path, limit, NULL);
        if (text)
            cbr_list_add(arena, &texts,
                         with_names ? cbr_format(arena, "%s %s", cbr_base_name(path), text) : text);
    }
    return texts;
}

static bool open_repository(repository *source)
{
    source->apt = cbr_package_system_of(source->arena, source->order->machine) == CBR_APT;
    cbr_list settings =
        read_all(source, source->apt ? "etc/apt/sources.list.d/cuda*" : "etc/yum.repos.d/cuda*",
                 MAX_SOURCE_BYTES, true);
    const char *text = cbr_join(source->arena, &settings, "\n");
    for (size_t i = 0; i < CBR_COUNT(spans); i++) {
        if (strstr(text, spans[i].distribution)) {
            source->first = spans[i].first;
            source->last = spans[i].last;
        }
    }
    if (settings.count && source->apt)
        source->lists = read_all(source, "var/lib/apt/lists/*cud*_Packages", MAX_LIST_BYTES, false);
    return settings.count > 0;
}

/* `package` is a name, with "=" and a pattern for its version if that matters. */
static bool is_listed(const repository *source, const char *package)
{
    cbr_arena *arena = source->arena;
    size_t length = strcspn(package, "=");
    const char *heading = cbr_format(arena, "Package: %.*s\n", (int)length, package);
    CBR_FOR_EACH (const char, list, source->lists) {
        for (const char *at = list; *heading && (at = strstr(at, heading)); at++) {
            const char *line = strstr(at, "\nVersion: ");
            const char *version = line ? line + strlen("\nVersion: ") : "";
            if (!package[length] ||
                CBR_IN_C_LOCALE(fnmatch(package + length + 1,
                                        cbr_copy_part(arena, version, strcspn(version, "\n")),
                                        0)) == 0)
                return true;
        }
    }
    return false;
}

/* Those that come apart have no release in their names, and were built for a while after their day.
 */
static bool is_in_span(const repository *source, const cbr_edition *edition, int release)
{
    enum { FIRST_RELEASE_WITHOUT_CUDNN_8 = 12030 };
    if (strchr(edition->apt, '@'))
        return release >= source->first && release <= source->last;
    if (edition->library == CBR_CUDNN && cbr_equal(edition->suffix, "8") &&
        source->first >= FIRST_RELEASE_WITHOUT_CUDNN_8)
        return false;
    return release / 1000 >= source->first / 1000 && release / 1000 <= source->last / 1000;
}

/* Returns NULL if the edition has no package that suits in this release. */
static const char *package_in(const repository *source, const cbr_edition *edition, int release)
{
    cbr_arena *arena = source->arena;
    const char *package = source->apt ? edition->apt : edition->dnf;
    cbr_version below = cbr_order_versions(source->order, edition).below;
    if (!package)
        return NULL;
    if (strchr(package, '@')) {
        if (!cbr_window_holds(cbr_order_releases(source->order, edition),
                              cbr_version_from_cuda(release)))
            return NULL;
        package = cbr_replace(arena, package, "@",
                              cbr_replace(arena, cbr_cuda_text(arena, release), ".", "-"));
    } else if (below.count >= 2 && !strchr(package, '*')) {
        /* Neither command takes a bound, so this names the last minor version within it. */
        package = cbr_format(arena, "%s%s%d.%d.*", package, source->apt ? "=" : "-", below.part[0],
                             below.part[1] - 1);
    }
    bool exists =
        source->lists.count ? is_listed(source, package) : is_in_span(source, edition, release);
    return exists ? package : NULL;
}

/* NVIDIA's packages do not bring the libraries that they link to. */
static cbr_list with_dependencies(cbr_arena *arena, const cbr_list *editions, int cuda_major)
{
    cbr_list all = {0};
    cbr_set linked = 0;
    CBR_FOR_EACH (const cbr_edition, edition, *editions) {
        cbr_list_add(arena, &all, edition);
        linked |= cbr_libraries[edition->library].links;
    }
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++)
        if (linked & CBR_BIT(id) && cbr_edition_of(id, cuda_major))
            cbr_list_add(arena, &all, cbr_edition_of(id, cuda_major));
    return all;
}

static cbr_list packages_in(const repository *source, const cbr_list *editions, int release)
{
    cbr_list packages = {0};
    CBR_FOR_EACH (const cbr_edition, edition, *editions) {
        const char *package = package_in(source, edition, release);
        if (!package)
            return (cbr_list){0};
        cbr_list_add_once(source->arena, &packages, package);
    }
    return packages;
}

/* True if a toolkit of this release is installed in part, and is not the one at fault. */
static bool is_installed(const repository *source, int release)
{
    const cbr_order *order = source->order;
    const char *folder =
        cbr_format(source->arena, "/usr/local/cuda-%s/", cbr_cuda_text(source->arena, release));
    if (order->replaced && strstr(order->replaced, folder))
        return false;
    bool found = false;
    for (cbr_library_id id = 0; id < CBR_DRIVER; id++) {
        CBR_FOR_EACH (const cbr_candidate, other, order->candidates[id]) {
            if (!strstr(other->path, folder) && !strstr(other->real_path, folder))
                continue;
            found = true;
            /* This very copy does not serve, and installing it again would change nothing. */
            CBR_FOR_EACH (const cbr_edition, edition, order->editions)
                if (edition->library == id)
                    return false;
        }
    }
    return found;
}

/* The best release completes a toolkit that is here. Next is the newest that is no newer than the
 * driver, and then the oldest that is. */
cbr_list cbr_repository_packages(cbr_arena *arena, const cbr_order *order)
{
    repository source = {.arena = arena, .order = order, .last = NO_LAST_RELEASE};
    cbr_list best = {0};
    if (!order->editions.count || !open_repository(&source))
        return best;
    int major = ((const cbr_edition *)order->editions.items[0])->cuda_major;
    cbr_list editions = with_dependencies(arena, &order->editions, major);
    for (const cbr_release *release = cbr_releases; release->cuda; release++) {
        cbr_list packages = release->cuda / 1000 == major
                                ? packages_in(&source, &editions, release->cuda)
                                : (cbr_list){0};
        if (packages.count && is_installed(&source, release->cuda))
            return packages;
        if (packages.count &&
            (!best.count || !order->driver_version || release->cuda <= order->driver_version))
            best = packages;
    }
    return best;
}
