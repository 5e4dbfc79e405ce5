/* Loads the libraries that a plugin's host would load first, and then has ld.so resolve every
 * symbol of the plugin, as `ldd -r` does. Its constructors need the real host, so they are not run.
 *
 *     relocate PLUGIN SONAME... */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

static const char *interpreter(void)
{
    Dl_info own = {0};
    dladdr((void *)getauxval(AT_BASE), &own); // NOLINT(performance-no-int-to-ptr)
    return own.dli_fname;
}

int main(int argc, char **argv)
{
    char *preloads = NULL;
    size_t size = 0;
    const char *ld_so = interpreter();
    FILE *list = argc > 2 && ld_so ? open_memstream(&preloads, &size) : NULL;
    if (!list) {
        fputs("usage: relocate PLUGIN SONAME...\n", stderr);
        return 2;
    }
    int missing = 0;
    for (int i = 2; i < argc; i++) {
        fprintf(list, "%s ", argv[i]);
        if (!dlopen(argv[i], RTLD_NOW | RTLD_GLOBAL)) {
            fprintf(stderr, "%s\n", dlerror());
            missing++;
        }
    }
    if (fclose(list) == 0 && !missing) {
        setenv("LD_TRACE_LOADED_OBJECTS", "1", 1);
        setenv("LD_WARN", "1", 1);
        setenv("LD_BIND_NOW", "1", 1);
        setenv("LD_PRELOAD", preloads, 1);
        execl(ld_so, ld_so, argv[1], (char *)NULL);
        perror(ld_so);
    }
    free(preloads);
    return 1;
}
