/* The stand-ins that ld.so would take, and what they cannot do. */
#include "probes/check/trial/trial.h"

cbr_list stand_ins_of(cbr_arena *arena, const trial *tried)
{
    cbr_list stand_ins = {0};
    CBR_FOR_EACH (const loaded, object, tried->process.objects)
        if (binary_is_stand_in(object->file))
            cbr_list_add(arena, &stand_ins, object);
    return stand_ins;
}

const loaded *library_behind(const trial *tried, const loaded *object)
{
    if (!binary_is_stand_in(object->file))
        return NULL;
    CBR_FOR_EACH (const char, name, object->file->elf.needed)
        if (cbr_parse_library_name(name).library == binary_library(object->file))
            return map_get(&tried->process.by_name, name);
    return NULL;
}

int major_behind_stand_ins(const trial *tried)
{
    int newest = 0;
    CBR_FOR_EACH (const loaded, object, tried->process.objects) {
        const loaded *behind = library_behind(tried, object);
        const cbr_candidate *real = behind ? binary_candidate(behind->file) : NULL;
        /* What lies beside a cuDNN is too weak a sign of its major to fail a subject on. */
        bool sure =
            real && (real->library != CBR_CUDNN || real->verified || real->folder->packages);
        if (sure && real->cuda_major > newest)
            newest = real->cuda_major;
    }
    return newest;
}

void add_unserved_imports(cbr_arena *arena, const cbr_list *stand_ins, const loaded *user,
                          cbr_list *refused, cbr_list *undefined)
{
    const cbr_symbols *symbols = binary_symbols(user->file);
    for (size_t i = 1; i < symbols->count && !binary_is_stand_in(user->file); i++) {
        cbr_import import;
        if (!cbr_symbols_import(symbols, i, &import))
            continue;
        CBR_FOR_EACH (const loaded, stand_in, *stand_ins) {
            binary *file = stand_in->file;
            if (import.file && !cbr_equal(import.file, file->elf.soname))
                continue;
            if (binary_refuses(file, import.name))
                cbr_list_add_once(arena, refused, import.name);
            else if (import.file &&
                     !cbr_symbols_define(binary_symbols(file), import.name, import.version))
                cbr_list_add_once(arena, undefined, import.name);
        }
    }
}

/* Binaries import far more than one run calls, so this does not stop a repair. */
static void warn_of_refusals(subject *item, trial *tried, const cbr_list *stand_ins,
                             const loaded *user)
{
    cbr_arena *arena = item->exam->arena;
    cbr_list refused = {0};
    cbr_list undefined = {0};
    add_unserved_imports(arena, stand_ins, user, &refused, &undefined);
    if (refused.count)
        ADD_PROBLEM(item, tried, .code = CUBRIDGE_UNSUPPORTED, .severity = CUBRIDGE_WARNING,
                    .library = CBR_NO_LIBRARY, .path = shown_path(user),
                    .message =
                        cbr_format(arena,
                                   "%s imports functions for which the stand-ins return "
                                   "\"not supported\"\nneeds  %s",
                                   cbr_base_name(user->path), cbr_join(arena, &refused, ", ")),
                    .fix = "if it calls one of them, install the real libraries of its major");
}

static void judge_blas_pair(subject *item, trial *tried, const loaded *stand_in)
{
    cbr_arena *arena = item->exam->arena;
    cbr_library_name own = cbr_parse_library_name(stand_in->file->elf.soname);
    if (own.library != CBR_CUBLAS && own.library != CBR_CUBLASLT)
        return;
    cbr_library_id partner = own.library == CBR_CUBLAS ? CBR_CUBLASLT : CBR_CUBLAS;
    const loaded *other =
        map_get(&tried->process.by_name,
                cbr_format(arena, "lib%s.so.%s", cbr_libraries[partner].name, own.suffix));
    if (other && !binary_is_stand_in(other->file))
        ADD_PROBLEM(item, tried, .code = CUBRIDGE_MIXED_INSTALLS, .severity = CUBRIDGE_ERROR,
                    .library = partner, .path = other->path,
                    .message =
                        cbr_format(arena,
                                   "cuBLAS and cuBLASLt must both be real or both be "
                                   "stand-ins\nfound  %s\nfound  %s",
                                   describe_object(arena, stand_in), describe_object(arena, other)),
                    .fix = "take both from one folder");
}

void judge_stand_ins(subject *item, trial *tried)
{
    cbr_list stand_ins = stand_ins_of(item->exam->arena, tried);
    if (stand_ins.count == 0)
        return;
    CBR_FOR_EACH (const loaded, stand_in, stand_ins)
        judge_blas_pair(item, tried, stand_in);
    CBR_FOR_EACH (const loaded, user, tried->process.objects)
        warn_of_refusals(item, tried, &stand_ins, user);
}
