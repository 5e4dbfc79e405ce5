/* MiniZip's reader, with Zip64 made to work in every release of it.
 *
 * Its release 1.1, which Debian 12 and Ubuntu 22.04 have, overlooks an entry's Zip64 field on a
 * 64-bit machine. It takes the mark that refers to that field for the size or the place itself, and
 * PyTorch's wheels of over 2 GiB have such entries. No other library is to be had there as an
 * archive under a permissive licence. With a later release, no mark is ever seen. */
#ifndef PROBES_WHEEL_UNZIP64_H
#define PROBES_WHEEL_UNZIP64_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <unzip.h>

typedef struct unzip64 {
    unzFile handle; /* for MiniZip's functions; end with unzClose() */
    FILE *stream;
    uint64_t last_value; /* of the current entry's Zip64 field, which is its place if it has that */
    uint64_t shift;      /* from where MiniZip believes the open member to be, to where it is */
    bool is_opening, is_open;
} unzip64;

/* Takes over an open file, even if it fails. `zip` must not move afterwards. */
bool unzip64_open(unzip64 *zip, FILE *stream);

/* These take the place of unzGetCurrentFileInfo64(), unzOpenCurrentFile() and
 * unzCloseCurrentFile(). The first must be called for an entry before the second, which also gives
 * the place of its data. */
bool unzip64_entry(unzip64 *zip, unz_file_info64 *info, char *name, size_t room);
bool unzip64_open_member(unzip64 *zip, uint64_t *data);
void unzip64_close_member(unzip64 *zip);

#endif
