/* Compiled by each toolkit's nvcc, and never run. It compiles only if what this project declares
 * of CUDA agrees with that toolkit's headers, and every driver has the functions that it requires.
 */
#include "driver_history.h"
#include "loader/catalog/cuda_abi.h"
#include "loader/module/driver.h"
#include "providers/infer/cuda/cublaslt_abi.h"
#include "providers/md/cuda/cufft_abi.h"
#include "same_abi.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <library_types.h>

/* One header for each library that this toolkit has, and HAS_<library>. */
#include "library_headers.h"

constexpr int OLDEST_DRIVER = 11000;

#define CHECK_TYPE(function, ours)                             \
    static_assert(same_abi<ours, decltype(function)>::holds(), \
                  #function " is declared otherwise in this toolkit");

#define CHECK_OPTIONAL(function, parameters) CHECK_TYPE(function, int parameters)

#define CHECK_REQUIRED(function, parameters) \
    CHECK_TYPE(function, int parameters)     \
    static_assert(SINCE_##function <= OLDEST_DRIVER, #function " is not in every driver");

#define CHECK_CONSTANT(name, value, in_cuda) \
    static_assert((value) == (in_cuda), #in_cuda " has another value in this toolkit");

CBR_DRIVER_FUNCTIONS(CHECK_REQUIRED)
CBR_MODULE_DRIVER_FUNCTIONS(CHECK_REQUIRED)
CBR_OPTIONAL_DRIVER_FUNCTIONS(CHECK_OPTIONAL)
CBR_CUDA_CONSTANTS(CHECK_CONSTANT)

#define CHECK_CALL(function, ...) CHECK_TYPE(function, int(__VA_ARGS__))

#ifdef HAS_cublasLt
CUBLASLT_FUNCTIONS(CHECK_CALL)
LT_CONSTANTS(CHECK_CONSTANT)
static_assert(sizeof(lt_choice) == sizeof(cublasLtMatmulHeuristicResult_t));
#endif

#ifdef HAS_cufft
CUFFT_FUNCTIONS(CHECK_CALL)
CHECK_CONSTANT(, int(FFT_ALLOCATION_FAILED), CUFFT_ALLOC_FAILED)
CHECK_CONSTANT(, int(FFT_REAL_TO_COMPLEX), CUFFT_R2C)
CHECK_CONSTANT(, int(FFT_COMPLEX_TO_REAL), CUFFT_C2R)
#endif

#include "catalog_calls.h"
#include "cumd_calls.h"
