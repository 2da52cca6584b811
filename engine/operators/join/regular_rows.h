/* The rows that a regular join keeps.
 *
 * An entry holds a list of rows for each side. A side that must find a row again has its packed
 * rows as sub-keys, and any other has them as values, in order; either way they follow the header:
 *
 *     item   [ state_item ][ when it expires, under a TTL ][ count, if it has one ][ packed row ]
 *
 * With a range, every row is in the value, and the sub-key starts as range.h says. Order slows
 * every insert, so a side that need not find its rows leaves a list unordered until it is long and
 * about to be searched often.
 *
 * A side whose rows come out differently with and without a partner counts each row's partners.
 * The right side of an existence join holds each distinct row once and counts its copies, so that
 * only the first to come and the last to go are tried against the left.
 *
 * Each row expires by itself, so that a busy key does not keep its old rows alive. */
#pragma once

#include "engine/operators/join/index.h"
#include "engine/operators/join/regular.h"

/* The indexes follow. */
typedef struct join_entry {
    state_list rows[2];
} join_entry;

/* The operator's state. */
typedef struct join_rows {
    state_shape shape;
    state_table table;
    uint64_t arrivals[2]; /* since the other side ended */
    bool dropped[2];
    bool has_begun, may_have_order; /* in some list that need not have it */
    set_cursor expiry;              /* how far the current round has come */
} join_rows;

/* One batch on its way through. */
typedef struct join_probe {
    op *self;
    const regular_join_config *config;
    state_store *store;
    uint32_t port;
    bool other_ended;
    batch kept;
    state_keys keys;

    /* By row. */
    void **entries;     /* NULL for one that has nothing to be tried against */
    state_item **items; /* where a new row is kept, if its partners are counted */
    uint32_t *partners;
    uint8_t *ignored;    /* it takes away a row that is not there */
    range_place *places; /* if either list of its entry is ordered; NULL if no row's is */
    index_probe *index;  /* or NULL */

    uint32_t finished; /* the rows before this one have met all their partners */
    join_pairs out;
} join_probe;

static inline bool join_entry_is_empty(const join_entry *entry)
{
    return entry->rows[0].count == 0 && entry->rows[1].count == 0;
}

static inline bool join_counts_partners(const regular_join_config *config, uint32_t port)
{
    return config->join.sides[port].outer || (port == 0 && config->existence);
}

static inline bool join_counts_copies(const regular_join_config *config, uint32_t port)
{
    return port == 1 && config->existence;
}

static inline bool join_finds_rows(const regular_join_config *config, uint32_t port)
{
    return config->join.sides[port].retracts || join_counts_copies(config, port);
}

/* Whether the item's list is in the order of the range. */
static inline bool join_is_ordered(const regular_join_config *config, const state_item *item)
{
    return config->range.values[0] && item && item->key_size;
}

static inline size_t join_header_size(const regular_join_config *config, uint32_t port)
{
    bool counts = config->existence || config->join.sides[port].outer;

    return (config->ttl_ms[port] ? sizeof(int64_t) : 0) + (counts ? sizeof(uint32_t) : 0);
}

static inline uint32_t *join_row_count(const regular_join_config *config, uint32_t port,
                                       const state_item *item)
{
    return (uint32_t *)((int64_t *)item_value(item) + (config->ttl_ms[port] != 0));
}

/* Starts the row's time to live. */
static inline void join_row_renew(const op *self, uint32_t port, state_item *item)
{
    int64_t ttl_ms = ((const regular_join_config *)self->config)->ttl_ms[port];

    if (ttl_ms)
        *(int64_t *)item_value(item) = op_now(self) + MIN(ttl_ms, INT64_MAX / 2);
}

static inline bool join_row_has_expired(const op *self, uint32_t port, const state_item *item)
{
    return ((const regular_join_config *)self->config)->ttl_ms[port] &&
           *(const int64_t *)item_value(item) <= op_now(self);
}

/* Of a row of the batch's own side. */
static inline uint32_t *probe_count(const join_probe *p, const state_item *item)
{
    return join_row_count(p->config, p->port, item);
}

static inline state_list *probe_list(const join_probe *p, uint32_t row, uint32_t port)
{
    return &((join_entry *)p->entries[row])->rows[port];
}

static inline indexed_rows join_entry_side(const regular_join_config *config, join_entry *entry,
                                           uint32_t port)
{
    return index_side(&config->join, entry->rows, entry + 1, port);
}

static inline bool probe_retracts(const join_probe *p, uint32_t row)
{
    return change_retracts(batch_kind(&p->kept, row));
}

/* The operator's `open`. */
MUST_CHECK bool join_rows_open(op *self, weir_error *err);
/* With a range: orders the lists that the rows are about to search, where that pays, and sets the
 * places. Leaves out the rows that turn out to match nothing. */
MUST_CHECK bool join_rows_place(join_probe *p, selection *rows, weir_error *err);
/* Adds the batch's rows to their entries, or takes them out. Clears the entries of those that need
 * no longer be tried against the other side. */
void join_rows_keep(const join_probe *p, selection rows);
/* Drops the rows of a side that nothing will look for again. */
MUST_CHECK bool join_rows_drop_side(op *self, uint32_t port, uint32_t arrivals, weir_error *err);
/* Under a TTL, sets the alarm for the next hook, which frees some of the expired rows. */
void join_rows_plan_expiry(op *self);
MUST_CHECK bool join_rows_expire(op *self, weir_error *err);

/* extremes.c */
/* For a right row that comes or goes: narrows its place to the left rows that none of the `others`
 * matches. False if there are none. */
bool extremes_narrow(const join_probe *p, uint32_t row, const state_list *others);
/* The right row to try after `item`, or else first; or NULL. */
state_item *extremes_next(const join_probe *p, const state_list *rights, const state_item *item);
