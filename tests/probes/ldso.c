/* The model of ld.so against the real one, on seeded random layouts. */
#include "tests/support/machine.h"

#include "loader/base/files.h"
#include "loader/base/text.h"
#include "loader/elf/ldcache.h"
#include "probes/binary/ldso.h"
#include "tools/workloads/random.h"

#include <stdlib.h>
#include <unistd.h>

enum { LIBRARIES = 4, FOLDERS = 4, LAYOUTS = 48 };

static cbr_arena arena;
static uint64_t seed;

static int below(int limit)
{
    return (int)(random_bits(&seed) % (uint64_t)limit);
}

static const char *random_folders(bool with_origin)
{
    static const char *const relative[] = {"$ORIGIN", "${ORIGIN}/../d%d", "$ORIGIN/../d%d/",
                                           "$ORIGINAL"};
    cbr_list folders = {0};
    for (int count = 1 + below(3); count > 0; count--) {
        const char *number = text("%d", below(FOLDERS));
        cbr_list_add(&arena, &folders,
                     with_origin && below(2) ? cbr_replace(&arena, relative[below(4)], "%d", number)
                                             : at(text("/t/d%s", number)));
    }
    return cbr_join(&arena, &folders, ":");
}

/* Library i needs some later ones. It is linked against the newest build of each. */
static const char *random_link_flags(int first_needed)
{
    const char *flags = "--no-as-needed --allow-shlib-undefined";
    for (int i = first_needed; i < LIBRARIES; i++)
        if (below(2) || i == 0)
            flags = text("%s use%d.o newest/lib%d.so", flags, i, i);
    if (below(3))
        flags = text("%s --%s-new-dtags -rpath '%s'", flags, below(2) ? "enable" : "disable",
                     random_folders(true));
    return flags;
}

static const char *random_copy(int library, const char *path)
{
    int kind = below(40);
    if (kind == 0)
        return text("echo damaged > %s", path);
    if (kind <= 2)
        return text("cp newest/lib%d.so %s; printf '\\1' | dd of=%s bs=1 seek=4 conv=notrunc",
                    library, path, path);
    if (kind <= 6)
        return text("ln -s ../d%d/lib%d.so %s", below(FOLDERS), library, path);
    return text("ld -shared -soname lib%d.so -o %s %s --version-script %s.map %s", library, path,
                kind == 7 || kind == 8 ? "none.o" : text("define%d.o", library),
                kind == 9 || kind == 10 ? "old" : "new", random_link_flags(library + 1));
}

static void put_objects(void)
{
    const char *script =
        "cd $ROOT && mkdir newest && echo 'int none;' | cc -fPIC -c -xc - -o none.o &&"
        "echo 'int main(void) { return 0; }' | cc -fPIC -c -xc - -o main.o";
    setenv("PATH", "/usr/bin:/bin:/usr/sbin:/sbin", 1);
    put_text("/new.map", "V1 { global: none; }; V2 { global: f*; local: *; };");
    put_text("/old.map", "V1 { global: *; };");
    for (int i = 0; i < LIBRARIES; i++)
        script = text("%s && echo 'void f%d(void) {}' | cc -fPIC -c -xc - -o define%d.o && echo "
                      "'void f%d(); static void *p = f%d;' |"
                      " cc -fPIC -c -xc - -o use%d.o && ld -shared -soname lib%d.so -o "
                      "newest/lib%d.so define%d.o --version-script new.map",
                      script, i, i, i, i, i, i, i, i);
    assert_exits(0, "%s", script);
}

static void put_layout(void)
{
    const char *script = "cd $ROOT; rm -rf t; mkdir -p t/bin t/link t/d0 t/d1 t/d2 "
                         "t/d3/glibc-hwcaps/x86-64-v2; ln -s ../bin/app t/link/app";
    for (int library = 0; library < LIBRARIES; library++)
        for (int folder = 0; folder <= FOLDERS; folder++)
            if (folder < FOLDERS ? below(4) != 0 : below(12) == 0)
                script =
                    text("%s; %s", script,
                         random_copy(library,
                                     folder < FOLDERS
                                         ? text("t/d%d/lib%d.so", folder, library)
                                         : text("t/d3/glibc-hwcaps/x86-64-v2/lib%d.so", library)));
    const char *flags = cbr_replace(&arena, random_link_flags(0), " ", " -Xlinker ");
    assert_exits(0, "%s; cc main.o -o t/bin/app -Xlinker %s", script, flags);
}

typedef struct tally {
    int complete, not_found, bad_file, unbound;
} tally;

