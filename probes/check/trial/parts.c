/* What NVIDIA's libraries open by name once they run, which ldd cannot see. */
#include "probes/check/trial/trial.h"

#include <string.h>

/* cuDNN 9 tries its own full version first, then ever shorter names. */
static loaded *open_cudnn_part(cbr_arena *arena, trial *tried, loaded *front, const cbr_part *part,
                               ldso_fault *fault)
{
    cbr_version version = binary_candidate(front->file)->version;
    loaded *object = NULL;
    for (version.count = version.part[0] >= 9 ? version.count : 1; version.count && !object;
         version.count--)
        object = ldso_open(
            &tried->process, front,
            cbr_format(arena, "%s.so.%s", part->stem, cbr_version_text(arena, version)), fault);
    return object;
}

/* The catalog only says which parts are required. A release names the rest itself. */
static void open_new_cudnn_parts(subject *item, trial *tried, loaded *front)
{
    cbr_arena *arena = item->exam->arena;
    CBR_FOR_EACH (const char, name, binary_names(front->file)->all) {
        cbr_part part = {.stem = cbr_copy_part(arena, name, strcspn(name, "."))};
        ldso_fault fault = {0};
        bool known = false;
        for (const cbr_part *listed =
                 cbr_parts_of(CBR_CUDNN, binary_candidate(front->file)->version.part[0]);
             listed && listed->stem; listed++)
            known |= cbr_equal(listed->stem, part.stem);
        if (!known && cbr_starts_with(name, "libcudnn_") &&
            !open_cudnn_part(arena, tried, front, &part, &fault) && fault.kind == LDSO_BAD_FILE)
            add_link_problem(item, tried, &fault, CUBRIDGE_ERROR);
    }
}

static void open_cudnn_parts(subject *item, trial *tried, loaded *front)
{
    const cbr_candidate *cudnn = binary_candidate(front->file);
    for (const cbr_part *part = cbr_parts_of(CBR_CUDNN, cudnn->version.part[0]); part && part->stem;
         part++) {
        ldso_fault fault = {0};
        if (!open_cudnn_part(item->exam->arena, tried, front, part, &fault) &&
            (part->required || fault.kind == LDSO_BAD_FILE))
            add_link_problem(item, tried, &fault, CUBRIDGE_ERROR);
    }
    open_new_cudnn_parts(item, tried, front);
}

/* NVRTC 11 has no run path, so even the file beside it may be out of reach. */
static void open_builtins(subject *item, trial *tried, loaded *nvrtc)
{
    cbr_version version = binary_candidate(nvrtc->file)->version;
    const char *name = cbr_format(item->exam->arena, "libnvrtc-builtins.so.%d.%d", version.part[0],
                                  version.part[1]);
    ldso_fault fault;
    /* A wheel's private copy has been patched to open builtins of another name. */
    if (version.count >= 2 && !binary_candidate(nvrtc->file)->renamed &&
        !ldso_open(&tried->process, nvrtc, name, &fault))
        add_link_problem(item, tried, &fault, CUBRIDGE_ERROR);
}

void open_parts(subject *item, trial *tried)
{
    CBR_FOR_EACH (loaded, object, tried->process.objects) {
        cbr_library_id library = binary_library(object->file);
        const cbr_candidate *candidate =
            library == CBR_CUDNN || library == CBR_NVRTC ? binary_candidate(object->file) : NULL;
        if (!candidate || candidate->stand_in || candidate->flaw.code == CUBRIDGE_STUB_LIBRARY)
            continue;
        if (library == CBR_CUDNN)
            open_cudnn_parts(item, tried, object);
        else
            open_builtins(item, tried, object);
    }
}

static cbr_version version_in_file_name(const loaded *object)
{
    const char *suffix = strstr(cbr_base_name(object->file->real_path), ".so.");
    return cbr_version_parse(suffix ? suffix + strlen(".so.") : "", NULL);
}

static bool of_one_release(cbr_arena *arena, const loaded *a, const loaded *b)
{
    cbr_version first = version_in_file_name(a);
    cbr_version second = version_in_file_name(b);
    return cbr_equal(cbr_folder_of(arena, a->file->real_path),
                     cbr_folder_of(arena, b->file->real_path)) ||
           (first.count == 3 && second.count == 3 && cbr_version_compare(first, second) == 0);
}

/* A wheel that carries only the front library means it to serve any release of its major. */
static void judge_cudnn_release(subject *item, trial *tried, const loaded *front)
{
    cbr_arena *arena = item->exam->arena;
    const loaded *first = binary_candidate(front->file)->renamed ? NULL : front;
    CBR_FOR_EACH (const loaded, part, tried->process.objects) {
        /* Older releases never ask for the part that 9.20 is known to. */
        bool never_opened = strstr(part->name, "tensor_ir") &&
                            cbr_version_compare(binary_candidate(front->file)->version,
                                                (cbr_version){2, {9, 20}}) < 0;
        if (part->loader != front || !cbr_starts_with(part->name, "libcudnn_") || never_opened)
            continue;
        first = first ? first : part;
        if (of_one_release(arena, first, part))
            continue;
        ADD_PROBLEM(
            item, tried, .code = CUBRIDGE_MIXED_INSTALLS, .severity = CUBRIDGE_ERROR,
            .library = CBR_CUDNN, .path = part->path,
            .message = cbr_format(
                arena, "cuDNN's sub-libraries come from two installs\nfound  %s\nfound  %s",
                describe_object(arena, first), describe_object(arena, part)),
            .fix = cbr_format(
                arena, "make both cuDNN installs the same release, or take %s off the library path",
                cbr_shell_word(arena, cbr_folder_of(arena, part->path))));
        return;
    }
}

