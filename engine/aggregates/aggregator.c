#include "engine/aggregates/aggregator.h"

#include "engine/data/pack.h"
#include "engine/functions/result.h"

enum { AHEAD = 8 };

static void join_distinct_set(aggregator *g, uint32_t call)
{
    arena *a = g->eval->arena;
    expr_list args = g->calls.items[call].args;
    uint32_t k = 0;

    while (k < g->sets.count && !expr_lists_equal(g->sets.items[k].args, args))
        k++;
    if (k == g->sets.count) {
        field *fields = ARENA_ARRAY(a, field, args.count);
        for (uint32_t i = 0; i < args.count; i++)
            fields[i] = (field){"", args.items[i]->type};
        LIST_PUSH(a, g->sets, (distinct_set){args, type_row(a, fields, args.count)});
    }
    LIST_PUSH(a, g->sets.items[k].calls, call);
}

static accumulation work_for(const aggregator *g, uint32_t call, void *const *entries,
                             uint32_t count, vector *results)
{
    accumulation a = {&g->calls.items[call], g->store, g->eval->scratch, entries,
                      g->offsets[call],      count,    .eval = g->eval};

    if (results) {
        a.out = &results[call];
        a.out_first = vector_extend(a.out, a.scratch, count);
    }
    return a;
}

static bool run_update(accumulation *a, weir_error *err)
{
    bool failed = false;

    a->err = err;
    a->failed = &failed;
    a->call->class->update(a);
    a->failed = NULL;
    return !failed;
}

/* Zeroes the weight of each row whose flag has this value. */
static void drop_rows(int8_t *restrict weights, const uint8_t *restrict flags, uint8_t value,
                      uint32_t count)
{
    for (uint32_t i = 0; flags && i < count; i++)
        weights[i] = (int8_t)(weights[i] & -(flags[i] != value));
}

/* Evaluates a call's arguments, and zeroes the weights of the rows that it leaves out. As in Flink,
 * arguments are evaluated for rows that the filter drops too. */
static bool prepare_call(const aggregator *g, const batch *in, accumulation *a, int8_t *weights,
                         weir_error *err)
{
    const aggregate_call *call = a->call;
    vector *args = ARENA_ARRAY(a->scratch, vector, call->args.count), passes;
    uint32_t count = in->count;

    if (call->filter) {
        if (!expr_eval(call->filter, g->eval, in, selection_all(count), &passes, err))
            return false;
        drop_rows(weights, passes.bools, false, count);
        drop_rows(weights, passes.nulls, true, count);
    }
    for (uint32_t k = 0; k < call->args.count; k++) {
        if (!expr_eval(call->args.items[k], g->eval, in, selection_all(count), &args[k], err))
            return false;
        if (!call->keeps_nulls)
            drop_rows(weights, args[k].nulls, true, count);
    }
    a->args = args;
    a->weights = weights;
    return true;
}

static state_set *values_of(const distinct_set *set, const void *entry)
{
    return (state_set *)((char *)entry + set->offset);
}

/* Each row's weight in whichever of the set's calls take it. */
static const int8_t *joint_weights(const distinct_set *set, int8_t *const *weights, uint32_t count,
                                   arena *a)
{
    int8_t *restrict joint = arena_zalloc(a, count);

    for (uint32_t k = 0; k < set->calls.count; k++) {
        const int8_t *own = weights[set->calls.items[k]];
        for (uint32_t i = 0; i < count; i++)
            joint[i] = (int8_t)(joint[i] | own[i]);
    }
    return joint;
}

/* Leaves a row its weight only if it is the first copy of its value to come or the last to go. */
static void count_copies(uint32_t *const *copies, uint32_t call, int8_t *weights, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t before = copies[i][call];
        /* A count that has reached its limit stays there. */
        bool stays = (before == UINT32_MAX) | ((before == 0) & (weights[i] < 0));
        uint32_t after = before + (stays ? 0 : (uint32_t)weights[i]);

        copies[i][call] = after;
        weights[i] = (int8_t)((after != 0) - (before != 0));
    }
}

