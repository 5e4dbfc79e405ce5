#include "subjects.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/elf/file.h"
#include "loader/search/process.h"

#include <stdlib.h>

static cbr_arena arena;

void put_system(void)
{
    cbr_list objects = cbr_loaded_objects(&arena);
    CBR_FOR_EACH (const char, path, objects) {
        const char *name = cbr_base_name(path);
        if (cbr_starts_with(name, "libc.so") || cbr_starts_with(name, "ld-linux") ||
            cbr_starts_with(name, "libdl.so"))
            put_link(text("/usr/lib64/%s", name), path);
    }
    setenv("PATH", "/usr/bin:/bin", 1);
    set_path("HOME", "/home");
    put_text("/home/.profile", "");
}

void put_gpu_system(const char *release, const char *settings)
{
    put_system();
    put_driver(release, settings);
    put_library("/usr/lib64/libnvidia-ptxjitcompiler.so.1", NULL, "", "", "");
}

static const char *source_for(const char *set, const cbr_list *libraries, const char *opens)
{
    char *minor = NULL;
    long cuda = set && set[0] == '1' ? 1000 * strtol(set, &minor, 10) : 0;
    const char *source = "#include <dlfcn.h>\n";
    const char *sum = "0";
    CBR_FOR_EACH (const char, library, *libraries) {
        const char *symbol =
            text("%sSince%ld", library, minor ? cuda + 10 * strtol(minor + 1, NULL, 10) : 0);
        source = text("%sint %s(); void *use_%s = %s;\n", source,
                      minor ? symbol : text("%sGetProperty", library), library,
                      minor ? symbol : text("%sGetProperty", library));
    }
    cbr_list names = cbr_split(&arena, opens, " ");
    CBR_FOR_EACH (const char, name, names)
        sum = text("%s + !dlopen(\"%s\", RTLD_NOW)", sum, name);
    return text("%sint main(void) { return %s; }\n", source, sum);
}

void put_program(const char *path, const char *set, const char *libraries, const char *opens,
                 const char *flags)
{
    cbr_list names = cbr_split(&arena, libraries, " ");
    const char *folder = built(text("tests/fixtures/cuda/%s", set ? set : ""));
    const char *files = "";
    CBR_FOR_EACH (const char, name, names)
        files = text("%s %s/lib%s.so.*", files, cbr_shell_word(&arena, folder), name);
    put_text("/source.c", source_for(set, &names, opens));
    put_text(path, "");
    assert_exits(0,
                 "cd $ROOT && cc -w -fPIC source.c -o %s "
                 "-Wl,--no-as-needed,-z,now,--allow-shlib-undefined %s %s -ldl",
                 cbr_shell_word(&arena, at(path)), files, flags);
}

void put_library(const char *path, const char *set, const char *libraries, const char *opens,
                 const char *flags)
{
    put_program(path, set, libraries, opens,
                text("-shared -Wl,-soname,%s %s", cbr_base_name(path), flags));
}

const char *gpu_code(const char *images)
{
    cbr_list words = cbr_split(&arena, images, " ");
    const char *source = text(".section .note.GNU-stack,\"\"\n.section .nv_fatbin,\"a\"\n.long "
                              "0xba55ed50\n.short 1, 16\n.quad %zu\n",
                              72 * words.count);
    CBR_FOR_EACH (const char, word, words) {
        bool ptx = word[0] == 'p';
        char *rest = NULL;
        long sm = strtol(strchr(word, '_') + 1, &rest, 10);
        source = text("%s.short %d, 0x101\n.long 64\n.quad 8, 0\n.short %c, %c\n.long %ld\n.quad "
                      "0, %d, 0, 0, 0\n",
                      source, ptx ? 1 : 2, ptx ? rest[3] : '7', ptx ? rest[1] : '1', sm,
                      *rest == 'a'   ? 0x100011
                      : *rest == 'f' ? 0x200011
                                     : 0x11);
    }
    put_text("/gpu.s", source);
    return "gpu.s";
}

const char *errors_of(const char *path)
{
    static const char error[] = "\", \"severity\": \"error\"";
    int status = shell("$BIN/cuprobe check --timeout 2 --json %s",
                       path[0] == '/' ? cbr_shell_word(&arena, at(path)) : path);
    cbr_list codes = {0};
    for (const char *end = output; (end = strstr(end, error)); end++) {
        const char *start = (const char *)memrchr(output, '"', (size_t)(end - output)) + 1;
        cbr_list_add(&arena, &codes, cbr_copy_part(&arena, start, (size_t)(end - start)));
        assert_null(memmem(end, strcspn(end, "\n"), "\"fix\": \"\"", strlen("\"fix\": \"\"")));
    }
    if (status != (codes.count > 0))
        fail_msg("exited with %d:\n%s", status, output);
    return cbr_join(&arena, &codes, " ");
}

void assert_repaired(const char *program)
{
    const char *word = cbr_shell_word(&arena, at(program));
    assert_prints("\"fix\": \"cuprobe run -- ");
    assert_int_not_equal(shell("%s", word), 0);
    assert_exits(0, "$BIN/cuprobe run -- %s", word);
    assert_string_equal(output, "");
}
