/* Keeps the first failure of a reading, and the count of what it has used. */
#include "tools/formats/deepmd/model/reader.h"

void model_record(model_reader *reader, cubridge_status status, const char *format, ...)
{
    if (reader->status != CUBRIDGE_OK)
        return;
    va_list values;
    va_start(values, format);
    reader->status = status;
    reader->error = cbr_vformat(&reader->arena, format, values);
    va_end(values);
    /* A string that there was no memory for is empty, and may be what looked wrong. */
    if (reader->arena.failed) {
        reader->status = CUBRIDGE_OUT_OF_MEMORY;
        reader->error = MODEL_NO_MEMORY;
    }
}

void *model_alloc(model_reader *reader, size_t count, size_t size)
{
    void *memory = cbr_alloc(&reader->arena, count, size);
    if (!memory)
        (void)model_no_memory(reader);
    return memory;
}

bool model_spend(model_reader *reader, size_t count)
{
    if (count > reader->allowance)
        return model_damaged(reader, "it describes more numbers than a file of its size holds");
    reader->allowance -= count;
    return true;
}
