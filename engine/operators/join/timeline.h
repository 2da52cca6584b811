/* The state of a join in time: for each key, each side's rows in order of time, and one timer.
 *
 *     item   [ state_item ][ the join's own header ][ packed row ][ time, sorted ]
 *
 * In a join with indexes, the sub-key goes on with a number of the row's own. */
#pragma once

#include "engine/data/pack.h"
#include "engine/operators/join/index.h"
#include "engine/state/table.h"
#include "engine/state/timers.h"

typedef struct timeline {
    state_list rows[2];
    int64_t due_ms;
    bool has_timer;
} timeline;

typedef struct timelines {
    state_shape shape;
    state_table table;
    state_timers timers;
} timelines;

/* An entry is a timeline, and then `more_lists` of the join's own. */
void timelines_open(timelines *t, op *self, uint32_t more_lists);

static inline indexed_rows timeline_side(const join_config *join, timeline *entry, uint32_t port)
{
    return index_side(join, entry->rows, entry + 1, port);
}

/* Some rows of a batch, with their entries. */
typedef struct arrivals {
    const join_config *join;
    uint32_t port;
    batch kept;
    state_keys keys;
    selection rows;
    void **entries; /* by row; NULL for those that are not selected */
} arrivals;

/* The entries are for the caller to find. */
arrivals arrivals_of(op *self, const join_config *join, uint32_t port, const batch *in,
                     selection rows);
/* Adds the rows to their entries, each after a cleared header, and gives their items, by row.
 * Without `times` they stay in order of arrival. */
state_item **arrivals_keep(op *self, const arrivals *a, const int64_t *times, size_t header);

static inline int64_t item_time(const state_item *item)
{
    return sorted_int_value(item_key(item).data);
}

/* The first item whose time is `time_ms` or later, or NULL. */
state_item *timeline_seek(const state_store *store, const state_list *rows, int64_t time_ms);

/* Sets the entry's timer, unless it is due sooner. */
void timeline_wake(timelines *t, timeline *entry, state_timer timer, arena *scratch);
/* An entry whose timer was due by `now_ms` and is now unset, or NULL. */
timeline *timelines_take_due(timelines *t, int64_t now_ms, state_timer *timer, arena *scratch);
void timelines_remove(timelines *t, timeline *entry, uint32_t hash);
