/* Writes a repair's links. Both functions say why they fail, and return NULL. */
#ifndef CUPROBE_LINK_FOLDER_H
#define CUPROBE_LINK_FOLDER_H

#include "probes/check/exam.h"

/* In a folder named for its contents: in the user's cache, else in a private temporary one. Any
 * number of processes may do this at once. */
const char *write_cached_links(cbr_arena *arena, const repair *plan);

/* In a folder that the user named. Stand-ins are copied, so that the folder outlives this cubridge.
 * Links and stand-ins of the same names are replaced; nothing else is. */
const char *write_lasting_links(cbr_arena *arena, const repair *plan, const char *folder);

#endif
