/* A row is kept until the watermark has passed the time of the last partner that it could have.
 *
 * So a late row misses the partners that had gone by the watermark that it found. That is worked
 * out from its mark, and not from what happens to be left, so that neither the size of batches nor
 * the moment of cleaning up shows in the result. */
#include "engine/operators/join/matcher.h"
#include "engine/operators/join/timed.h"
#include "engine/operators/join/timeline.h"

/* Before a packed row: the earliest time that a partner may have, and whether it has had one. */
enum { MATCHED = sizeof(int64_t), HEADER };
/* An interval with fewer rows is not worth an index. */
enum { SHORT_INTERVAL = 128 };

static int64_t *earliest_of(const state_item *item)
{
    return item_value(item);
}

static char *bytes_of(const state_item *item)
{
    return item_value(item);
}

static int64_t span_ms(const interval_join_config *config)
{
    return config->reach_ms[0] + config->reach_ms[1];
}

static int64_t expiry_ms(const interval_join_config *config, uint32_t port, int64_t time_ms)
{
    return saturating_add(time_ms, config->reach_ms[port] + 1);
}

/* Rows that will not be padded may linger, so that one visit to a busy key frees many. */
static int64_t visit_ms(const interval_join_config *config, uint32_t port, int64_t time_ms)
{
    return saturating_add(expiry_ms(config, port, time_ms),
                          config->join.sides[port].outer ? 0 : span_ms(config) / 4);
}

static bool interval_open(op *self, weir_error *err)
{
    const interval_join_config *config = self->config;

    timelines_open(self->state, self, index_list_count(&config->join));
    /* With the extra millisecond, a padded row is still ahead of the watermark that went before. */
    if (!config->by_clock)
        self->mark_delay_ms = MAX(MAX(config->reach_ms[0], config->reach_ms[1]), 0) + 1;
    return true;
}

/* Drops a key's expired rows, or as many as `padded` has room for. */
static void expire_entry(op *self, timeline *entry, state_timer timer, int64_t now_ms,
                         join_pairs padded[2])
{
    const interval_join_config *config = self->config;
    timelines *t = self->state;
    state_store *store = t->table.store;

    timer.at_ms = INT64_MAX;
    for (uint32_t port = 0; port < 2; port++) {
        state_item *item;

        while ((item = list_first(store, &entry->rows[port])) &&
               expiry_ms(config, port, item_time(item)) <= now_ms &&
               padded[port].count < self->batch_rows) {
            if (config->join.sides[port].outer && !bytes_of(item)[MATCHED])
                pairs_add(
                    &padded[port], NO_ROW,
                    arena_copy(self->scratch, bytes_of(item) + HEADER, item->value_size - HEADER),
                    CHANGE_INSERT);
            list_remove(store, &entry->rows[port], item);
        }
        if (item)
            timer.at_ms = MIN(timer.at_ms, visit_ms(config, port, item_time(item)));
    }
    if (entry->rows[0].count || entry->rows[1].count)
        timeline_wake(t, entry, timer, self->scratch);
    else
        timelines_remove(t, entry, timer.hash);
}

static bool expire(op *self, weir_error *err)
{
    const interval_join_config *config = self->config;
    int64_t now_ms = config->by_clock && self->mark != WATERMARK_END ? op_now(self) : self->mark;
    timelines *t = self->state;
    arena_mark mark = arena_here(self->scratch);

    for (bool more = timers_next_ms(&t->timers) <= now_ms; more;) {
        join_pairs padded[] = {pairs_begin_padding(self, &config->join, 0),
                               pairs_begin_padding(self, &config->join, 1)};

        for (uint32_t i = 0; more && i < self->batch_rows &&
                             MAX(padded[0].count, padded[1].count) < self->batch_rows;
             i++) {
            state_timer timer;
            timeline *entry = timelines_take_due(t, now_ms, &timer, self->scratch);

            more = entry != NULL;
            if (entry)
                expire_entry(self, entry, timer, now_ms, padded);
        }
        if (!pairs_emit(&padded[0], NULL, err) || !pairs_emit(&padded[1], NULL, err) ||
            !op_unpin(self, err))
            return false;
        arena_rewind(self->scratch, mark);
    }
    if (config->by_clock)
        op_set_alarm(self, timers_next_ms(&t->timers));
    return true;
}

static const int64_t *times_of(op *self, uint32_t port, const batch *in)
{
    const interval_join_config *config = self->config;

    if (!config->by_clock)
        return in->columns[config->times[port]].ints;
    int64_t *times = ARENA_ARRAY(self->scratch, int64_t, in->count);
    for (uint32_t i = 0; i < in->count; i++)
        times[i] = op_now(self);
    return times;
}