static void keep_first_and_last(const aggregator *g, const distinct_set *set, const accumulation *a,
                                int8_t *const *weights)
{
    uint32_t count = a->count, size = set->value_size;
    state_keys keys = state_keys_of(a->args, set->args.count, count, a->scratch);
    const int8_t *joint = joint_weights(set, weights, count, a->scratch);
    uint32_t **copies = ARENA_ARRAY(a->scratch, uint32_t *, count);
    uint32_t *none = arena_zalloc(a->scratch, size);

    for (uint32_t i = 0; i < count; i++) {
        if (i + 2 * AHEAD < count) {
            set_prefetch_slot(g->store, values_of(set, a->entries[i + 2 * AHEAD]),
                              keys.hashes[i + 2 * AHEAD]);
            set_prefetch_entry(g->store, values_of(set, a->entries[i + AHEAD]),
                               keys.hashes[i + AHEAD]);
        }
        copies[i] = joint[i] ? set_insert(g->store, values_of(set, a->entries[i]), size,
                                          keys.bytes[i], keys.hashes[i])
                             : none;
    }
    for (uint32_t k = 0; k < set->calls.count; k++)
        count_copies(copies, k, weights[set->calls.items[k]], count);
    for (uint32_t i = 0; i < count; i++) {
        if (joint[i] >= 0)
            continue;
        /* Sought again, since an earlier row may have removed it. */
        state_set *values = values_of(set, a->entries[i]);
        void *left = set_find(g->store, values, size, keys.bytes[i], keys.hashes[i]);
        if (left && memcmp(left, none, size) == 0)
            set_remove(g->store, values, size, left, keys.hashes[i]);
    }
}

/* The values that are new to `into` are fed to its accumulators as rows. */
static void merge_distinct(const aggregator *g, const distinct_set *set, void *into,
                           const void *from)
{
    arena *scratch = g->eval->scratch;
    const state_set *theirs = values_of(set, from);
    uint32_t count = theirs->count;
    const char **packed = ARENA_ARRAY(scratch, const char *, count);
    void **entries = ARENA_ARRAY(scratch, void *, count);
    int8_t *weights = ARENA_ARRAY(scratch, int8_t, (size_t)count * set->calls.count);
    vector *args = ARENA_ARRAY(scratch, vector, set->args.count);
    const void **values = ARENA_ARRAY(scratch, const void *, count);
    uint32_t *hashes = ARENA_ARRAY(scratch, uint32_t, count);
    state_set *ours = values_of(set, into);
    set_cursor cursor = {0};

    for (uint32_t i = 0; i < count; i++) {
        values[i] = set_next(g->store, theirs, &cursor);
        hashes[i] = cursor.hash;
        set_prefetch_slot(g->store, ours, cursor.hash);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (i + AHEAD < count)
            set_prefetch_entry(g->store, ours, hashes[i + AHEAD]);
        const uint32_t *added = values[i];
        str key = entry_key(added, set->value_size);
        uint32_t *copies = set_insert(g->store, ours, set->value_size, key, hashes[i]);

        for (uint32_t k = 0; k < set->calls.count; k++) {
            weights[(size_t)k * count + i] = (int8_t)(copies[k] == 0 && added[k] != 0);
            copies[k] = (uint32_t)MIN((uint64_t)copies[k] + added[k], (uint64_t)UINT32_MAX);
        }
        packed[i] = key.data;
        entries[i] = into;
    }
    rows_unpack(packed, count, set->row, args, scratch);
    for (uint32_t k = 0; k < set->calls.count; k++) {
        accumulation a = work_for(g, set->calls.items[k], entries, count, NULL);
        a.args = args;
        a.weights = weights + (size_t)k * count;
        a.one_group = count > 0;
        weir_error never; /* only finding a result can fail */
        run_update(&a, &never);
    }
}

bool accumulation_fits(const accumulation *a)
{
    if (arena_bytes(a->scratch) <= RESULT_BATCH_MAX_BYTES)
        return true;
    error_set(accumulation_fault(a), WEIR_E_LIMIT, a->call->pos,
              "the results of %s for one batch are past the limit of %d MiB",
              a->call->function->name, RESULT_BATCH_MAX_BYTES >> 20);
    error_hint(a->err, "set 'table.exec.mini-batch.enabled', or lower 'weir.batch-size'");
    return false;
}

