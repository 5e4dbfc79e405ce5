/* The functions of cubridge::cusparse that are more than a jump. */
#include "loader/forward/link.h"
#include "loader/forward/transposition.h"

typedef int transposition TRANSPOSITION_PARAMETERS;
transposition cusparseCsr2cscEx2, cbr_real_cusparseCsr2cscEx2;
transposition cusparseCsr2cscEx2_bufferSize, cbr_real_cusparseCsr2cscEx2_bufferSize;

int cusparseCsr2cscEx2 TRANSPOSITION_PARAMETERS
{
    int major = cbr_link_cuda_major(&cbr_link_cusparse);
    return cbr_real_cusparseCsr2cscEx2 TRANSPOSITION_ARGUMENTS(major);
}

int cusparseCsr2cscEx2_bufferSize TRANSPOSITION_PARAMETERS
{
    int major = cbr_link_cuda_major(&cbr_link_cusparse);
    return cbr_real_cusparseCsr2cscEx2_bufferSize TRANSPOSITION_ARGUMENTS(major);
}
