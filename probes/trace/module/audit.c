/* The module that ld.so loads into each traced process; see rtld-audit(7).
 *
 * It uses no C library. A second libc would have to suit the program's ld.so, and would take static
 * TLS that the program may need. It has no hook for symbols either, so calls cost what they did.
 * It keeps no descriptor, and errno is out of its reach. ld.so holds its lock around the hooks, so
 * threads take turns. */
#include "probes/trace/module/record.h"
#include "probes/trace/module/system_call.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/futex.h>
#include <linux/limits.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define HOOK __attribute__((visibility("default")))

static volatile char log_path[LOG_PATH_BYTES] = LOG_PATH_PLACEHOLDER;

static struct {
    char **environment;
    uint64_t process, page_size;
    uint32_t pid, requests;
    uintptr_t program;
    bool exiting;
    char path[PATH_MAX]; /* not on the stack, since a thread's may be small */
} self;

static size_t size_of(const char *text)
{
    size_t size = 1;
    while (*text++)
        size++;
    return size;
}

static bool begins(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return !*prefix;
}

/* A write beyond the process's own limit would end it with SIGXFSZ. The margin is for what other
 * processes append meanwhile. */
static bool has_room(long file, size_t size)
{
    enum { MARGIN = 1 << 20 };
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    SYSTEM_CALL(prlimit64, 0, RLIMIT_FSIZE, 0, &limit);
    uint64_t end = (uint64_t)SYSTEM_CALL(lseek, file, 0, SEEK_END) + size;
    return end < LOG_MAX_BYTES && end + MARGIN < limit.rlim_cur;
}

/* Once the trace is over the log is gone, and this does nothing. */
static void append(record_kind kind, unsigned detail, uint64_t object, const char *first,
                   const char *second)
{
    record header = {.kind = (uint16_t)kind,
                     .detail = (uint16_t)detail,
                     .pid = self.pid,
                     .requests = self.requests,
                     .process = self.process,
                     .object = object};
    struct iovec parts[] = {{&header, sizeof header},
                            {(char *)first, size_of(first)},
                            {(char *)second, size_of(second)}};
    header.size = (uint32_t)(sizeof header + parts[1].iov_len + parts[2].iov_len);
    long file = SYSTEM_CALL(openat, AT_FDCWD, log_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0 || !has_room(file, header.size) ||
        SYSTEM_CALL(writev, file, parts, 3) != header.size)
        SYSTEM_CALL(fchmodat, AT_FDCWD, log_path, LOG_MODE_INCOMPLETE);
    if (file >= 0)
        SYSTEM_CALL(close, file);
}

static void take_identity(uint32_t pid)
{
    struct timespec now = {0, 0};
    SYSTEM_CALL(clock_gettime, CLOCK_MONOTONIC, &now);
    self.pid = pid;
    self.process = ((uint64_t)now.tv_sec << 30 | (uint64_t)now.tv_nsec) ^ (uint64_t)pid << 42;
}

/* Nothing announces a fork, so a child is noticed when it first has something to record. */
static void put(record_kind kind, unsigned detail, uint64_t object, const char *first,
                const char *second)
{
    uint32_t pid = (uint32_t)SYSTEM_CALL(getpid, 0);
    uint64_t parent = self.process;
    if (pid != self.pid) {
        take_identity(pid);
        append(RECORD_FORK, 0, parent, "", "");
    }
    append(kind, detail, object, first, second);
}

static const char *working_directory(void)
{
    return SYSTEM_CALL(getcwd, self.path, sizeof self.path) > 0 ? self.path : "";
}

static const char *program_path(void)
{
    long length = SYSTEM_CALL(readlinkat, AT_FDCWD, "/proc/self/exe", self.path, PATH_MAX - 1);
    self.path[length > 0 ? length : 0] = '\0';
    return self.path;
}

/* The kernel's auxiliary vector follows the environment, of which ld.so may have cleared the
 * end. */
static uint64_t auxiliary_value(uint64_t type)
{
    char **end = self.environment;
    while (*end)
        end++;
    while (!*end)
        end++;
    for (const Elf64_auxv_t *entry = (const void *)end; entry->a_type != AT_NULL; entry++)
        if (entry->a_type == type)
            return entry->a_un.a_val;
    return 0;
}

/* glibc passes these to constructors, and calls this one before la_version(). */
__attribute__((constructor)) static void keep_environment(int count, char **arguments,
                                                          char **environment)
{
    (void)count, (void)arguments;
    self.environment = environment;
}

