/* cuDNN 9 renumbered its statuses, in groups of a thousand. */
#include "loader/forward/adapters/versions.h"

enum { BAD_PARAM = 3, INTERNAL_ERROR = 4, EXECUTION_FAILED = 8, NOT_SUPPORTED = 9 };

STAND_IN(NOT_SUPPORTED)

/* A status's place in this table is its number in cuDNN 8. */
static const struct {
    int new_status;
    const char *name;
} statuses[] = {
    {0, "CUDNN_STATUS_SUCCESS"},
    {1001, "CUDNN_STATUS_NOT_INITIALIZED"},
    {4003, "CUDNN_STATUS_ALLOC_FAILED"},
    {2000, "CUDNN_STATUS_BAD_PARAM"},
    {4000, "CUDNN_STATUS_INTERNAL_ERROR"},
    {2001, "CUDNN_STATUS_INVALID_VALUE"},
    {3007, "CUDNN_STATUS_ARCH_MISMATCH"},
    {4006, "CUDNN_STATUS_MAPPING_ERROR"},
    {5000, "CUDNN_STATUS_EXECUTION_FAILED"},
    {3000, "CUDNN_STATUS_NOT_SUPPORTED"},
    {1005, "CUDNN_STATUS_LICENSE_ERROR"},
    {3008, "CUDNN_STATUS_RUNTIME_PREREQUISITE_MISSING"},
    {1006, "CUDNN_STATUS_RUNTIME_IN_PROGRESS"},
    {1007, "CUDNN_STATUS_RUNTIME_FP_OVERFLOW"},
    {1002, "CUDNN_STATUS_VERSION_MISMATCH"},
};
enum { STATUS_COUNT = sizeof statuses / sizeof statuses[0] };

int cbr_old_status(int status)
{
    enum { HOST_ALLOCATION_FAILED = 4003, DEVICE_ALLOCATION_FAILED = 4004 };
    /* Success, or the stand-in's own refusal. */
    if (status < 1000)
        return status;
    status = status == DEVICE_ALLOCATION_FAILED ? HOST_ALLOCATION_FAILED : status;
    for (int old = 0; old < STATUS_COUNT; old++)
        if (statuses[old].new_status == status)
            return old;
    switch (status / 1000) {
    case 2:
        return BAD_PARAM;
    case 3:
        return NOT_SUPPORTED;
    case 5:
        return EXECUTION_FAILED;
    default:
        return INTERNAL_ERROR;
    }
}

ADAPTER(cudnnGetErrorString, const char *, (int status))
{
    return status >= 0 && status < STATUS_COUNT ? statuses[status].name : "CUDNN_UNKNOWN_STATUS";
}

OVERRIDE(cudnnGetVersion, size_t, (void))
{
    return OLD_PACKED;
}

OVERRIDE(cudnnGetProperty, int, (int part, int *value))
{
    return give_part(part, value, BAD_PARAM);
}

/* What the three kinds of convolution report of each algorithm. */
typedef struct performance {
    int algorithm, status;
    float time;
    size_t memory;
    int others[5];
} performance;

static int translate_results(int status, const int *count, performance *results)
{
    for (int i = 0; status == 0 && count && results && i < *count; i++)
        results[i].status = cbr_old_status(results[i].status);
    return cbr_old_status(status);
}

/* The search's own arguments are passed on unread. */
#define SEARCH_ADAPTER(name)                                                                      \
    REAL(real_##name, name, int, (word, word, word, word, word, int, int *, performance *))       \
    ADAPTER(name, int,                                                                            \
            (word a, word b, word c, word d, word e, int most, int *count, performance *results)) \
    {                                                                                             \
        return translate_results(real_##name(a, b, c, d, e, most, count, results), count,         \
                                 results);                                                        \
    }

#define TIMED_SEARCH_ADAPTER(name)                                                                 \
    REAL(real_##name, name, int,                                                                   \
         (word, word, word, word, word, word, word, word, int, int *, performance *, void *,       \
          size_t))                                                                                 \
    ADAPTER(name, int,                                                                             \
            (word a, word b, word c, word d, word e, word f, word g, word h, int most, int *count, \
             performance *results, void *workspace, size_t bytes))                                 \
    {                                                                                              \
        int status = real_##name(a, b, c, d, e, f, g, h, most, count, results, workspace, bytes);  \
        return translate_results(status, count, results);                                          \
    }

SEARCH_ADAPTER(cudnnFindConvolutionBackwardDataAlgorithm)
SEARCH_ADAPTER(cudnnFindConvolutionBackwardFilterAlgorithm)
SEARCH_ADAPTER(cudnnFindConvolutionForwardAlgorithm)
SEARCH_ADAPTER(cudnnGetConvolutionBackwardDataAlgorithm_v7)
SEARCH_ADAPTER(cudnnGetConvolutionBackwardFilterAlgorithm_v7)
SEARCH_ADAPTER(cudnnGetConvolutionForwardAlgorithm_v7)
TIMED_SEARCH_ADAPTER(cudnnFindConvolutionBackwardDataAlgorithmEx)
TIMED_SEARCH_ADAPTER(cudnnFindConvolutionBackwardFilterAlgorithmEx)
TIMED_SEARCH_ADAPTER(cudnnFindConvolutionForwardAlgorithmEx)

/* Each pair of sub-libraries, for inference and for training, became one. */
#define VERSION_CHECK_ADAPTER(name, successor) \
    REAL(real_##name, successor, int, (void))  \
    ADAPTER(name, int, (void))                 \
    {                                          \
        return cbr_old_status(real_##name());  \
    }

VERSION_CHECK_ADAPTER(cudnnAdvInferVersionCheck, cudnnAdvVersionCheck)
VERSION_CHECK_ADAPTER(cudnnAdvTrainVersionCheck, cudnnAdvVersionCheck)
VERSION_CHECK_ADAPTER(cudnnCnnInferVersionCheck, cudnnCnnVersionCheck)
VERSION_CHECK_ADAPTER(cudnnCnnTrainVersionCheck, cudnnCnnVersionCheck)
VERSION_CHECK_ADAPTER(cudnnOpsInferVersionCheck, cudnnOpsVersionCheck)
VERSION_CHECK_ADAPTER(cudnnOpsTrainVersionCheck, cudnnOpsVersionCheck)
