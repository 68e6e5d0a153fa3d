/* Tunes the C library's heap. Page faults are otherwise a fifth of a run. */
#include "traverse_tidy/run.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { RESERVED = 512 << 20, HUGE_PAGE = 2 << 20 };

void tt_reserve_heap(void)
{
    /* These fail under another allocator, such as a sanitizer's. */
    if (!mallopt(M_MMAP_MAX, 0) || !mallopt(M_ARENA_MAX, 1) || !mallopt(M_TRIM_THRESHOLD, 2 * RESERVED))
        return;
    /* The heap grows by this much and stays so. No page of it is touched yet. */
    void *block = aligned_alloc(HUGE_PAGE, RESERVED);
    if (block)
        madvise(block, RESERVED, MADV_HUGEPAGE);
    free(block);
}
