/* Memory that is freed all at once. An arena belongs to one thread at a time. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ArenaBlock ArenaBlock;

/* Zero is an empty arena. It may be moved by assignment. */
typedef struct {
    ArenaBlock *top;
    ArenaBlock *spare; /* the last block rewound, so that a loop does not allocate on each turn */
    size_t bytes;      /* held from the system, the spare aside */
} Arena;

typedef struct {
    ArenaBlock *block;
    size_t used;
} ArenaMark;

/* Room for `count` items, not cleared, or NULL. It is aligned to 16 bytes, and from 256 bytes up
 * to a cache line. No items is not a failure. */
void *arena_take(Arena *arena, size_t count, size_t size);
void *arena_take_zeroed(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);

/* Rewinding frees all that was taken since the mark, including the growth of older lists. */
ArenaMark arena_mark(const Arena *arena);
void arena_rewind(Arena *arena, ArenaMark mark);

/* Leaves the arena empty and usable. */
void arena_free(Arena *arena);

/* `SCOPED_ARENA scratch = {0};` is freed with its block. */
#define SCOPED_ARENA __attribute__((cleanup(arena_free))) Arena

/* Counts the blocks that threads take while it is theirs, whatever the arena, until one of those
 * threads frees them. */
typedef struct ArenaMeter {
    uint64_t id; /* not 0, and never used again, since blocks may outlive the meter */
    bool (*extend)(struct ArenaMeter *meter, size_t held); /* past `granted`; false refuses */
    atomic_size_t held, granted;
} ArenaMeter;

/* The calling thread's meter, which is at first NULL. Swapping returns the one before. */
ArenaMeter *arena_meter(void);
ArenaMeter *arena_meter_swap(ArenaMeter *next);

/* Counts memory outside any arena, for as long as the meter lasts. False is a failed allocation. */
bool arena_meter_charge(size_t bytes);
