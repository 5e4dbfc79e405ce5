/* What is in the process before a library is loaded, and may supply the symbols that it lacks. */
#include "probes/check/surroundings/surroundings.h"

#include <string.h>

/* These only spare a lone plugin a doubt. Any other host is believed once its file is named. */
static bool is_interpreter_symbol(const char *symbol)
{
    static const char *const starts[] = {
        "Py",    "_Py",   "HPy",     "Rf_",     "R_",      "Rprintf",  "REprintf", "lua",
        "napi_", "node_", "uv_",     "_ZN2v8",  "_ZNK2v8", "_ZN4node", "rb_",      "ruby_",
        "Tcl_",  "Perl_", "PL_",     "jl_",     "ijl_",    "zend_",    "JNI_",     "JVM_",
        "enif_", "caml_", "__asan_", "__tsan_", "__ubsan_"};
    for (size_t i = 0; i < CBR_COUNT(starts); i++)
        if (cbr_starts_with(symbol, starts[i]))
            return true;
    return false;
}

static bool defines(binary *file, const char *symbol)
{
    return file && cbr_symbols_define(binary_symbols(file), symbol, NULL);
}

static bool system_library_defines(ldso_process *process, const char *name, const char *symbol)
{
    ldso_fault where;
    return defines(ldso_search(process, NULL, name, &where), symbol);
}

static bool interpreter_defines(const ldso_process *process, const char *symbol)
{
    if (process->started)
        CBR_FOR_EACH (const loaded, object, process->started->objects)
            if (defines(object->file, symbol))
                return true;
    return false;
}

bool is_lacking_from_python(const ldso_process *process, const char *symbol)
{
    return (cbr_starts_with(symbol, "Py") || cbr_starts_with(symbol, "_Py")) &&
           interpreter_defines(process, "PyModule_Create2") &&
           !interpreter_defines(process, symbol);
}

/* Any host has the C library's parts, and any that loads C++ has its runtime too. */
static bool runtime_defines(const subject *item, ldso_process *process, const char *symbol)
{
    static const char *const names[] = {"libc.so.6",     "libm.so.6",     "libpthread.so.0",
                                        "libdl.so.2",    "librt.so.1",    "libutil.so.1",
                                        "libgcc_s.so.1", "libstdc++.so.6"};
    binary *python = python_of(item);
    for (size_t i = 0; i < CBR_COUNT(names); i++)
        if (system_library_defines(process, names[i], symbol))
            return true;
    if (python)
        CBR_FOR_EACH (const char, name, python->elf.needed)
            if (system_library_defines(process, name, symbol))
                return true;
    return defines(python, symbol);
}

bool host_defines(const subject *item, ldso_process *process, const char *symbol)
{
    if ((is_interpreter_symbol(symbol) && !is_lacking_from_python(process, symbol)) ||
        runtime_defines(item, process, symbol))
        return true;
    return definers_find(item->exam->arena, &item->exam->hosts, symbol) != NULL;
}

const char *library_that_defines(exam *state, const char *folder, const char *within,
                                 const char *symbol)
{
    cbr_arena *arena = state->arena;
    const char *key = cbr_format(arena, "%s//%s", folder, within);
    definers *libraries = map_get(&state->definers, key);
    if (!libraries) {
        map_put(arena, &state->definers, key, libraries = NEW(arena, definers));
        CBR_FOR_EACH (const char, path, *libraries_below(state, folder))
            if (cbr_path_within(path, within) && !strstr(path, "/stubs/"))
                definers_add(arena, libraries, binary_at(&state->ldso.files, path), path);
    }
    return definers_find(arena, libraries, symbol);
}
