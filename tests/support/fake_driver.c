/* A driver that knows its version and its GPUs, and nothing else. Each copy is configured by the
 * file beside it whose name is its own plus ".fake", with lines such as:
 *
 *     api=12040      what cuDriverGetVersion says
 *     init=803       what cuInit returns; -1 crashes and -2 hangs
 *     gpus=90,70     the architectures of the visible devices
 *     mig=1          they are MIG instances
 *
 * Without that file it is a CUDA 13.0 driver with one sm_90 GPU. */
#include "fake_driver.h"

#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NOT_INITIALIZED = 3, INVALID_DEVICE = 101, CRASH = -1, HANG = -2 };

static pid_t started_by;

/* The number at `index` in the list after "key=". */
static int setting(const char *key, int index, int otherwise)
{
    char path[PATH_MAX + 8] = "";
    char text[256] = "";
    Dl_info self;
    if (dladdr(&started_by, &self) && realpath(self.dli_fname, path))
        memcpy(path + strlen(path), ".fake", sizeof ".fake");
    FILE *file = fopen(path, "re");
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        (void)fclose(file);
    }
    char *next = strstr(text, key);
    if (!next)
        return otherwise;
    next += strlen(key);
    for (; index > 0; index--) {
        next += strcspn(next, ",\n");
        if (*next++ != ',')
            return 0;
    }
    return (int)strtol(next, NULL, 10);
}

static int architecture(int device)
{
    return setting("gpus=", device, device == 0 ? 90 : 0);
}

int fake_driver_started(void)
{
    return started_by != 0;
}

int cuInit(unsigned flags)
{
    (void)flags;
    int result = setting("init=", 0, 0);
    if (result == CRASH)
        (void)raise(SIGSEGV);
    if (result == HANG)
        pause();
    if (result == 0 && !started_by)
        started_by = getpid();
    return result == 0 && started_by != getpid() ? NOT_INITIALIZED : result;
}

int cuDriverGetVersion(int *version)
{
    *version = setting("api=", 0, 13000);
    return 0;
}

int cuDeviceGetCount(int *count)
{
    for (*count = 0; architecture(*count);)
        ++*count;
    return started_by == getpid() ? 0 : NOT_INITIALIZED;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return architecture(ordinal) ? 0 : INVALID_DEVICE;
}

int cuDeviceGetName(char *name, int length, int device)
{
    (void)snprintf(name, (size_t)length, "Fake GPU %d", device);
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    enum { MULTIPROCESSORS = 16, COMPUTE_MODE = 20, MAJOR = 75, MINOR = 76, COOPERATIVE = 95 };
    *value = attribute == MAJOR ? architecture(device) / 10 : 0;
    if (attribute == MINOR)
        *value = architecture(device) % 10;
    if (attribute == COMPUTE_MODE)
        *value = setting("mode=", 0, 0);
    if (attribute == MULTIPROCESSORS || attribute == COOPERATIVE)
        *value = attribute == COOPERATIVE ? architecture(device) >= 60 : 4;
    return 0;
}

int cuDeviceGetUuid(void *uuid, int device)
{
    memset(uuid, 0xa0 + device, 16);
    return 0;
}

int cuDeviceGetUuid_v2(void *uuid, int device)
{
    memset(uuid, (setting("mig=", 0, 0) ? 0xb0 : 0xa0) + device, 16);
    return 0;
}

int cuGetErrorName(int error, const char **name)
{
    (void)error;
    *name = "CUDA_ERROR_FAKE";
    return 0;
}
