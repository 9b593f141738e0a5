#include "core/base/arena.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Under AddressSanitizer each allocation is fenced, as malloc's would be. */
#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier): clang's, for gcc */
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define FENCE 16
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#define FENCE 0
#endif

enum {
    CACHE_LINE = 64,
    FIRST_BLOCK = 2048,
    LARGEST_SHARED_BLOCK = 1 << 20,
    HUGE_PAGE = 2 << 20,
};

struct ArenaBlock {
    ArenaBlock *below;
    size_t size, used;
    uint64_t payer; /* a meter's id */
    char bytes[];
};

/* It is the thread's and not the task's, so that no arena can be left out. */
static _Thread_local ArenaMeter *meter;

ArenaMeter *arena_meter(void) {
    return meter;
}

ArenaMeter *arena_meter_swap(ArenaMeter *next) {
    ArenaMeter *before = meter;
    meter = next;
    return before;
}

bool arena_meter_charge(size_t bytes) {
    size_t held = meter ? atomic_fetch_add(&meter->held, bytes) + bytes : 0;
    return !meter || held <= atomic_load(&meter->granted) || meter->extend(meter, held);
}

/* Faults and misses of the TLB are a quarter of the work on a long table. It is only advice. */
static void prefer_huge_pages(char *bytes, size_t size) {
    size_t skipped = -(uintptr_t)bytes % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        madvise(bytes + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

static ArenaBlock *block_new(size_t size) {
    ArenaBlock *block = arena_meter_charge(size) ? malloc(sizeof *block + size) : NULL;
    if (block) {
        *block = (ArenaBlock){.size = size, .payer = meter ? meter->id : 0};
        ASAN_POISON_MEMORY_REGION(block->bytes, size);
        prefer_huge_pages(block->bytes, size);
    } else if (meter) {
        atomic_fetch_sub(&meter->held, size);
    }
    return block;
}

static void block_free(ArenaBlock *block) {
    if (block && meter && block->payer == meter->id)
        atomic_fetch_sub(&meter->held, block->size);
    free(block);
}

static void *block_take(ArenaBlock *block, size_t size) {
    size_t alignment = size >= 256 ? CACHE_LINE : 16;
    size_t start = block->used + (-(uintptr_t)(block->bytes + block->used) & (alignment - 1));
    if (start + size + FENCE > block->size)
        return NULL;
    block->used = start + size + FENCE;
    ASAN_UNPOISON_MEMORY_REGION(block->bytes + start, size);
    return block->bytes + start;
}

static ArenaBlock *block_obtain(Arena *arena, size_t needed) {
    ArenaBlock *block = arena->spare;
    if (block && block->size >= needed) {
        arena->spare = NULL;
        return block;
    }
    size_t size = arena->bytes < FIRST_BLOCK ? FIRST_BLOCK : arena->bytes;
    if (size > LARGEST_SHARED_BLOCK)
        size = LARGEST_SHARED_BLOCK;
    /* A large request gets a block of its own size, so that no block is mostly waste. */
    if (needed > size / 4 && needed > FIRST_BLOCK)
        size = needed + FIRST_BLOCK;
    return block_new(size);
}

void *arena_take(Arena *arena, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX / 2)
        return NULL;
    void *memory = arena->top ? block_take(arena->top, total) : NULL;
    if (memory)
        return memory;
    ArenaBlock *block = block_obtain(arena, total + CACHE_LINE + FENCE);
    if (!block)
        return NULL;
    block->below = arena->top;
    arena->top = block;
    arena->bytes += block->size;
    return block_take(block, total);
}

void *arena_take_zeroed(Arena *arena, size_t count, size_t size) {
    void *memory = arena_take(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *memory = arena_take(arena, count, size);
    return memory && count ? memcpy(memory, items, count * size) : memory;
}

ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->top, arena->top ? arena->top->used : 0};
}

static void block_rewind(ArenaBlock *block, size_t used) {
    ASAN_POISON_MEMORY_REGION(block->bytes + used, block->used - used);
    block->used = used;
}

void arena_rewind(Arena *arena, ArenaMark mark) {
    while (arena->top != mark.block) {
        ArenaBlock *block = arena->top;
        arena->top = block->below;
        arena->bytes -= block->size;
        if (arena->spare && arena->spare->size >= block->size) {
            block_free(block);
            continue;
        }
        block_free(arena->spare);
        block_rewind(block, 0);
        arena->spare = block;
    }
    if (mark.block)
        block_rewind(mark.block, mark.used);
}

void arena_free(Arena *arena) {
    arena_rewind(arena, (ArenaMark){0});
    block_free(arena->spare);
    arena->spare = NULL;
}
