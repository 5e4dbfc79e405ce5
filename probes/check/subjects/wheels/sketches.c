/* NVIDIA's wheels, laid out as the real ones are. Their libraries are sketches, which define
 * whatever the given wheels import from them. */
#include "probes/binary/sketch.h"
#include "probes/check/subjects/wheels/wheels.h"

#include <errno.h>
#include <string.h>

/* One wheel in the making. */
typedef struct drawing {
    exam *state;
    const wheel_home *home;
    const cbr_list *users; /* the binaries of the given wheels */
    const assumed_wheel *wheel;
    const char *folder; /* of its libraries, below site-packages */
    cbr_list files;
    int error;
} drawing;

/* The word that a library's functions begin with, such as "nccl". */
static const char *prefix_of(cbr_arena *arena, const char *soname)
{
    static const char *const others[][2] = {
        {"libcudart.", "cuda"}, {"libnvToolsExt.", "nvtx"}, {"libnpp", "npp"}};
    for (size_t i = 0; i < CBR_COUNT(others); i++)
        if (cbr_starts_with(soname, others[i][0]))
            return others[i][1];
    return cbr_copy_part(arena, soname + strlen("lib"), strcspn(soname + strlen("lib"), "._-"));
}

/* TensorRT's few C functions are named as createInferRuntime_INTERNAL is. */
static bool is_named_for(const char *symbol, const char *prefix)
{
    if (cbr_equal(prefix, "nvinfer") || cbr_equal(prefix, "nvonnxparser"))
        return cbr_find_in_any_case(symbol, prefix + strlen("nv")) != NULL;
    const char *name = symbol + strspn(symbol, "_");
    if (cbr_starts_with(symbol, "_ZN"))
        name = symbol + strlen("_ZN") + strspn(symbol + strlen("_ZN"), "K0123456789");
    return cbr_starts_with_in_any_case(name, prefix);
}

static void add_export(cbr_arena *arena, cbr_distinct *seen, sketch *library, cbr_export symbol)
{
    const char *key = cbr_format(arena, "%s@%s", symbol.name, symbol.version ? symbol.version : "");
    if (cbr_distinct_add(arena, seen, key))
        cbr_list_add(arena, &library->exports,
                     memcpy(NEW(arena, cbr_export), &symbol, sizeof symbol));
}

/* A symbol with a version names its library. Any other is known by how it begins. */
static void add_exports(const drawing *work, sketch *library)
{
    cbr_arena *arena = work->state->arena;
    const char *prefix = prefix_of(arena, library->soname);
    cbr_distinct seen = {0};
    CBR_FOR_EACH (binary, user, *work->users) {
        const cbr_symbols *symbols = binary_symbols(user);
        cbr_import wanted;
        for (size_t i = 1; i < symbols->count; i++)
            if (cbr_symbols_import(symbols, i, &wanted) &&
                (wanted.file ? cbr_equal(wanted.file, library->soname)
                             : is_named_for(wanted.name, prefix)))
                add_export(arena, &seen, library, (cbr_export){wanted.name, wanted.version});
        /* A version must be defined even if only weak symbols have it. */
        for (size_t i = 0; i < symbols->version_count; i++) {
            const cbr_symbol_version *version = &symbols->versions[i];
            if (version->file && cbr_equal(version->file, library->soname))
                add_export(arena, &seen, library, (cbr_export){version->name, version->name});
        }
    }
}

/* Two wheels may have one file, as those of cuRAND for two majors do. */
static void draw(drawing *work, sketch library)
{
    cbr_arena *arena = work->state->arena;
    const char *name = cbr_path(arena, work->folder, library.soname);
    const char *path = cbr_path(arena, work->home->site, name);
    cbr_list_add_once(arena, &work->files, name);
    if (work->error || cbr_exists(path))
        return;
    library.runpath = library.runpath ? library.runpath : "$ORIGIN";
    add_exports(work, &library);
    if (!sketch_write(arena, path, &library))
        work->error = errno;
}

static void link_to(cbr_arena *arena, sketch *library, const cbr_edition *needed)
{
    cbr_list_add_once(arena, &library->needed, cbr_edition_soname(arena, needed));
}

