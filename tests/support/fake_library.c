/* Any one of NVIDIA's libraries, reduced to its version calls. The build defines:
 *
 *     NAME                  such as cublasLt, and IS_<NAME>
 *     MAJOR, MINOR, PATCH   its own version
 *     CUDA                  its toolkit's, such as 12040
 *     NEEDS                 the NAME of a library from which it imports a symbol of that toolkit
 *     INTERFACE             for CUPTI, what its call answers
 *     RELEASE               for NVVM, its toolkit's, such as 12.4
 *     STUB                  to make it a link-time stub
 *     STAND_IN              to make it one of cubridge's stand-ins, which refuses NAMERetired */
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define QUOTE(name) #name
#define TEXT(name) QUOTE(name)
#define OWN(suffix) JOIN(NAME, suffix)

#if defined(IS_cuda)
int cuInit(void)
{
    return 34;
}
#elif defined(IS_cudart)
int cudaRuntimeGetVersion(int *version)
{
    *version = CUDA;
    return 0;
}
#elif defined(IS_nvrtc) || defined(IS_nvJitLink)
int OWN(Version)(int *major, int *minor)
{
    *major = MAJOR;
    *minor = MINOR;
    return 0;
}
#elif defined(IS_nvidia_ml)
int nvmlSystemGetNVMLVersion(char *text, unsigned size)
{
    static const char version[] = "12." TEXT(MAJOR) "." TEXT(MINOR) "." TEXT(PATCH);
    for (unsigned i = 0; i < size && i < sizeof version; i++)
        text[i] = version[i];
    return 0;
}
#elif defined(IS_cupti)
int cuptiGetVersion(int *version)
{
    *version = INTERFACE;
    return 0;
}
#elif defined(IS_nvvm)
const char nvvm_stamp[] = "Cuda compilation tools, release " TEXT(RELEASE) ", V";

int nvvmVersion(int *major, int *minor)
{
    *major = CUDA < 12000 ? 1 : 2;
    *minor = 0;
    return 0;
}
#elif defined(IS_cufile)
struct statuses {
    int own, of_driver;
} cuFileGetVersion(int *version)
{
    *version = 1000 * MAJOR + 10 * MINOR;
    return (struct statuses){0, 0};
}
#elif defined(IS_nppc)
const int *nppGetLibVersion(void)
{
    static const int parts[] = {MAJOR, MINOR, PATCH};
    return parts;
}
#elif defined(IS_cutensor)
unsigned long cutensorGetVersion(void)
{
    return 10000 * MAJOR + 100 * MINOR + PATCH;
}
#elif defined(IS_nvshmem_host)
void nvshmemx_vendor_get_version_info(int *major, int *minor, int *patch)
{
    *major = MAJOR;
    *minor = MINOR;
    *patch = PATCH;
}
#elif defined(IS_nvinfer)
int getInferLibVersion(void)
{
    return (MAJOR < 10 ? 1000 : 10000) * MAJOR + 100 * MINOR + PATCH;
}
#elif defined(IS_nccl)
int ncclGetVersion(int *version)
{
    *version = 10000 * MAJOR + 100 * MINOR + PATCH;
    return 0;
}
#else
int OWN(GetProperty)(int part, int *value)
{
    const int parts[] = {MAJOR, MINOR, PATCH};
    *value = parts[part];
    return 0;
}
#endif

unsigned long OWN(GetCudartVersion)(void)
{
    return CUDA;
}

/* Each release keeps the symbols of the earlier ones in its major, and adds its own. */
const int JOIN(OWN(Since), CUDA) = CUDA;
#if CUDA == 12040
const int OWN(Since12010) = CUDA;
#endif

/* cuSOLVER kept its soname in CUDA 12, and its symbols with it. */
#if defined(IS_cusolver) && MAJOR == 11 && CUDA != 11080
const int OWN(Since11080) = CUDA;
#endif

/* Newer majors have dropped these two. A stand-in keeps the first, and refuses it. */
#if CUDA < 12000
int OWN(Retired)(void)
{
    return 0;
}
#ifndef STAND_IN
int OWN(Internal)(void)
{
    return 0;
}
#endif
#endif

#ifdef STAND_IN
const char cubridge_stand_in[] = "";
__attribute__((used, section(".cubridge.refused"))) static const char refused[] =
    "somethingElse\0" TEXT(OWN(Retired));
#elif defined(NEEDS)
extern const int JOIN(JOIN(NEEDS, Since), CUDA);
const int *const OWN(Dependency) = &JOIN(JOIN(NEEDS, Since), CUDA);
#endif

#ifdef STUB
const char OWN(Notice)[] = "You are running using the stub version of this library";
#endif

#ifdef VAST
char vast_array[1 << 30];
#endif