/* A cuDNN's CUDA major is known by its own answer or, failing that, by the cuBLAS that its parts
 * name. */
static int cuda_major_of_cudnn(const trial *tried, const loaded *front)
{
    const cbr_candidate *cudnn = binary_candidate(front->file);
    CBR_FOR_EACH (const loaded, part, tried->process.objects) {
        const cbr_list *lists[] = {&part->file->elf.needed, NULL};
        if (cudnn->verified && cudnn->cuda_major)
            break;
        if (part != front && !cbr_starts_with(part->name, "libcudnn_"))
            continue;
        lists[1] = binary_cuda_names(part->file);
        for (size_t i = 0; i < CBR_COUNT(lists); i++)
            CBR_FOR_EACH (const char, name, *lists[i])
                if (cbr_starts_with(name, "libcublas") &&
                    cbr_only_member(cbr_majors_of_name(cbr_parse_library_name(name))))
                    return cbr_only_member(cbr_majors_of_name(cbr_parse_library_name(name)));
    }
    return cudnn->verified || cudnn->folder->packages ? cudnn->cuda_major : 0;
}

/* With its own major's cuBLAS within reach it works, at the price of two in one process. */
static void judge_cudnn_major(subject *item, trial *tried, loaded *front)
{
    cbr_arena *arena = item->exam->arena;
    int built_for = cuda_major_of_cudnn(tried, front);
    if (!built_for || !tried->cuda_major || built_for == tried->cuda_major)
        return;
    ldso_fault fault;
    const char *cublas = cbr_edition_soname(arena, cbr_edition_of(CBR_CUBLASLT, built_for));
    bool works = map_get(&tried->process.by_name, cublas) ||
                 ldso_search(&tried->process, front, cublas, &fault);
    binary_candidate(front->file)->cuda_major = built_for;
    /* With stand-ins, a newer major in the process is what was asked for. */
    if (works && stand_ins_of(arena, tried).count)
        return;
    ADD_PROBLEM(item, tried, .code = CUBRIDGE_WRONG_MAJOR,
                .severity = works ? CUBRIDGE_WARNING : CUBRIDGE_ERROR, .library = CBR_CUDNN,
                .path = front->path,
                .message = cbr_format(
                    arena, "this cuDNN is built for CUDA %d; %s is built for CUDA %d\nfound  %s",
                    built_for, cbr_base_name(item->path), tried->cuda_major,
                    describe_object(arena, front)));
}

/* The catalog knows of those whose names are put together at run time. */
static const char *companion_of(subject *item, const loaded *user, cbr_library_id id)
{
    const cbr_library *library = &cbr_libraries[binary_library(user->file)];
    int major = binary_candidate(user->file)->cuda_major;
    const cbr_edition *edition = major ? cbr_edition_of(id, major) : NULL;
    if (!edition || id == binary_library(user->file))
        return NULL;
    const char *name = cbr_edition_soname(item->exam->arena, edition);
    bool listed = library->companions & CBR_BIT(id) && major >= library->companions_since;
    return listed || cbr_list_has(binary_cuda_names(user->file), name) ? name : NULL;
}

static void note_absent_companions(subject *item, trial *tried, loaded *user)
{
    cbr_arena *arena = item->exam->arena;
    const cbr_library *library = &cbr_libraries[binary_library(user->file)];
    for (cbr_library_id id = CBR_FIRST_CORE;
         id < CBR_DRIVER && binary_library(user->file) < CBR_DRIVER; id++) {
        const char *name = companion_of(item, user, id);
        ldso_fault fault;
        if (name && !map_get(&tried->process.by_name, name) &&
            !ldso_search(&tried->process, user, name, &fault) &&
            !package_supplies(item, user, name))
            ADD_PROBLEM(item, tried, .code = CUBRIDGE_LIBRARY_MISSING, .severity = CUBRIDGE_NOTE,
                        .library = id, .path = name,
                        .message = cbr_format(
                            arena, "%s does not resolve; only some features of %s open it", name,
                            library->title),
                        .fix = "");
    }
}

void judge_parts(subject *item, trial *tried)
{
    CBR_FOR_EACH (loaded, object, tried->process.objects) {
        if (!binary_candidate(object->file) || binary_is_stand_in(object->file))
            continue;
        if (binary_library(object->file) == CBR_CUDNN) {
            judge_cudnn_major(item, tried, object);
            judge_cudnn_release(item, tried, object);
        }
        note_absent_companions(item, tried, object);
    }
}
