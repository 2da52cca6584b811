/* SESSION windows. A key's entry is a list of its open sessions, which never touch. Each is an item
 * whose sub-key is its start, and whose value is either accumulators or the rows themselves, and
 * then its end. A key has a timer at or before the closing of its first session. */
#include "engine/data/pack.h"
#include "engine/operators/window/window.h"
#include "engine/state/timers.h"

typedef struct session_state {
    bool aggregates;
    group_table groups; /* only its shape, if the rows are held */
    uint32_t extent_at; /* where a session's extent lies in its value */
    state_shape shape;
    state_table keys;
    state_timers timers;
    int64_t fired_ms;
} session_state;

typedef struct extent {
    int64_t end_ms, rows;
} extent;

/* The rows of a batch that have found their sessions and have not been added to them yet. */
typedef struct arrivals {
    op *self;
    const batch *in;
    uint32_t *rows;
    void **sessions;
    uint32_t count;
} arrivals;

/* Closed sessions on their way out. A session that holds its rows has a place for each. */
typedef struct departures {
    batch bounds;
    void **values;
    const char **packed; /* the key, or the row */
    uint8_t *kinds;
    uint32_t count;
    LIST(struct closed) closed;
} departures;

struct closed {
    state_list *sessions;
    uint32_t count, hash; /* how many of its first sessions */
};

static const window_config *config_of(const op *self)
{
    return self->config;
}

static extent *extent_of(const session_state *s, const state_item *session)
{
    return (extent *)((char *)item_value(session) + s->extent_at);
}

static int64_t start_of(const state_item *session)
{
    return sorted_int_value(item_key(session).data);
}

static int64_t closing_of(const op *self, const state_item *session)
{
    return window_closing_ms(&config_of(self)->spec, extent_of(self->state, session)->end_ms);
}

static bool session_open(op *self, weir_error *err)
{
    session_state *s = self->state;

    s->aggregates = self->class == &op_session_group;
    if (s->aggregates)
        group_table_init(&s->groups, self, &config_of(self)->group);
    else
        shape_add_lists(&s->groups.shape, self->arena, 1);
    s->extent_at = shape_add(&s->groups.shape, self->arena, sizeof(extent), NULL);
    shape_add(&s->shape, self->arena, sizeof(state_list),
              (state_member[]){{MEMBER_LIST, .items = &s->groups.shape}, {0}});
    table_init(&s->keys, op_store(self), &s->shape);
    timers_init(&s->timers, op_store(self));
    s->fired_ms = self->mark;
    return true;
}

static void remove_session(session_state *s, state_list *sessions, state_item *session)
{
    shape_clear(&s->groups.shape, s->keys.store, item_value(session));
    list_remove(s->keys.store, sessions, session);
}

/* A held row is its kind and then its packed columns. */
static void hold_row(state_store *store, state_list *held, uint8_t kind, str packed)
{
    char *value = item_value(list_insert(store, held, (str){0}, 1 + packed.size));

    *value = (char)kind;
    str_put(value + 1, packed);
}

static bool add_arrivals(arrivals *a, weir_error *err)
{
    op *self = a->self;
    session_state *s = self->state;
    slot_list kept = config_of(self)->kept;
    arena_mark mark = arena_here(self->scratch);
    batch in;

    batch_gather(&in, self->scratch, a->in,
                 (selection){a->count == a->in->count ? NULL : a->rows, a->count});
    a->count = 0;
    if (s->aggregates && !group_table_update(&s->groups, &in, a->sessions, err))
        return false;
    const str *packed = s->aggregates ? NULL
                                      : rows_pack(batch_pick(&in, self->scratch, kept), kept.count,
                                                  in.count, self->scratch);
    for (uint32_t i = 0; packed && i < in.count; i++)
        hold_row(s->keys.store, a->sessions[i], (uint8_t)batch_kind(&in, i), packed[i]);
    arena_rewind(self->scratch, mark);
    return true;
}

/* Where order does not matter the smaller joins the larger, so that no row moves often. */
static state_item *merge_sessions(session_state *s, state_list *sessions, state_item *earlier,
                                  state_item *later)
{
    state_store *store = s->keys.store;
    extent both = {extent_of(s, later)->end_ms,
                   extent_of(s, earlier)->rows + extent_of(s, later)->rows};
    bool backward = extent_of(s, later)->rows > extent_of(s, earlier)->rows &&
                    (!s->aggregates || aggregates_take_any_order(s->groups.config->calls));
    state_item *into = backward ? later : earlier, *from = backward ? earlier : later;

    if (s->aggregates)
        group_table_merge(&s->groups, item_value(into), item_value(from));
    for (const state_item *row = s->aggregates ? NULL : list_first(store, item_value(from)); row;
         row = list_next(store, row)) {
        const char *value = item_value(row);
        hold_row(store, item_value(into), (uint8_t)*value, (str){value + 1, row->value_size - 1});
    }
    *extent_of(s, into) = both;
    sorted_int((char *)item_key(into).data, start_of(earlier));
    remove_session(s, sessions, from);
    return into;
}

