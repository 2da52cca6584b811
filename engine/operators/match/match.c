/* Holds each partition's rows until their time comes, and hands them to the search in waves.
 *
 * A partition has a timer at its earliest waiting row, and one at or before the time at which its
 * oldest attempt runs out. Timers are never cancelled: one that finds nothing due does no harm. */
#include "engine/operators/match/search.h"
#include "engine/state/timers.h"

typedef struct match_state {
    search search;
    state_shape shape;
    state_timers arrivals, deadlines; /* apart, so that each is mostly added to at its end */
} match_state;

static bool match_open(op *self, weir_error *err)
{
    static const state_member members[] = {{MEMBER_LIST, offsetof(partition, waiting)},
                                           {MEMBER_LIST, offsetof(partition, history)},
                                           {MEMBER_LIST, offsetof(partition, attempts)},
                                           {MEMBER_LIST, offsetof(partition, followers)},
                                           {MEMBER_LIST, offsetof(partition, held_matches)},
                                           {0}};
    match_state *m = self->state;

    shape_add(&m->shape, self->arena, sizeof(partition), members);
    m->search = (search){self, self->config};
    table_init(&m->search.table, op_store(self), &m->shape);
    timers_init(&m->arrivals, op_store(self));
    timers_init(&m->deadlines, op_store(self));
    terms_init(&m->search, &m->shape);
    sleep_init(&m->search, &m->shape);
    return true;
}

static void match_close(op *self)
{
    search *s = &((match_state *)self->state)->search;
    buffer *const buffers[] = {&s->attempts, &s->trials, &s->tried, &s->found, &s->finders};

    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_deinit(buffers[i]);
}

static int64_t time_of(const state_item *waiting)
{
    return ((const waiting_row *)item_value(waiting))->time_ms;
}

static void wake_at(match_state *m, state_timers *timers, int64_t at_ms, const partition *p,
                    uint32_t hash)
{
    timers_add(timers, (state_timer){at_ms, table_key(&m->search.table, p), hash},
               m->search.self->scratch);
}

/* Fills a wave from the partitions that are due, and returns the number of its lanes. */
static uint32_t gather_wave(match_state *m, int64_t now_ms, lane *lanes, uint32_t limit)
{
    search *s = &m->search;
    arena *scratch = s->self->scratch;
    state_space *space = table_space(&s->table, 0);
    const char **packed = ARENA_ARRAY(scratch, const char *, limit);
    uint32_t count = 0, rows = 0;
    state_timer timer;

    s->rows = ARENA_ARRAY(scratch, const waiting_row *, limit);
    while (MAX(count, rows) < limit && (timers_take_due(&m->arrivals, now_ms, &timer, scratch) ||
                                        timers_take_due(&m->deadlines, now_ms, &timer, scratch))) {
        partition *p = table_find(&s->table, space, timer.key, timer.hash);
        uint32_t first = rows;

        if (!p || p->in_wave)
            continue;
        const state_item *item = list_first(s->table.store, &p->waiting);
        for (; item && time_of(item) <= now_ms && rows < limit; rows++) {
            s->rows[rows] = item_value(item);
            packed[rows] = s->rows[rows]->packed;
            item = list_next(s->table.store, item);
        }
        p->in_wave = true;
        lanes[count++] = (lane){p,
                                timer.hash,
                                {first, rows - first},
                                .horizon_ms = item ? MIN(now_ms, time_of(item)) : now_ms};
    }
    s->columns =
        (batch){ARENA_ARRAY(scratch, vector, s->config->kept.count), s->config->kept.count, rows};
    rows_unpack(packed, rows, s->config->kept_row, s->columns.columns, scratch);
    return count;
}

/* Moves the lane's rows to the history, and keeps that from the row numbered `needed` on. */
static void retire_rows(state_store *store, const lane *l, int64_t needed)
{
    partition *p = l->partition;
    char key[SORTED_INT_BYTES];

    while (p->history.count && p->offered - p->history.count < needed)
        list_remove(store, &p->history, list_first(store, &p->history));
    for (uint32_t i = 0; i < l->rows.count; i++, p->offered++) {
        state_item *item = list_first(store, &p->waiting);
        str row = {((waiting_row *)item_value(item))->packed,
                   item->value_size - sizeof(waiting_row)};

        if (p->offered >= needed)
            str_put(
                item_value(list_insert(store, &p->history, sorted_int(key, p->offered), row.size)),
                row);
        list_remove(store, &p->waiting, item);
    }
}