/* The rows that can have a partner at all, and for each the earliest time of one. */
static selection hopeful_rows(op *self, uint32_t port, const batch *in, const int64_t *times,
                              int64_t *earliest)
{
    const interval_join_config *config = self->config;
    const join_side *side = &config->join.sides[port];
    selection rows = span_ms(config) < 0 ? (selection){0} : join_matchable(side, in, self->scratch);
    uint32_t *index = ARENA_ARRAY(self->scratch, uint32_t, rows.count), count = 0;

    for (uint32_t i = 0; i < rows.count; i++) {
        uint32_t row = selection_at(rows, i);
        int64_t mark = config->by_clock ? WATERMARK_NONE : op_row_mark(self, in, row);

        earliest[row] = saturating_add(MAX(times[row], mark), -config->reach_ms[!port]);
        index[count] = row;
        count += earliest[row] <= saturating_add(times[row], config->reach_ms[port]);
    }
    if (!side->outer)
        op_drop_late_but(self, in, rows, (selection){index, count});
    return (selection){count == in->count ? NULL : index, count};
}

static bool try_pair(matcher *m, uint32_t row, const state_item *own, const state_item *item,
                     weir_error *err)
{
    return *earliest_of(item) > item_time(own) || matcher_try(m, row, bytes_of(item) + HEADER, err);
}

/* Tries the items that the index has found, from `first` on. */
static bool try_found(index_probe *x, matcher *m, uint32_t row, const state_item *own,
                      const state_item *first, int64_t last_ms, weir_error *err)
{
    for (const state_item *item; (item = index_take(x)) && item_time(item) <= last_ms;) {
        if (str_compare(item_key(item), item_key(first)) >= 0 && !try_pair(m, row, own, item, err))
            return false;
    }
    return true;
}

/* Goes by time. The longer that takes, the more rows an index may find for it to be used instead.
 */
static bool try_partners(index_probe *x, matcher *m, timeline *entry, uint32_t row,
                         const state_item *own, weir_error *err)
{
    const interval_join_config *config = x->self->config;
    const state_store *store = op_store(x->self);
    indexed_rows other = timeline_side(x->join, entry, !x->port);
    int64_t last_ms = saturating_add(item_time(own), config->reach_ms[x->port]);
    uint32_t tried = 0, enough = SHORT_INTERVAL;

    for (const state_item *item = timeline_seek(store, other.rows, *earliest_of(own));
         item && item_time(item) <= last_ms; item = list_next(store, item)) {
        if (tried++ == enough) {
            if (index_find_few(x, other, row, enough))
                return try_found(x, m, row, own, item, last_ms, err);
            enough *= 4;
        }
        if (!try_pair(m, row, own, item, err))
            return false;
    }
    return true;
}

static bool interval_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    const interval_join_config *config = self->config;
    const join_side *sides = config->join.sides;
    timelines *t = self->state;
    const int64_t *times = times_of(self, port, in);
    int64_t *earliest = ARENA_ARRAY(self->scratch, int64_t, in->count);
    arrivals a =
        arrivals_of(self, &config->join, port, in, hopeful_rows(self, port, in, times, earliest));
    matcher m = matcher_begin(self, &config->join, port, &a.kept,
                              (sides[port].outer ? MATCH_NOTES : 0) |
                                  (sides[!port].outer ? MATCH_FLAGS : 0));
    index_probe x = {self, &config->join, port, HEADER, &a.kept, a.rows};

    table_insert_all(&t->table, table_space(&t->table, 0), a.keys, a.rows, a.entries, NULL);
    state_item **items = arrivals_keep(self, &a, times, HEADER);
    for (uint32_t i = 0; i < a.rows.count; i++) {
        uint32_t row = selection_at(a.rows, i);
        state_timer timer = {visit_ms(config, port, times[row]), a.keys.bytes[row],
                             a.keys.hashes[row]};

        *earliest_of(items[row]) = earliest[row];
        timeline_wake(t, a.entries[row], timer, self->scratch);
        if (config->join.indexed.count)
            index_add(&x, timeline_side(&config->join, a.entries[row], port), row, items[row]);
        if (!try_partners(&x, &m, a.entries[row], row, items[row], err))
            return false;
    }
    if (!matcher_end(&m, err))
        return false;
    for (uint32_t row = 0; sides[port].outer && row < in->count; row++) {
        if (a.entries[row])
            bytes_of(items[row])[MATCHED] = (char)m.matched[row];
        else if (!pairs_put(&m.out, row, NULL, CHANGE_INSERT, err))
            return false;
    }
    return pairs_emit(&m.out, NULL, err) && expire(self, err);
}

const op_class op_interval_join = {"interval join",       sizeof(timelines),   interval_open,
                                   .push = interval_push, .watermark = expire, .alarm = expire};
