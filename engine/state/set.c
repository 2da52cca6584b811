#include "engine/state/set.h"

enum { LEAST_BITS = 2, HUGE_SLOTS = STATE_HUGE_BYTES / sizeof(state_slot) };

static size_t slot_count(const state_set *set)
{
    return set->slots ? (size_t)1 << set->bits : 0;
}

static size_t entry_size(const void *entry, size_t value_size)
{
    return value_size + sizeof(uint32_t) + entry_key(entry, value_size).size;
}

static uint64_t load_8(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint32_t load_4(const char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Most keys are short, and a call to memcmp would cost more than the probe. */
static ALWAYS_INLINE bool same_key(str a, str b)
{
    if (a.size != b.size || a.size < 4 || a.size > 24)
        return str_equal(a, b);
    if (a.size < 8)
        return load_4(a.data) == load_4(b.data) &&
               load_4(a.data + a.size - 4) == load_4(b.data + a.size - 4);
    size_t last = a.size - 8, middle = last / 2;
    return ((load_8(a.data) ^ load_8(b.data)) |
            (load_8(a.data + middle) ^ load_8(b.data + middle)) |
            (load_8(a.data + last) ^ load_8(b.data + last))) == 0;
}

/* The slot that holds the key, or the empty one at which its search ends. */
static ALWAYS_INLINE state_slot *probe(const state_store *store, const state_set *set,
                                       size_t value_size, str key, uint32_t hash)
{
    state_slot *slots = state_at(store, set->slots);
    uint32_t mask = (1U << set->bits) - 1;

    for (uint32_t i = set_home(set, hash);; i = (i + 1) & mask) {
        if (!slots[i].entry ||
            (slots[i].hash == hash &&
             same_key(entry_key(state_at(store, slots[i].entry), value_size), key)))
            return &slots[i];
    }
}

static COLD void resize(state_store *store, state_set *set, uint32_t bits)
{
    state_set old = *set;
    size_t size = sizeof(state_slot) << bits;
    uint32_t mask = (1U << bits) - 1;

    set->slots = state_alloc(store, size);
    set->bits = bits;
    state_slot *slots = state_wipe(state_at(store, set->slots), size);
    if (!old.slots)
        return;

    /* Both are passed from front to back, so the old can give its memory back as the new takes it.
     */
    state_slot *from = state_at(store, old.slots);
    for (size_t k = 0; k < slot_count(&old); k++) {
        if (k && k % HUGE_SLOTS == 0)
            state_wipe(&from[k - HUGE_SLOTS], STATE_HUGE_BYTES);
        if (!from[k].entry)
            continue;
        uint32_t i = set_home(set, from[k].hash);
        while (slots[i].entry)
            i = (i + 1) & mask;
        slots[i] = from[k];
    }
    state_release(store, old.slots, sizeof(state_slot) << old.bits);
}

void *set_find(const state_store *store, const state_set *set, size_t value_size, str key,
               uint32_t hash)
{
    state_ref entry = set->slots ? probe(store, set, value_size, key, hash)->entry : 0;
    return entry ? state_at(store, entry) : NULL;
}

void *set_insert(state_store *store, state_set *set, size_t value_size, str key, uint32_t hash)
{
    if (UNLIKELY(set->count >= slot_count(set) / 4 * 3))
        resize(store, set, set->slots ? set->bits + 1 : LEAST_BITS);
    state_slot *slot = probe(store, set, value_size, key, hash);
    if (slot->entry)
        return state_at(store, slot->entry);

    uint32_t key_size = (uint32_t)key.size;
    *slot = (state_slot){hash, state_alloc(store, value_size + sizeof key_size + key.size)};
    set->count++;
    char *entry = memset(state_at(store, slot->entry), 0, value_size);
    memcpy(entry + value_size, &key_size, sizeof key_size);
    str_put(entry + value_size + sizeof key_size, key);
    return entry;
}

/* Later slots of the run move back into the hole, so there are no tombstones. */
void set_remove(state_store *store, state_set *set, size_t value_size, void *entry, uint32_t hash)
{
    state_slot *slots = state_at(store, set->slots);
    uint32_t mask = (1U << set->bits) - 1, hole = set_home(set, hash);

    while (slots[hole].hash != hash || state_at(store, slots[hole].entry) != entry)
        hole = (hole + 1) & mask;
    state_release(store, slots[hole].entry, entry_size(entry, value_size));
    for (uint32_t i = (hole + 1) & mask; slots[i].entry; i = (i + 1) & mask) {
        if (((i - set_home(set, slots[i].hash)) & mask) >= ((i - hole) & mask)) {
            slots[hole] = slots[i];
            hole = i;
        }
    }
    slots[hole] = (state_slot){0};
    if (--set->count < slot_count(set) / 16)
        resize(store, set, set->bits - 2);
}

void set_reserve(state_store *store, state_set *set, uint32_t more)
{
    uint32_t bits = LEAST_BITS;

    while (((size_t)1 << bits) / 4 * 3 < (size_t)set->count + more)
        bits++;
    if (((size_t)1 << bits) > slot_count(set))
        resize(store, set, bits);
}

void set_clear(state_store *store, state_set *set, size_t value_size)
{
    if (!set->slots)
        return;
    const state_slot *slots = state_at(store, set->slots);
    for (size_t i = 0; i < slot_count(set); i++) {
        if (slots[i].entry)
            state_release(store, slots[i].entry,
                          entry_size(state_at(store, slots[i].entry), value_size));
    }
    state_release(store, set->slots, sizeof(state_slot) << set->bits);
    *set = (state_set){0};
}

/* Visits the slots by a long odd stride. In slot order, keys fed to a smaller set would all land
 * at its front, and filling it would take quadratic time. */
void *set_next(const state_store *store, const state_set *set, set_cursor *cursor)
{
    size_t count = slot_count(set);
    size_t stride = (size_t)(0x9E3779B9ULL * count >> 32) | 1;

    while (cursor->visited < count) {
        const state_slot *slots = state_at(store, set->slots);
        state_slot slot = slots[cursor->visited++ * stride & (count - 1)];

        if (slot.entry) {
            cursor->hash = slot.hash;
            return state_at(store, slot.entry);
        }
    }
    return NULL;
}
