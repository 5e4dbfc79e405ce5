/* The libraries that a file's constant strings mention, whether or not they are CUDA's. */
#ifndef PROBES_BINARY_MENTIONS_H
#define PROBES_BINARY_MENTIONS_H

#include "probes/binary/binary.h"

/* Each runs to the end of its string, so "libnvrtc.so.%d" and "libcudnn_ops.so" are among them,
 * which the file completes at run time. A file that does not call dlopen() has none. */
cbr_list libraries_mentioned_in(binary *file);

#endif
