/* An unordered collection of entries with distinct keys, by open addressing. It is the index of a
 * table, and may also be a member of an entry. All its entries have values of one size, a multiple
 * of 4, which the caller gives each time. An entry stays where it is until it is removed.
 *
 *     slot    [ hash ][ entry ]
 *     entry   [ value ][ flag: 1 bit ][ key size: 31 bits ][ key ] */
#pragma once

#include "engine/state/store.h"

/* All zeros is empty. */
typedef struct state_set {
    state_ref slots;
    uint32_t count;
    uint32_t bits; /* there are 2^bits slots */
    uint32_t unused;
} state_set;

typedef struct state_slot {
    uint32_t hash;
    state_ref entry;
} state_slot;

static inline uint32_t *entry_word(const void *entry, size_t value_size)
{
    return (uint32_t *)((char *)entry + value_size);
}

static inline str entry_key(const void *entry, size_t value_size)
{
    const uint32_t *word = entry_word(entry, value_size);
    return (str){(const char *)(word + 1), *word & INT32_MAX};
}

/* A bit for the set's owner, clear in a new entry. */
static inline bool entry_flag(const void *entry, size_t value_size)
{
    return *entry_word(entry, value_size) >> 31;
}

static inline void entry_set_flag(void *entry, size_t value_size, bool flag)
{
    uint32_t *word = entry_word(entry, value_size);
    *word = (*word & INT32_MAX) | (uint32_t)flag << 31;
}

/* The slot at which the search for a key starts. The keys of one copy share their hashes' top bits,
 * so all the bits are mixed again. */
static inline uint32_t set_home(const state_set *set, uint32_t hash)
{
    return hash * 0x9E3779B1U >> (32 - set->bits);
}

/* For a key that is about to be sought: asks for its slot, and some time later for its entry. */
static ALWAYS_INLINE void set_prefetch_slot(const state_store *store, const state_set *set,
                                            uint32_t hash)
{
    if (!set->slots)
        return;
    const state_slot *slots = state_at(store, set->slots);
    uint32_t home = set_home(set, hash);

    __builtin_prefetch(&slots[home]);
    __builtin_prefetch(&slots[(home + 7) & ((1U << set->bits) - 1)]); /* the search may run on */
}

static ALWAYS_INLINE void set_prefetch_entry(const state_store *store, const state_set *set,
                                             uint32_t hash)
{
    const state_slot *slot =
        set->slots ? (const state_slot *)state_at(store, set->slots) + set_home(set, hash) : NULL;

    if (slot && slot->entry)
        __builtin_prefetch(state_at(store, slot->entry));
}

/* The entry with this key, or NULL. */
void *set_find(const state_store *store, const state_set *set, size_t value_size, str key,
               uint32_t hash);
/* The entry with this key; if there was none, a new one with a cleared value. */
void *set_insert(state_store *store, state_set *set, size_t value_size, str key, uint32_t hash);
void set_remove(state_store *store, state_set *set, size_t value_size, void *entry, uint32_t hash);
/* Makes room for this many more entries. */
void set_reserve(state_store *store, state_set *set, uint32_t more);
void set_clear(state_store *store, state_set *set, size_t value_size);

/* Start it as all zeros. */
typedef struct set_cursor {
    uint32_t visited;
    uint32_t hash; /* of the entry last returned */
    uint64_t tie;  /* for a store that spills: its place among those with that hash */
} set_cursor;

/* The next entry, in no particular order, or NULL. If the set changes meanwhile, entries may be
 * missed or met twice. */
void *set_next(const state_store *store, const state_set *set, set_cursor *cursor);
