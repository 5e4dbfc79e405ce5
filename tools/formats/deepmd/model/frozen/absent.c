/* Stands in for the reader of .pb files where protobuf-c is missing. */
#include "tools/formats/deepmd/model/reader.h"

bool model_from_frozen(model_reader *reader, const char *bytes, size_t size)
{
    (void)bytes;
    (void)size;
    return model_refused(reader, "this build of cubridge cannot read .pb files\n"
                                 "  fix  install protobuf-c and its compiler, and build it again");
}
