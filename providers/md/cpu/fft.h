/* Fourier transforms of many lines at once, one in each vector lane. Every line gets the same
 * arithmetic on every instruction set, so the bits do not depend on how lines are shared out. */
#ifndef PROVIDERS_MD_CPU_FFT_H
#define PROVIDERS_MD_CPU_FFT_H

enum { FFT_LANES = 16 };

/* One point of each line. */
typedef struct fft_lines {
    float real[FFT_LANES];
    float imaginary[FFT_LANES];
} fft_lines;

typedef struct fft_root {
    float real, imaginary;
} fft_root;

typedef struct fft_plan {
    int points;
    fft_root *roots; /* exp(-2 pi i k / points) */
} fft_plan;

#endif