static void close_lane(match_state *m, state_space *space, const lane *l, int64_t now_ms)
{
    search *s = &m->search;
    partition *p = l->partition;
    const state_item *front = list_first(s->table.store, &p->attempts);
    const attempt *oldest =
        attempt_earlier(front ? item_value(front) : NULL, sleep_first_from(s, p, 0));
    int64_t within_ms = s->config->pattern.within_ms;
    int64_t first_open = oldest ? oldest->first : p->offered + l->rows.count;

    retire_rows(s->table.store, l, summaries_forget(s, l, first_open) - s->lookback);
    p->in_wave = false;
    if (p->waiting.count)
        wake_at(m, &m->arrivals, time_of(list_first(s->table.store, &p->waiting)), p, l->hash);
    if (oldest && within_ms && (!p->has_deadline || p->deadline_ms <= now_ms)) {
        p->has_deadline = true;
        p->deadline_ms = saturating_add(oldest->first_ms, within_ms);
        wake_at(m, &m->deadlines, p->deadline_ms, p, l->hash);
    }
    if (!p->waiting.count && !p->history.count)
        table_remove(&s->table, space, p, l->hash);
}

static int64_t next_due_ms(match_state *m)
{
    int64_t arrival_ms = timers_next_ms(&m->arrivals), deadline_ms = timers_next_ms(&m->deadlines);
    return MIN(arrival_ms, deadline_ms);
}

static bool advance(op *self, int64_t now_ms, weir_error *err)
{
    match_state *m = self->state;
    arena_mark mark = arena_here(self->scratch);

    while (timers_are_due(&m->arrivals, now_ms) || timers_are_due(&m->deadlines, now_ms)) {
        lane *lanes = ARENA_ARRAY(self->scratch, lane, self->batch_rows);
        uint32_t count = gather_wave(m, now_ms, lanes, self->batch_rows);
        state_space *space = table_space(&m->search.table, 0);

        if (!search_run(&m->search, lanes, count, err) || !op_emit(self, &(batch){0}, err))
            return false;
        for (uint32_t i = 0; i < count; i++)
            close_lane(m, space, &lanes[i], now_ms);
        arena_rewind(self->scratch, mark);
        if (!op_unpin(self, err))
            return false;
    }
    return true;
}

static bool match_alarm(op *self, weir_error *err)
{
    match_state *m = self->state;

    if (!m->search.config->by_clock)
        return true;
    if (!advance(self, op_now(self), err))
        return false;
    op_set_alarm(self, next_due_ms(m));
    return true;
}

static bool match_watermark(op *self, weir_error *err)
{
    const match_config *config = self->config;

    return (config->by_clock && self->mark != WATERMARK_END) || advance(self, self->mark, err);
}

static bool select_timely(op *self, const batch *in, selection *out, weir_error *err)
{
    const match_config *config = self->config;
    const vector *times = &in->columns[config->time];
    uint32_t *rows = ARENA_ARRAY(self->scratch, uint32_t, in->count), count = 0;

    if (vector_without_nulls(times, selection_all(in->count), self->scratch).count < in->count) {
        error_set(err, WEIR_E_DATA, config->pos, "a row has NULL for the time that orders it");
        error_hint(err, "leave out such rows with WHERE, in a subquery");
        return false;
    }
    for (uint32_t i = 0; i < in->count; i++) {
        rows[count] = i;
        count += times->ints[i] > op_row_mark(self, in, i);
    }
    *out = (selection){rows, count};
    op_drop_late_but(self, in, selection_all(in->count), *out);
    return true;
}

static bool match_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    const match_config *config = self->config;
    match_state *m = self->state;
    state_table *table = &m->search.table;
    arena *a = self->scratch;
    selection rows = selection_all(in->count);

    if (!config->by_clock && !select_timely(self, in, &rows, err))
        return false;
    state_keys keys =
        state_keys_of(batch_pick(in, a, config->keys), config->keys.count, in->count, a);
    const str *places = rows_sort_keys(batch_pick(in, a, config->sort_keys), config->orders,
                                       config->sort_keys.count, in->count, a);
    const str *packed =
        rows_pack(batch_pick(in, a, config->kept), config->kept.count, in->count, a);
    void **entries = ARENA_ARRAY(a, void *, in->count);

    table_insert_all(table, table_space(table, 0), keys, rows, entries, NULL);
    for (uint32_t k = 0; k < rows.count; k++) {
        uint32_t i = selection_at(rows, k);
        partition *p = entries[i];
        state_item *item =
            list_insert(table->store, &p->waiting, places[i], sizeof(waiting_row) + packed[i].size);
        waiting_row *row = item_value(item);

        row->time_ms = config->by_clock ? op_now(self) : in->columns[config->time].ints[i];
        str_put(row->packed, packed[i]);
        if (item == list_first(table->store, &p->waiting))
            wake_at(m, &m->arrivals, row->time_ms, p, keys.hashes[i]);
    }
    return match_alarm(self, err);
}

const op_class op_match = {"match",
                           sizeof(match_state),
                           match_open,
                           .push = match_push,
                           .watermark = match_watermark,
                           .alarm = match_alarm,
                           .close = match_close};