void accumulation_unpack(const accumulation *a, const char **results)
{
    field result = {"", a->call->type};
    uint32_t *places = ARENA_ARRAY(a->scratch, uint32_t, a->count);
    vector values;

    for (uint32_t i = 0; i < a->count; i++)
        places[i] = a->out_first + i;
    rows_unpack(results, a->count, type_row(a->scratch, &result, 1), &values, a->scratch);
    vector_scatter(a->out, a->scratch, (selection){places, a->count}, &values);
}

bool aggregates_take_any_order(aggregate_calls calls)
{
    for (uint32_t i = 0; i < calls.count; i++) {
        if (!calls.items[i].class->any_order)
            return false;
    }
    return true;
}

void aggregator_init(aggregator *g, aggregate_calls calls, state_shape *shape, state_store *store,
                     expr_context *eval)
{
    *g = (aggregator){calls, ARENA_ARRAY(eval->arena, uint32_t, calls.count), {0}, store, eval};
    for (uint32_t i = 0; i < calls.count; i++) {
        const accumulator_class *class = calls.items[i].class;

        g->offsets[i] = shape_add(shape, eval->arena, class->size, class->members);
        if (calls.items[i].distinct)
            join_distinct_set(g, i);
    }
    for (distinct_set *set = g->sets.items; set && set < g->sets.items + g->sets.count; set++) {
        set->value_size = (uint32_t)round_up(set->calls.count * sizeof(uint32_t), 8);
        set->offset = shape_add(shape, eval->arena, sizeof(state_set),
                                (state_member[]){{MEMBER_SET, 0, set->value_size}, {0}});
    }
}

int8_t *aggregator_weights(const batch *in, arena *a)
{
    int8_t *weights = memset(ARENA_ARRAY(a, int8_t, in->count), 1, in->count);

    for (uint32_t i = 0; in->kinds && i < in->count; i++)
        weights[i] = change_retracts(in->kinds[i]) ? -1 : 1;
    return weights;
}

void aggregator_init_results(const aggregator *g, vector *results)
{
    for (uint32_t i = 0; i < g->calls.count; i++)
        vector_init(&results[i], g->eval->scratch, g->calls.items[i].type, 0);
}

bool aggregator_update(const aggregator *g, const batch *in, void *const *entries,
                       const int8_t *weights, vector *results, weir_error *err)
{
    arena *scratch = g->eval->scratch;
    accumulation *work = ARENA_ARRAY(scratch, accumulation, g->calls.count);
    int8_t **call_weights = ARENA_ARRAY(scratch, int8_t *, g->calls.count);
    bool one_group =
        in->count && memcmp(entries, entries + 1, (in->count - 1) * sizeof *entries) == 0;

    for (uint32_t i = 0; i < g->calls.count; i++) {
        work[i] = work_for(g, i, entries, in->count, results);
        work[i].one_group = one_group;
        call_weights[i] = arena_copy(scratch, weights, in->count);
        if (!prepare_call(g, in, &work[i], call_weights[i], err))
            return false;
    }
    for (uint32_t i = 0; i < g->sets.count; i++) {
        const distinct_set *set = &g->sets.items[i];
        keep_first_and_last(g, set, &work[set->calls.items[0]], call_weights);
    }
    for (uint32_t i = 0; i < g->calls.count; i++) {
        if (!run_update(&work[i], err))
            return false;
    }
    return true;
}

bool aggregator_results(const aggregator *g, void *const *entries, uint32_t count, vector *results,
                        weir_error *err)
{
    const int8_t *no_weights = arena_zalloc(g->eval->scratch, count);

    for (uint32_t i = 0; i < g->calls.count; i++) {
        accumulation a = work_for(g, i, entries, count, results);
        a.weights = no_weights;
        if (!run_update(&a, err))
            return false;
    }
    return true;
}

void aggregator_merge(const aggregator *g, void *into, const void *from)
{
    arena_mark mark = arena_here(g->eval->scratch);

    for (uint32_t i = 0; i < g->calls.count; i++) {
        accumulation a = work_for(g, i, NULL, 0, NULL);
        if (!a.call->distinct)
            a.call->class->merge(&a, (char *)into + a.offset, (const char *)from + a.offset);
    }
    for (uint32_t i = 0; i < g->sets.count; i++)
        merge_distinct(g, &g->sets.items[i], into, from);
    arena_rewind(g->eval->scratch, mark);
}
