/* Runs a list of aggregate calls over entries of keyed state, a column at a time. Grouping, windows
 * and OVER all use it, and differ only in how they find each row's entry. */
#pragma once

#include "engine/aggregates/distinct.h"
#include "engine/expr/eval.h"

typedef LIST(aggregate_call) aggregate_calls;

bool aggregates_take_any_order(aggregate_calls calls);

typedef struct aggregator {
    aggregate_calls calls;
    uint32_t *offsets; /* of each call's accumulator */
    distinct_sets sets;
    state_store *store;
    expr_context *eval; /* and its scratch */
} aggregator;

/* Adds the accumulators to the shape. The calls are bound. */
void aggregator_init(aggregator *g, aggregate_calls calls, state_shape *shape, state_store *store,
                     expr_context *eval);

/* 1 for each row that is added and -1 for each that is taken away. */
int8_t *aggregator_weights(const batch *in, arena *a);

/* An empty vector for each call, for the two functions below to add to. */
void aggregator_init_results(const aggregator *g, vector *results);

/* Applies row i to entries[i] with weights[i], in order. If `results` is given, adds to it the
 * results after each row. */
MUST_CHECK bool aggregator_update(const aggregator *g, const batch *in, void *const *entries,
                                  const int8_t *weights, vector *results, weir_error *err);
/* Adds each entry's results as they stand. */
MUST_CHECK bool aggregator_results(const aggregator *g, void *const *entries, uint32_t count,
                                   vector *results, weir_error *err);
/* Adds to one entry all that another has seen. */
void aggregator_merge(const aggregator *g, void *into, const void *from);
