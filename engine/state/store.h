/* The memory under one operator's keyed state. Blocks refer to each other by number, which takes
 * half the room of an address. A block never moves.
 *
 *     state_ref   [ page: 17 bits ][ offset in the page, in 8-byte units: 15 bits ]
 *
 * Operators use table.h, list.h and timers.h, which are built on this. */
#pragma once

#include "engine/base/arena.h"

/* 0 refers to nothing. */
typedef uint32_t state_ref;

enum { STATE_OFFSET_BITS = 15, STATE_SIZE_CLASSES = 128, STATE_HUGE_BYTES = 2 << 20 };

/* Unused memory within one page. */
typedef struct state_stretch {
    state_ref next, end;
} state_stretch;

typedef struct state_store {
    char **pages;
    uint32_t page_count, page_capacity;
    uint32_t page_limit;     /* it is full past so many */
    state_stretch page_rest; /* of the newest shared page */
    state_stretch stock;     /* what small blocks are cut from */
    state_ref free_blocks[STATE_SIZE_CLASSES];
    size_t bytes;
    struct state_reserve *reserve;

    /* With a TTL, its tables' entries expire when they have not been written for that long. */
    int64_t ttl_ms, now_ms;
    uint32_t trailer_bytes; /* what follows each entry's value in its tables */

    struct state_spill *spill; /* the disk beneath it, or NULL */
    struct state_store *frame; /* holds its tables' spaces: itself, unless it spills */

    arena *arena; /* freed with the store */
    LIST(struct state_table *) tables;
    LIST(struct state_timers *) timers;
    struct state_snapshot *snapshot; /* while one is under way */
    bool parity;                     /* of the entries and timers that it has no more need of */
} state_store;

state_store *state_store_new(void);
void state_store_free(state_store *store);
/* Before it has any table. */
void state_store_set_ttl(state_store *store, int64_t ttl_ms);
/* Releases every block at once. */
void state_store_empty(state_store *store);

/* The memory that it has touched, with the blocks that are free again. */
size_t state_store_footprint(const state_store *store);
/* Whether it is about to run out of numbers for blocks. There is still room to finish a batch. */
bool state_store_is_full(const state_store *store);

/* The size of the blocks in use. */
static inline size_t state_store_bytes(const state_store *store)
{
    return store->bytes;
}

/* Aligned to 8 bytes and not cleared. `size` is not 0, and is given again to release the block. */
state_ref state_alloc(state_store *store, size_t size);
void state_release(state_store *store, state_ref block, size_t size);

/* Clears a block or its part. Whole huge pages then take no memory until they are next written. */
void *state_wipe(void *memory, size_t size);

static inline void *state_at(const state_store *store, state_ref block)
{
    return store->pages[block >> STATE_OFFSET_BITS] +
           (size_t)(block & ((1U << STATE_OFFSET_BITS) - 1)) * 8;
}

/* Bytes whose size changes, as a member of an entry. All zeros is empty. */
typedef struct state_blob {
    state_ref block;
    uint32_t size;
} state_blob;

/* Gives the blob another size, and returns its bytes for the caller to fill. */
char *state_blob_renew(state_store *store, state_blob *blob, size_t size);

/* `bytes` must not lie in the blob itself. */
static inline void state_blob_set(state_store *store, state_blob *blob, str bytes)
{
    str_put(state_blob_renew(store, blob, bytes.size), bytes);
}

static inline str state_blob_get(const state_store *store, state_blob blob)
{
    return (str){blob.size ? state_at(store, blob.block) : "", blob.size};
}
