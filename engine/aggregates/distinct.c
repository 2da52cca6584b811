#include "engine/aggregates/distinct.h"

#include "engine/data/compare.h"

enum { AHEAD = 8, MOST_CALLS = 32 };

static void join_set(distinct_sets *sets, const aggregate_call *call, uint32_t number, arena *a)
{
    expr_list args = call->args;
    uint32_t k = 0;

    while (k < sets->count && (sets->items[k].calls.count == MOST_CALLS ||
                               !expr_lists_equal(sets->items[k].args, args)))
        k++;
    if (k == sets->count) {
        field *fields = ARENA_ARRAY(a, field, args.count);
        for (uint32_t i = 0; i < args.count; i++)
            fields[i] = (field){"", args.items[i]->type};
        LIST_PUSH(a, *sets, (distinct_set){args, type_row(a, fields, args.count), call->retracts});
    }
    LIST_PUSH(a, sets->items[k].calls, number);
}

distinct_sets distinct_sets_of(const aggregate_call *calls, uint32_t count, state_shape *shape,
                               arena *a)
{
    distinct_sets sets = {0};

    for (uint32_t i = 0; i < count; i++) {
        if (calls[i].distinct)
            join_set(&sets, &calls[i], i, a);
    }
    for (uint32_t i = 0; i < sets.count; i++) {
        distinct_set *set = &sets.items[i];

        /* A checkpoint's layout sees the size but not the form, so each size has one form. */
        set->form = set->retracts ? PACK_PLAIN : PACK_TIGHT;
        set->value_size = set->retracts ? (uint32_t)round_up(set->calls.count * sizeof(uint32_t), 8)
                                        : (uint32_t)sizeof(uint32_t);
        set->offset = shape_add(shape, a, sizeof(state_set),
                                (state_member[]){{MEMBER_SET, 0, set->value_size}, {0}});
    }
    return sets;
}

static state_set *values_of(const distinct_set *set, const void *entry)
{
    return (state_set *)((char *)entry + set->offset);
}

/* For each row, a bit for each of the set's calls that takes it. */
static uint32_t *weights_to_bits(const distinct_set *set, int8_t *const *weights, uint32_t count,
                                 arena *a)
{
    uint32_t *restrict bits = arena_zalloc(a, count * sizeof *bits);

    for (uint32_t k = 0; k < set->calls.count; k++) {
        const int8_t *own = weights[set->calls.items[k]];
        for (uint32_t i = 0; i < count; i++) {
            DEBUG_ASSERT(own[i] >= 0 || set->retracts);
            bits[i] |= (uint32_t)(own[i] & 1) << k;
        }
    }
    return bits;
}

static void bits_to_weights(const distinct_set *set, const uint32_t *bits, int8_t *const *weights,
                            uint32_t count)
{
    for (uint32_t k = 0; k < set->calls.count; k++) {
        int8_t *restrict own = weights[set->calls.items[k]];
        for (uint32_t i = 0; i < count; i++)
            own[i] = (int8_t)(bits[i] >> k & 1);
    }
}

/* Sets the bits in a value, and returns those that were clear. */
static uint32_t mark(uint32_t *value, uint32_t bits)
{
    bits &= ~*value;
    *value |= bits;
    return bits;
}

/* Returns whether any call has a copy left. */
static bool count_copy(const distinct_set *set, uint32_t *copies, int8_t *const *weights,
                       uint32_t row)
{
    uint32_t left = 0;

    for (uint32_t k = 0; k < set->calls.count; k++) {
        int8_t *weight = &weights[set->calls.items[k]][row];
        uint32_t before = copies[k];
        /* A count that has reached its limit stays there. */
        bool stays = (before == UINT32_MAX) | ((before == 0) & (*weight < 0));

        left |= copies[k] = before + (stays ? 0 : (uint32_t)*weight);
        *weight = (int8_t)((copies[k] != 0) - (before != 0));
    }
    return left != 0;
}

void distinct_update(const distinct_set *set, const accumulation *a, int8_t *const *weights)
{
    uint32_t count = a->count, size = set->value_size;
    const str *keys = rows_pack_as(set->form, a->args, set->args.count, count, a->scratch);
    const uint32_t *hashes = rows_hash(a->args, set->args.count, count, a->scratch);
    uint32_t *bits = weights_to_bits(set, weights, count, a->scratch);

    for (uint32_t i = 0; i < count; i++) {
        if (i + 2 * AHEAD < count) {
            set_prefetch_slot(a->store, values_of(set, a->entries[i + 2 * AHEAD]),
                              hashes[i + 2 * AHEAD]);
            set_prefetch_entry(a->store, values_of(set, a->entries[i + AHEAD]), hashes[i + AHEAD]);
        }
        if (!bits[i])
            continue;
        state_set *values = values_of(set, a->entries[i]);
        uint32_t *value = set_insert(a->store, values, size, keys[i], hashes[i]);

        if (!set->retracts)
            bits[i] = mark(value, bits[i]);
        else if (!count_copy(set, value, weights, i))
            set_remove(a->store, values, size, value, hashes[i]);
    }
    if (!set->retracts)
        bits_to_weights(set, bits, weights, count);
}

/* Returns a bit for each call that had no copy, and now has. */
static uint32_t add_copies(const distinct_set *set, uint32_t *copies, const uint32_t *added)
{
    uint32_t bits = 0;

    for (uint32_t k = 0; k < set->calls.count; k++) {
        bits |= (uint32_t)(copies[k] == 0 && added[k] != 0) << k;
        copies[k] = (uint32_t)MIN((uint64_t)copies[k] + added[k], (uint64_t)UINT32_MAX);
    }
    return bits;
}

batch distinct_merge(const distinct_set *set, state_store *store, void *into, const void *from,
                     int8_t **weights, arena *a)
{
    const state_set *theirs = values_of(set, from);
    state_set *ours = values_of(set, into);
    uint32_t count = theirs->count;
    const uint32_t **values = ARENA_ARRAY(a, const uint32_t *, count);
    const char **packed = ARENA_ARRAY(a, const char *, count);
    uint32_t *hashes = ARENA_ARRAY(a, uint32_t, count), *bits = ARENA_ARRAY(a, uint32_t, count);
    batch rows = {ARENA_ARRAY(a, vector, set->args.count), set->args.count, count};
    set_cursor cursor = {0};

    for (uint32_t i = 0; i < count; i++) {
        values[i] = set_next(store, theirs, &cursor);
        hashes[i] = cursor.hash;
        set_prefetch_slot(store, ours, cursor.hash);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (i + AHEAD < count)
            set_prefetch_entry(store, ours, hashes[i + AHEAD]);
        str key = entry_key(values[i], set->value_size);
        uint32_t *value = set_insert(store, ours, set->value_size, key, hashes[i]);

        bits[i] = set->retracts ? add_copies(set, value, values[i]) : mark(value, *values[i]);
        packed[i] = key.data;
    }
    for (uint32_t k = 0; k < set->calls.count; k++)
        weights[set->calls.items[k]] = ARENA_ARRAY(a, int8_t, count);
    bits_to_weights(set, bits, weights, count);
    rows_unpack(packed, count, set->row, rows.columns, a);
    return rows;
}
