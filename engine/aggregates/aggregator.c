#include "engine/aggregates/aggregator.h"

#include "engine/data/pack.h"
#include "engine/functions/result.h"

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

/* The values that are new to `into` are fed to its accumulators as rows. */
static void merge_distinct(const aggregator *g, const distinct_set *set, void *into,
                           const void *from)
{
    arena *scratch = g->eval->scratch;
    int8_t **weights = ARENA_ARRAY(scratch, int8_t *, g->calls.count);
    batch rows = distinct_merge(set, g->store, into, from, weights, scratch);
    void **entries = ARENA_ARRAY(scratch, void *, rows.count);

    for (uint32_t i = 0; i < rows.count; i++)
        entries[i] = into;
    for (uint32_t k = 0; k < set->calls.count; k++) {
        accumulation a = work_for(g, set->calls.items[k], entries, rows.count, NULL);
        a.args = rows.columns;
        a.weights = weights[set->calls.items[k]];
        a.one_group = rows.count > 0;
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
    }
    g->sets = distinct_sets_of(calls.items, calls.count, shape, eval->arena);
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
        distinct_update(set, &work[set->calls.items[0]], call_weights);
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
