/* Another process, on whose behalf a look-up searches. It may be on another machine. */
#ifndef LOADER_SEARCH_PROXY_H
#define LOADER_SEARCH_PROXY_H

#include "loader/base/arena.h"

typedef struct cbr_proxy {
    const char *program; /* its real path, or empty */
    cbr_list objects;    /* the paths by which it has loaded its shared objects */

    /* The rest is for another machine, and `context` is NULL on this one. That machine sees this
     * one's folders, and has files of its own, which are described in folders here. */
    cbr_list cache; /* the cbr_cache_entry of its ld.so, whose paths lie in those folders */
    cbr_list links; /* the paths of its links to folders */

    /* The first gives the folder here that has its own files of a folder, if there are any. The
     * second gives the file here that stands for one there, or NULL if nothing is there. */
    const char *(*twin)(const void *context, const char *folder);
    const char *(*locate)(const void *context, const char *path);
    const void *context;
} cbr_proxy;

static inline bool cbr_is_elsewhere(const cbr_proxy *proxy)
{
    return proxy && proxy->context;
}

#endif
