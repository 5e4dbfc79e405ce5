/* Prints a line of declarations.cpp for each version call in the catalog. */
#include "loader/catalog/catalog.h"

#include <stdio.h>

static const char *const call_types[] = {
    [CBR_CALL_PROPERTY] = "cbr_property_call",       [CBR_CALL_CUDA] = "cbr_packed_call",
    [CBR_CALL_CUDA_PAIR] = "cbr_pair_call",          [CBR_CALL_TWO_PARTS] = "cbr_two_parts_call",
    [CBR_CALL_THREE_PARTS] = "cbr_three_parts_call", [CBR_CALL_TEXT] = "cbr_text_call",
    [CBR_CALL_PACKED] = "cbr_packed_call",           [CBR_CALL_RETURNS_INT] = "cbr_int_call",
    [CBR_CALL_RETURNS_SIZE] = "cbr_size_call",       [CBR_CALL_RETURNS_PARTS] = "cbr_parts_call",
};

int main(void)
{
    for (const cbr_library *library = cbr_libraries; library < cbr_libraries + CBR_LIBRARY_COUNT;
         library++) {
        printf("#ifdef HAS_%s\n", library->alias ? library->alias : library->name);
        printf("CHECK_TYPE(%s, %s)\n", library->version_function,
               call_types[library->version_call]);
        if (library->cuda_function)
            printf("CHECK_TYPE(%s, cbr_size_call)\n", library->cuda_function);
        printf("#endif\n");
    }
    return fflush(stdout) != 0;
}
