/* A program with link libraries. It prints the version of its cuFFT, or else the diagnosis. Given
 * an argument, it starts the driver first. */
#include <cubridge/link.h>

#include <stdio.h>

int cuInit(unsigned flags);
int cufftGetProperty(int part, int *value);
int cublasGetProperty(int part, int *value);

int main(int argc, char **argv)
{
    (void)argv;
    int major = 0;
    int minor = 0;
    if (argc > 1 && cuInit(0) != 0) {
        puts(cubridge_link_error("cuda") ? cubridge_link_error("cuda") : "cuInit failed");
        return 1;
    }
    if (cublasGetProperty(0, &major) != 0 || cufftGetProperty(0, &major) != 0 ||
        cufftGetProperty(1, &minor) != 0) {
        puts(cubridge_link_error(major ? "cufft" : "cublas"));
        return 1;
    }
    printf("cuFFT %d.%d", major, minor);
    return 0;
}
