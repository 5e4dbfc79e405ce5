/* A private temporary folder with the audit module and its log. */
#ifndef PROBES_TRACE_WATCH_LOG_FOLDER_H
#define PROBES_TRACE_WATCH_LOG_FOLDER_H

#include "loader/base/arena.h"

typedef struct log_folder {
    const char *path, *module, *log;
} log_folder;

/* False if no temporary folder can be written and run from. */
bool log_folder_make(cbr_arena *arena, log_folder *out);

/* True if a process could not write one of its records. */
bool log_is_incomplete(const log_folder *folder);

/* ld.so complains of a module that is gone, so it is kept if a process may still start others. */
void log_folder_remove(const log_folder *folder, bool keep_module);

#endif
