// Programs compare the libraries' majors with their headers', so a stand-in must give the old one.
#include "program.hpp"

#include <cublasLt.h>
#include <cufft.h>

void check_versions()
{
    int runtime = 0, fft = 0;
    CALL(cudaRuntimeGetVersion(&runtime));
    CALL(cufftGetVersion(&fft));
    EXPECT_EQUAL(runtime / 1000, CUDART_VERSION / 1000);
    EXPECT_EQUAL(fft / 1000, CUFFT_VER_MAJOR);
    EXPECT_EQUAL(cublasLtGetVersion() / 10000, CUBLAS_VER_MAJOR);
}