/* The first session that a row at this time would touch, or NULL. */
static state_item *find_session(const op *self, const state_list *sessions, int64_t at_ms)
{
    const session_state *s = self->state;
    const state_store *store = s->keys.store;
    state_item *before = list_last(store, sessions), *after = NULL;
    char key[SORTED_INT_BYTES];

    if (before && start_of(before) > at_ms) {
        after = list_seek(store, sessions, sorted_int(key, at_ms + 1));
        before = list_previous(store, after);
    }
    if (before && at_ms <= extent_of(s, before)->end_ms)
        return before;
    return after && start_of(after) <= at_ms + config_of(self)->spec.size_ms ? after : NULL;
}

static bool place_row(arrivals *a, uint32_t row, state_list *sessions, state_item *session,
                      state_timer key, weir_error *err)
{
    op *self = a->self;
    session_state *s = self->state;
    state_store *store = s->keys.store;
    int64_t at_ms = key.at_ms, end_ms = at_ms + config_of(self)->spec.size_ms;
    char start[SORTED_INT_BYTES];

    if (!session) {
        session = list_insert(store, sessions, sorted_int(start, at_ms), s->groups.shape.size);
        memset(item_value(session), 0, s->groups.shape.size);
        extent_of(s, session)->end_ms = end_ms;
        key.at_ms = closing_of(self, session);
        if (sessions->first == session->self)
            timers_add(&s->timers, key, self->scratch);
    }
    if (at_ms < start_of(session))
        sorted_int((char *)item_key(session).data, at_ms); /* it keeps its place among the others */
    extent_of(s, session)->end_ms = MAX(extent_of(s, session)->end_ms, end_ms);
    extent_of(s, session)->rows++;

    state_item *next = sessions->last == session->self ? NULL : list_next(store, session);
    if (next && start_of(next) <= end_ms) {
        if (!add_arrivals(a, err))
            return false;
        session = merge_sessions(s, sessions, session, next);
    }
    a->rows[a->count] = row;
    a->sessions[a->count++] = item_value(session);
    return true;
}

static bool emit_departures(op *self, departures *d, weir_error *err)
{
    const window_config *config = config_of(self);
    session_state *s = self->state;
    const data_type *row = s->aggregates ? config->group.key_row : config->kept_row;
    uint32_t results = s->aggregates ? config->group.calls.count : 0,
             width = row->field_count + results + WINDOW_BOUNDS;
    arena_mark mark = arena_here(self->scratch);
    batch out = {ARENA_ARRAY(self->scratch, vector, width), width, d->count,
                 !s->aggregates && config->group.retracts ? d->kinds : NULL};

    rows_unpack(d->packed, d->count, row, out.columns, self->scratch);
    if (s->aggregates) {
        aggregator_init_results(&s->groups.aggregator, out.columns + row->field_count);
        if (!aggregator_results(&s->groups.aggregator, d->values, d->count,
                                out.columns + row->field_count, err))
            return false;
    }
    for (uint32_t k = 0; k < WINDOW_BOUNDS; k++)
        vector_slice(&out.columns[width - WINDOW_BOUNDS + k], self->scratch, &d->bounds.columns[k],
                     (span){0, d->count});
    d->count = 0;
    if (!op_emit(self, &out, err))
        return false;
    arena_rewind(self->scratch, mark);
    return true;
}

static bool depart(op *self, departures *d, const state_item *session, const char *packed,
                   uint8_t kind, weir_error *err)
{
    window_set_bounds(&config_of(self)->spec, d->bounds.columns, d->count, start_of(session),
                      extent_of(self->state, session)->end_ms);
    d->values[d->count] = item_value(session);
    d->kinds[d->count] = kind;
    d->packed[d->count++] = packed;
    return d->count < self->batch_rows || emit_departures(self, d, err);
}

static bool close_session(op *self, departures *d, const state_item *session, str key,
                          weir_error *err)
{
    const session_state *s = self->state;
    const state_store *store = s->keys.store;

    if (s->aggregates)
        return !group_has_rows(s->groups.config, item_value(session)) ||
               depart(self, d, session, key.data, CHANGE_INSERT, err);
    for (const state_item *row = list_first(store, item_value(session)); row;
         row = list_next(store, row)) {
        const char *value = item_value(row);
        if (!depart(self, d, session, value + 1, (uint8_t)*value, err))
            return false;
    }
    return true;
}