/* Version 1 is refused on aarch64 since glibc 2.35. The later one only changes the hooks for
 * symbols, so whichever ld.so offers will do. Under ldd nothing is run, and nothing recorded. */
HOOK unsigned la_version(unsigned version)
{
    char name[16] = "";
    for (char **variable = self.environment; *variable; variable++)
        if (begins(*variable, "LD_TRACE_LOADED_OBJECTS="))
            return 0;
    take_identity((uint32_t)SYSTEM_CALL(getpid, 0));
    self.page_size = auxiliary_value(AT_PAGESZ);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives it as a number
    const char *started = (const char *)auxiliary_value(AT_EXECFN);
    append(RECORD_PROGRAM, 0, 0, started ? started : "", working_directory());
    SYSTEM_CALL(prctl, PR_GET_NAME, name);
    append(RECORD_NAME, 0, 0, name, program_path());
    for (char **variable = self.environment; *variable; variable++)
        if (begins(*variable, "LD_LIBRARY_PATH=") || begins(*variable, "LD_PRELOAD=") ||
            begins(*variable, "CUDA_VISIBLE_DEVICES="))
            append(RECORD_VARIABLE, 0, 0, *variable, "");
    return version;
}

// NOLINTBEGIN(readability-non-const-parameter,readability-inconsistent-*): as in <link.h>

/* A cookie is the address of the object's link map, unless a hook changes it. */
HOOK char *la_objsearch(const char *name, uintptr_t *cookie, unsigned rule)
{
    if (rule == LA_SER_ORIG) {
        put(RECORD_ASK, 0, *cookie, name, working_directory());
        self.requests++;
    }
    bool is_path = false;
    for (const char *next = name; *next; next++)
        is_path |= *next == '/';
    if ((is_path || rule != LA_SER_ORIG) && SYSTEM_CALL(faccessat, AT_FDCWD, name, F_OK) == 0)
        put(RECORD_TRY, rule, 0, name, "");
    return (char *)name;
}

HOOK unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie)
{
    (void)space;
    self.program = self.program ? self.program : *cookie;
    put(RECORD_OPEN, 0, *cookie, map->l_name, "");
    return 0;
}

HOOK void la_activity(uintptr_t *cookie, unsigned activity)
{
    (void)cookie;
    if (activity == LA_ACT_CONSISTENT && !self.exiting)
        put(RECORD_CONSISTENT, 0, 0, "", "");
}

/* The address of the last page that ld.so makes read-only once it has relocated the object, or 0.
 * The file is read, because its headers need not be mapped. */
static uint64_t last_relro_page(const struct link_map *map)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    uint64_t page = 0;
    long file = SYSTEM_CALL(openat, AT_FDCWD, map->l_name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return 0;
    // NOLINTBEGIN(clang-analyzer-core.*): the kernel fills both
    bool readable = SYSTEM_CALL(pread64, file, &header, sizeof header, 0) == sizeof header;
    for (size_t i = 0; readable && i < header.e_phnum; i++) {
        readable = SYSTEM_CALL(pread64, file, &segment, sizeof segment,
                               header.e_phoff + i * sizeof segment) == sizeof segment;
        uint64_t end = (segment.p_vaddr + segment.p_memsz) & -self.page_size;
        if (readable && segment.p_type == PT_GNU_RELRO && end > segment.p_vaddr)
            page = map->l_addr + end - self.page_size;
    }
    // NOLINTEND(clang-analyzer-core.*)
    SYSTEM_CALL(close, file);
    return page;
}

/* A dlopen() that fails on a symbol calls the same hooks as one that is followed by dlclose(), but
 * it leaves that page writable. The kernel tells which, when it is asked to add 0 to a word. */
static relocation_state relocation_of(const struct link_map *map)
{
    uint32_t unused = 0;
    uint64_t page = last_relro_page(map);
    long result = page ? SYSTEM_CALL(futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0, page,
                                     FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0))
                       : -EINVAL;
    return result >= 0 ? NOT_RELOCATED : result == -EFAULT ? RELOCATED : RELOCATION_UNKNOWN;
}

/* exit() closes the program first, and then all the rest. */
HOOK unsigned la_objclose(uintptr_t *cookie)
{
    if (*cookie == self.program) {
        self.exiting = true;
        put(RECORD_EXIT, 0, 0, "", "");
    } else if (!self.exiting) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        put(RECORD_CLOSE, relocation_of((const struct link_map *)*cookie), *cookie, "", "");
    }
    return 0;
}

// NOLINTEND(readability-non-const-parameter,readability-inconsistent-*)
