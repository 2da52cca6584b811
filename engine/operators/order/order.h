/* The operators that put rows in order, or choose rows by their place in one. */
#pragma once

#include "engine/data/pack.h"
#include "engine/operators/window/spec.h"
#include "engine/runtime/op.h"
#include "engine/state/table.h"

/* When a row's place is settled. */
typedef enum order_timing {
    ORDER_NEVER,      /* results are emitted at once, and revised as more rows come */
    ORDER_ON_ARRIVAL, /* the order is that of processing time */
    ORDER_BY_ROWTIME, /* when the watermark reaches `time`, which sorts before the keys */
    ORDER_BY_WINDOW,  /* when the window that ends at `time` closes */
    ORDER_AT_END,
} order_timing;

/* Rows that tie on the keys stand in the order in which they came. */
typedef struct order_config {
    slot_list partition, keys;
    const sort_order *orders; /* of the keys */
    bool newest_first;        /* reverses the order of ties */
    bool retracts;            /* the input takes rows away */

    order_timing timing;
    uint32_t time; /* a slot */
    window_spec window;

    slot_list kept; /* the columns that come out, before any that the operator adds */
    const data_type *kept_row, *key_row;
} order_config;

/* Keeps `size` rows of each partition, after the first `skip`. */
typedef struct top_config {
    order_config order;
    int64_t skip, size;
    bool numbered; /* adds each row's number, from 1 */
} top_config;

/* For ORDER_NEVER, ORDER_BY_WINDOW and ORDER_AT_END. The last two emit each partition in order. */
extern const op_class op_top;
/* The same in less state, for the first row alone, ORDER_NEVER and an input that only appends. */
extern const op_class op_top_one;
/* The first row alone, for ORDER_ON_ARRIVAL and ORDER_BY_ROWTIME. It is never taken back. */
extern const op_class op_first;
/* Counts off all the rows as they arrive, and refuses its input once it has enough. */
extern const op_class op_limit;

/* Emits all rows in order once the input has ended. It takes an order_config. */
extern const op_class op_sort;

state_keys order_partitions(const order_config *config, const batch *in, arena *a);
const str *order_sort_keys(const order_config *config, const batch *in, arena *a);
/* Those columns of the selected rows, packed. */
const str *order_pack(slot_list slots, pack_form form, const batch *in, selection rows, arena *a);
/* For ORDER_BY_WINDOW and ORDER_AT_END: sets *open to the rows that are not late, and returns the
 * watermark at which each of those is due. */
const int64_t *order_due_times(op *self, const order_config *config, const batch *in, batch *open);

/* Makes ties differ: a row's sub-key is its sort key and then its number in its partition. */
typedef struct arrivals {
    int64_t count;
    state_list numbers; /* if rows may be taken away: each one's, by a 128-bit hash of the row */
} arrivals;

str arrivals_add(arrivals *all, op *self, const order_config *config, str sort_key, str row);
/* The sub-key of the oldest copy of a row, which is then forgotten; empty if there is none. */
str arrivals_take(arrivals *all, op *self, str sort_key, str row);

static inline str sort_key_in(const state_item *item)
{
    return (str){item_key(item).data, item->key_size - SORTED_INT_BYTES};
}