static void draw_edition(drawing *work, const cbr_edition *edition)
{
    cbr_arena *arena = work->state->arena;
    sketch library = {.soname = cbr_edition_soname(arena, edition), .runpath = "$ORIGIN"};
    cbr_list needs = needs_of_wheel(arena, edition, work->wheel->version);
    CBR_FOR_EACH (const wheel_need, need, needs) {
        const cbr_edition *needed = cbr_edition_of(need->needed, edition->cuda_major);
        library.runpath = cbr_format(arena, "%s:$ORIGIN/../../../%s", library.runpath,
                                     cbr_wheel_folder(arena, needed, NULL));
        if (need->is_linked)
            link_to(arena, &library, needed);
    }
    CBR_FOR_EACH (const cbr_edition, other, work->wheel->editions)
        if (other != edition &&
            cbr_libraries[edition->library].same_release & CBR_BIT(other->library))
            link_to(arena, &library, other);
    work->folder = cbr_wheel_folder(arena, edition, work->wheel->version);
    draw(work, library);

    cbr_version version = cbr_version_parse(work->wheel->version, NULL);
    version.count = 2;
    const char *suffix =
        edition->library == CBR_NVRTC ? cbr_version_text(arena, version) : edition->suffix;
    for (const cbr_part *part = edition->parts; part && part->stem; part++)
        draw(work, (sketch){.soname = cbr_format(arena, "%s.so.%s", part->stem, suffix),
                            .runpath = library.runpath});
}

/* A wheel holds more than the catalog lists, as cuFFT's holds libcufftw.so.11. One that the catalog
 * lacks is named for its libraries. */
static bool also_holds(const drawing *work, const char *soname)
{
    cbr_arena *arena = work->state->arena;
    if (cbr_parse_any_library_name(soname).library != CBR_NO_LIBRARY || strchr(soname, '/'))
        return false;
    CBR_FOR_EACH (const cbr_edition, edition, work->wheel->editions) {
        const char *start =
            cbr_format(arena, "lib%s", prefix_of(arena, cbr_edition_soname(arena, edition)));
        if ((cbr_starts_with(soname, start) ||
             (edition->library == CBR_CUBLAS && cbr_starts_with(soname, "libnvblas."))) &&
            cbr_ends_with(soname, cbr_format(arena, ".so.%s", edition->suffix)))
            return true;
    }
    return !work->wheel->editions.count &&
           is_named_for_library(arena, parse_wheel_name(arena, work->wheel->name), soname);
}

static const char *folder_by_name(cbr_arena *arena, const char *name)
{
    nvidia_wheel wheel = parse_wheel_name(arena, name);
    return strstr(name, "-cu1") ? cbr_format(arena, "nvidia/%s/lib", wheel.component)
                                : cbr_format(arena, "nvidia/cu%d/lib", wheel.cuda_major);
}

static int install_wheel(drawing work)
{
    cbr_arena *arena = work.state->arena;
    const assumed_wheel *wheel = work.wheel;
    if (!wheel->editions.count)
        work.folder = folder_by_name(arena, wheel->name);
    CBR_FOR_EACH (const cbr_edition, edition, wheel->editions)
        draw_edition(&work, edition);
    CBR_FOR_EACH (const binary, user, *work.users)
        CBR_FOR_EACH (const char, soname, user->elf.needed)
            if (also_holds(&work, soname))
                draw(&work, (sketch){.soname = soname});
    /* The version may be the packager's own text. */
    const char *dist_info =
        cbr_format(arena, "%s-%.*s.dist-info", cbr_replace(arena, wheel->name, "-", "_"),
                   (int)strspn(wheel->version, "0123456789.post"), wheel->version);
    return work.error ? work.error
                      : write_package_record(arena, work.home->site, dist_info, &work.files);
}

bool install_assumed_wheels(exam *state, const wheel_home *home)
{
    cbr_list users = {0};
    CBR_FOR_EACH (const placed_wheel, wheel, home->wheels) {
        cbr_list paths = binaries_of(state, wheel);
        CBR_FOR_EACH (const char, path, paths)
            cbr_list_add(state->arena, &users, binary_at(&state->ldso.files, path));
    }
    CBR_FOR_EACH (const assumed_wheel, wheel, home->assumed) {
        drawing work = {.state = state, .home = home, .users = &users, .wheel = wheel};
        int error = wheel->version ? install_wheel(work) : 0;
        if (error) {
            cbr_fail(state->report, CUBRIDGE_IO_ERROR, "set TMPDIR to a folder with room in it",
                     "the temporary folder cannot be written: %s",
                     cbr_error_text(state->arena, error));
            return false;
        }
    }
    return true;
}