static void compare_objects(const ldso_process *process)
{
    size_t predicted = 0;
    size_t actual = 0;
    const char *rest = output;
    CBR_FOR_EACH (const loaded, object, process->objects) {
        if (object == process->program || !cbr_starts_with(object->path, at("/t/")))
            continue;
        predicted++;
        rest = strstr(rest, text("%s (0x", object->path));
        if (!rest)
            fail_msg("%s is not among these, or not in its place:\n%s", object->path, output);
        rest = rest ? rest : "";
    }
    cbr_list lines = cbr_split(&arena, output, "\n");
    CBR_FOR_EACH (const char, line, lines)
        actual += strstr(line, at("/t/")) && strstr(line, " (0x");
    assert_int_equal(predicted, actual);
}

static void compare_faults(const ldso_process *process, tally *seen)
{
    int kinds[LDSO_NO_SYMBOL + 1] = {0};
    CBR_FOR_EACH (const ldso_fault, fault, process->faults) {
        if (fault->kind == LDSO_BAD_FILE) {
            assert_prints(text("error while loading shared libraries: %s", fault->path));
            seen->bad_file++;
            return;
        }
        kinds[fault->kind]++;
    }
    compare_objects(process);
    assert_int_equal(kinds[LDSO_NOT_FOUND] > 0, strstr(output, "=> not found") != NULL);
    if (kinds[LDSO_NOT_FOUND]) {
        seen->not_found++;
        return;
    }
    assert_int_equal(kinds[LDSO_NO_VERSION] > 0, strstr(output, "version `V2' not found") != NULL);
    if (!kinds[LDSO_NO_VERSION])
        assert_int_equal(kinds[LDSO_NO_SYMBOL] > 0, strstr(output, "undefined symbol") != NULL);
    *(process->faults.count ? &seen->unbound : &seen->complete) += 1;
}

static void use_own_cache(ldso_machine *model)
{
    put_text("/ld.so.conf",
             text("%s\n%s\n", at(text("/t/d%d", below(3))), at(text("/t/d%d", below(3)))));
    assert_exits(0, "ldconfig -X -i -C $ROOT/cache -f $ROOT/ld.so.conf");
    string_map *cache = NEW(&arena, string_map);
    cbr_list entries = cbr_ldcache_read(&arena, at("/cache"));
    CBR_FOR_EACH (const cbr_cache_entry, entry, entries)
        if (!map_get(cache, entry->name))
            map_put(&arena, cache, entry->name, entry->path);
    map_put(&arena, &model->caches, "/etc/ld.so.cache", cache);
}

static void compare_layouts(bool with_cache, int count)
{
    const cbr_machine real = {.root = ""};
    tally seen = {0};
    put_objects();
    for (int layout = 0; layout < count; layout++) {
        seed = (uint64_t)layout + (with_cache ? 1000 : 0);
        put_layout();
        ldso_machine model;
        ldso_machine_read(&arena, &real, &model);
        if (with_cache)
            use_own_cache(&model);
        ldso_process process = {&model,
                                {below(5) ? random_folders(true) : "",
                                 below(6) ? "" : text("lib%d.so", below(LIBRARIES))}};
        const char *program = at(below(2) ? "/t/bin/app" : "/t/link/app");
        ldso_start(&process, binary_at(&model.files, program), program, NULL);
        ldso_bind(&process, true);
        shell("%s env LD_TRACE_LOADED_OBJECTS=1 LD_WARN=1 LD_BIND_NOW=1 LD_LIBRARY_PATH='%s' "
              "LD_PRELOAD=%s %s",
              with_cache ? "bwrap --dev-bind / / --ro-bind $ROOT/cache /etc/ld.so.cache" : "",
              process.environment.library_path, process.environment.preload, program);
        compare_faults(&process, &seen);
    }
    print_message("%d load, %d lack a file, %d meet a bad one, %d lack a symbol\n", seen.complete,
                  seen.not_found, seen.bad_file, seen.unbound);
    assert_true(seen.complete > count / 10 && seen.not_found > count / 10 && seen.unbound &&
                (seen.bad_file || with_cache));
}

MACHINE_TEST(random_layouts)
{
    compare_layouts(false, LAYOUTS);
}

static void compare_with_cache(void)
{
    compare_layouts(true, LAYOUTS / 2);
}

/* Only a mount namespace can give the real ld.so another cache. */
TEST(random_layouts_with_a_cache)
{
    // NOLINTNEXTLINE(cert-env33-c)
    if (system("bwrap --dev-bind / / true 2>/dev/null") != 0)
        skip();
    on_new_machine(compare_with_cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_layouts),
        cmocka_unit_test(random_layouts_with_a_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
