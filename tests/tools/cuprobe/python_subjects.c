#include "python_subjects.h"

#include "loader/base/text.h"

#include <sys/stat.h>

static cbr_arena arena;

void put_venv(void)
{
    put_gpu_system("580.65.06", "");
    put_text("/venv/pyvenv.cfg", "home = /usr/bin\n");
    put_text("/venv/bin/python", "#!/bin/sh\nexec \"$@\"\n");
    chmod(at("/venv/bin/python"), 0755);
    put_text("/venv/bin/pip", "");
    set_path("VIRTUAL_ENV", "/venv");
}

void put_distribution(const char *name, const char *version, const char *files,
                      const char *requirements)
{
    const char *info = text(SITE "/%s-%s.dist-info", cbr_replace(&arena, name, "-", "_"), version);
    put_text(text("%s/RECORD", info), text("%s,,\n", cbr_replace(&arena, files, " ", ",,\n")));
    put_text(text("%s/METADATA", info),
             text("Name: %s\n%s%s\n", name, *requirements ? "Requires-Dist: " : "",
                  cbr_replace(&arena, requirements, "\n", "\nRequires-Dist: ")));
}

const char *with_symbols(const char *defined, const char *imported)
{
    const char *source = "";
    cbr_list own = cbr_split(&arena, defined, " ");
    cbr_list others = cbr_split(&arena, imported, " ");
    CBR_FOR_EACH (const char, name, own)
        source = text("%sint %s(void) { return 0; }\n", source, name);
    CBR_FOR_EACH (const char, name, others)
        source = text("%sint %s(); void *wants_%s = %s;\n", source, name, name, name);
    put_text("/symbols.c", source);
    return "symbols.c";
}

const char *verdict_of(const char *path)
{
    static const char key[] = "\"verdict\": \"";
    bool fails = *errors_of(path);
    const char *start = strstr(output, key);
    assert_non_null(start);
    start += strlen(key);
    const char *verdict = cbr_copy_part(&arena, start, strcspn(start, "\""));
    assert_int_equal(fails, cbr_equal(verdict, "will-not-load"));
    assert_int_equal(strstr(output, "\"settle_with\": \"cuprobe ") != NULL,
                     cbr_equal(verdict, "cannot-tell"));
    return verdict;
}
