/* Calls that are DISTINCT over the same arguments share one set of values in each group. If rows
 * may be taken away, a value has a count of its copies for each call; otherwise it has a bit. */
#pragma once

#include "engine/aggregates/aggregate.h"
#include "engine/data/pack.h"

typedef struct distinct_set {
    expr_list args;
    const data_type *row; /* their types */
    bool retracts;
    pack_form form; /* of the values, as keys */
    slot_list calls;
    uint32_t offset, value_size;
} distinct_set;

typedef LIST(distinct_set) distinct_sets;

/* The sets of those calls that are DISTINCT, each added to the shape. */
distinct_sets distinct_sets_of(const aggregate_call *calls, uint32_t count, state_shape *shape,
                               arena *a);

/* Notes the rows of `a`, which is the work of any of the set's calls, and leaves a row its weight
 * in a call only if it is the first copy of its value to come or the last to go. */
void distinct_update(const distinct_set *set, const accumulation *a, int8_t *const *weights);

/* Adds one entry's values to another's, and returns them as rows. Sets the weights of the set's
 * calls: 1 for the rows that are new to that call. */
batch distinct_merge(const distinct_set *set, state_store *store, void *into, const void *from,
                     int8_t **weights, arena *a);
