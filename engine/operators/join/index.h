/* Finds the rows that are in any of a join's `indexed` ranges, in a list that has another order.
 *
 * A list that is long and often searched gets an index for each range, whose items name rows by
 * their sub-keys. Nothing is done when a row goes: its items are dropped as they are met, or with
 * the whole index once they outnumber the rest. */
#pragma once

#include "engine/operators/join/pairs.h"
#include "engine/state/table.h"

/* One side of an entry. */
typedef struct indexed_rows {
    state_list *rows, *indexes;
} indexed_rows;

/* A batch's use of the indexes. It lives in scratch. */
typedef struct index_probe {
    op *self;
    const join_config *join;
    uint32_t port;
    size_t header; /* before each packed row of the other side */
    const batch *kept;
    selection rows;

    range_place **places; /* by range and row; NULL until they are needed */
    LIST(state_item *) named, found;
    uint32_t taken;
} index_probe;

/* How many lists an entry needs after its own members. */
static inline uint32_t index_list_count(const join_config *join)
{
    return 2 * join->indexed.count;
}

static inline indexed_rows index_side(const join_config *join, state_list rows[2], void *lists,
                                      uint32_t port)
{
    return (indexed_rows){&rows[port], (state_list *)lists + (size_t)port * join->indexed.count};
}

/* For a list that may be indexed: a sub-key that starts with `start`, and follows all that do. */
str index_new_key(op *self, const state_list *rows, str start);
/* To be told of each row of the batch that is added to its own side. */
void index_add(index_probe *x, indexed_rows own, uint32_t row, const state_item *item);
/* Frees the indexes if most of their rows have gone. */
void index_tidy(state_store *store, const join_config *join, indexed_rows side);

/* Finds the row's candidates, in their list's order. It may stop at `limit`, and says if it has
 * found them all. */
bool index_find(index_probe *x, indexed_rows other, uint32_t row, uint32_t limit);
/* The same, unless that would cost more than to try `others` rows. */
bool index_find_few(index_probe *x, indexed_rows other, uint32_t row, uint32_t others);

/* The next of those, or NULL. */
static inline state_item *index_take(index_probe *x)
{
    return x->taken < x->found.count ? x->found.items[x->taken++] : NULL;
}
