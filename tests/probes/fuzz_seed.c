/* Where the fuzzer starts: versioned imports, a soname among the strings, and a fat binary with
 * machine code for sm_90 and PTX 8.4. */
#include <dlfcn.h>
#include <stdint.h>

__attribute__((section(".nv_fatbin"), used)) static const uint32_t fat_binary[] = {
    0xba55ed50, 0x100001, 96,        0,  0x1010002, 48, 0, 0, 0,       0,  0x10007, 90, 0,    0,
    0x11,       0,        0x1010001, 48, 0,         0,  0, 0, 0x80004, 90, 0,       0,  0x11, 0};

void *cusolverGetProperty(void);

void *cusolverGetProperty(void)
{
    return dlopen("libcublas.so.12", RTLD_NOW);
}
