#include "loader/report/log.h"

#include "loader/base/files.h"
#include "loader/base/text.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

const char *cbr_log_target(void)
{
    const char *target = cbr_getenv("CUBRIDGE_LOG");
    return target && !cbr_equal(target, "0") ? target : NULL;
}

void cbr_log(const char *target, const char *format, ...)
{
    if (!target)
        return;
    cbr_arena arena = {0};
    va_list values;
    va_start(values, format);
    const char *message = cbr_printable(&arena, cbr_vformat(&arena, format, values), false);
    va_end(values);

    /* One appending write a line keeps the lines of many ranks whole. */
    const char *line = cbr_format(&arena, "cubridge[%d]: %s\n", (int)getpid(), message);
    int file = -1;
    if (strchr(target, '/'))
        file = open(target, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0644);
    ssize_t ignored = write(file >= 0 ? file : STDERR_FILENO, line, strlen(line));
    (void)ignored;
    if (file >= 0)
        close(file);
    cbr_arena_free(&arena);
}
