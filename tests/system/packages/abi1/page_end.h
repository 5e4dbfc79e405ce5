/* Puts a struct where nothing follows it, so that touching one byte more is a crash. */
#ifndef ABI1_PAGE_END_H
#define ABI1_PAGE_END_H

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Returns `size` zeroed bytes, which last until the process ends. */
static inline void *at_page_end(size_t size)
{
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        abort();
    return pages + page - size;
}

#define AT_PAGE_END(value) memcpy(at_page_end(sizeof(value)), &(value), sizeof(value))

#endif
