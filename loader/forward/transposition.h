/* cuSPARSE 12 dropped CUSPARSE_CSR2CSC_ALG2. The algorithm that is left transposes the same, and
 * both calls must name it, since the size of the buffer depends on it. */
#ifndef LOADER_FORWARD_TRANSPOSITION_H
#define LOADER_FORWARD_TRANSPOSITION_H

/* Those of cusparseCsr2cscEx2 and its _bufferSize. The last is the buffer, or a place for its size.
 */
#define TRANSPOSITION_PARAMETERS                                                         \
    (void *handle, int rows, int columns, int entries, const void *csr_values,           \
     const int *csr_offsets, const int *csr_columns, void *csc_values, int *csc_offsets, \
     int *csc_rows, int type, int action, int base, int algorithm, void *buffer)

#define TRANSPOSITION_ARGUMENTS(cuda_major)                                            \
    (handle, rows, columns, entries, csr_values, csr_offsets, csr_columns, csc_values, \
     csc_offsets, csc_rows, type, action, base, transposition_in(cuda_major, algorithm), buffer)

static inline int transposition_in(int cuda_major, int algorithm)
{
    enum { ALG1 = 1, ALG2 = 2 };
    return cuda_major != 11 && algorithm == ALG2 ? ALG1 : algorithm;
}

#endif