/* Closes the sessions of up to a batch of keys. They leave the state only once they are emitted. */
static bool fire_some(op *self, departures *d, int64_t mark, weir_error *err)
{
    session_state *s = self->state;
    state_store *store = s->keys.store;
    state_space *space = table_space(&s->keys, 0);
    state_timer due;

    while (d->closed.count < self->batch_rows &&
           timers_take_due(&s->timers, mark, &due, self->scratch)) {
        struct closed key = {table_find(&s->keys, space, due.key, due.hash), 0, due.hash};
        state_item *session = key.sessions ? list_first(store, key.sessions) : NULL;

        /* A key may have several timers; a closed session's rows are 0. */
        if (!session || extent_of(s, session)->rows == 0)
            continue;
        for (; session && closing_of(self, session) <= mark;
             session = list_next(store, session), key.count++) {
            extent_of(s, session)->rows = 0;
            if (!close_session(self, d, session, due.key, err))
                return false;
        }
        if (session)
            timers_add(&s->timers, (state_timer){closing_of(self, session), due.key, due.hash},
                       self->scratch);
        if (key.count)
            LIST_PUSH(self->scratch, d->closed, key);
    }
    if (!emit_departures(self, d, err))
        return false;
    for (uint32_t i = 0; i < d->closed.count; i++) {
        struct closed key = d->closed.items[i];

        while (key.count--)
            remove_session(s, key.sessions, list_first(store, key.sessions));
        if (key.sessions->count == 0)
            table_remove(&s->keys, space, key.sessions, key.hash);
    }
    return true;
}

static bool fire(op *self, int64_t mark, weir_error *err)
{
    session_state *s = self->state;
    arena_mark before = arena_here(self->scratch);

    s->fired_ms = MAX(s->fired_ms, mark);
    while (timers_are_due(&s->timers, mark)) {
        departures d = {.values = ARENA_ARRAY(self->scratch, void *, self->batch_rows),
                        .packed = ARENA_ARRAY(self->scratch, const char *, self->batch_rows),
                        .kinds = ARENA_ARRAY(self->scratch, uint8_t, self->batch_rows)};

        batch_init(&d.bounds, self->scratch, config_of(self)->bounds, self->batch_rows);
        if (!fire_some(self, &d, mark, err) || !op_unpin(self, err))
            return false;
        arena_rewind(self->scratch, before);
    }
    return true;
}

static bool session_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    const window_config *config = config_of(self);
    session_state *s = self->state;
    slot_list slots = config->group.keys;
    state_keys keys =
        state_keys_of(batch_pick(in, self->scratch, slots), slots.count, in->count, self->scratch);
    state_space *space = table_space(&s->keys, 0);
    const int64_t *times = in->columns[config->time].ints;
    arrivals a = {self, in, ARENA_ARRAY(self->scratch, uint32_t, in->count),
                  ARENA_ARRAY(self->scratch, void *, in->count)};

    table_prefetch(&s->keys, space, keys);
    for (uint32_t i = 0; i < in->count; i++) {
        int64_t mark = MAX(op_row_mark(self, in, i), s->fired_ms);
        state_timer key = {window_local_ms(&config->spec, times[i]), keys.bytes[i], keys.hashes[i]};
        bool behind = times[i] <= saturating_add(mark, 1);

        /* It must not join a session that its watermark has closed. */
        if (UNLIKELY(behind && timers_are_due(&s->timers, mark)) &&
            (!add_arrivals(&a, err) || !fire(self, mark, err)))
            return false;
        state_list *sessions = table_insert(&s->keys, space, key.key, key.hash);
        state_item *session = find_session(self, sessions, key.at_ms);
        if (!session && behind &&
            window_closing_ms(&config->spec, key.at_ms + config->spec.size_ms) <= mark) {
            op_drop_late(self, i, mark);
            if (sessions->count == 0)
                table_remove(&s->keys, space, sessions, key.hash);
        } else if (!place_row(&a, i, sessions, session, key, err)) {
            return false;
        }
    }
    return add_arrivals(&a, err);
}

static bool session_watermark(op *self, weir_error *err)
{
    return fire(self, self->mark, err);
}

const op_class op_session_group = {"session aggregate", sizeof(session_state), session_open,
                                   .push = session_push, .watermark = session_watermark};
const op_class op_session_assign = {"session", sizeof(session_state), session_open,
                                    .push = session_push, .watermark = session_watermark};
