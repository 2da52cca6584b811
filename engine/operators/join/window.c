/* Each open window is a space, numbered by its end, in which a key's rows lie in order of arrival.
 * With a range, a long list of right rows is put in its order when the window closes.
 * The byte before a packed row says what has become of it. */
#include "engine/operators/window/window.h"

#include "engine/operators/join/matcher.h"
#include "engine/operators/join/timed.h"
#include "engine/operators/join/timeline.h"

enum { HEADER = 1 };
enum { UNMATCHED, MATCHED, UNMATCHABLE };

/* A walk through one side's rows in a window. */
typedef struct walk {
    const state_table *table;
    const state_space *window;
    uint32_t port;
    bool skips_lone; /* passes over the keys that the other side lacks */
    set_cursor cursor;
    void *entry;
    const state_item *item;
    bool ended;
} walk;

static const char *packed_row(const state_item *item)
{
    return (const char *)item_value(item) + HEADER;
}

/* False at the end, and also between two keys when it is time to unpin. */
static bool walk_on(op *self, walk *w)
{
    w->item = w->item ? list_next(w->table->store, w->item) : NULL;
    while (!w->item) {
        if (w->entry && op_should_unpin(self)) {
            w->entry = NULL;
            return false;
        }
        w->ended = !table_scan(w->table, w->window, &w->cursor, &w->entry, 1);
        if (w->ended)
            return false;
        const timeline *entry = w->entry;
        if (!w->skips_lone || entry->rows[!w->port].count)
            w->item = list_first(w->table->store, &entry->rows[w->port]);
    }
    return true;
}

static bool window_join_open(op *self, weir_error *err)
{
    timelines_open(self->state, self, 0);
    return true;
}

static bool window_join_push(op *self, uint32_t port, const batch *arrived, weir_error *err)
{
    const window_join_config *config = self->config;
    const join_side *side = &config->join.sides[port];
    timelines *t = self->state;
    batch in_time, in;

    batch_gather(&in_time, self->scratch, arrived,
                 window_rows_in_time(self, &config->spec, arrived, config->ends[port]));
    selection matchable = join_matchable(side, &in_time, self->scratch);
    batch_gather(&in, self->scratch, &in_time,
                 side->outer ? selection_all(in_time.count) : matchable);

    arrivals a = arrivals_of(self, &config->join, port, &in, selection_all(in.count));
    table_insert_in_spaces(&t->table, in.columns[config->ends[port]].ints, a.keys, a.entries);
    state_item **items = arrivals_keep(self, &a, NULL, HEADER);
    for (uint32_t row = 0, next = 0; side->outer && row < in.count; row++) {
        if (next < matchable.count && selection_at(matchable, next) == row)
            next++;
        else
            *(char *)item_value(items[row]) = UNMATCHABLE;
    }
    return true;
}

static bool emit_answers(op *self, const batch *left, const uint8_t *matched, weir_error *err)
{
    const window_join_config *config = self->config;
    uint32_t *shown = ARENA_ARRAY(self->scratch, uint32_t, left->count), count = 0;
    batch answered = {ARENA_ARRAY(self->scratch, vector, left->width + 1), left->width + 1,
                      left->count};
    vector *answers = &answered.columns[left->width];
    batch out;

    memcpy(answered.columns, left->columns, left->width * sizeof(vector));
    vector_init(answers, self->scratch, type_plain(TYPE_BOOLEAN), left->count);
    for (uint32_t row = 0; row < left->count; row++) {
        answers->bools[row] = matched[row];
        shown[count] = row;
        count += matched[row] ? config->shows_matched : config->join.sides[0].outer;
    }
    return expr_eval_all(config->join.outputs, &self->eval, &answered, (selection){shown, count},
                         &out, err) &&
           op_emit(self, &out, err);
}

static bool is_searched_by_range(const window_join_config *config, const timeline *entry)
{
    return entry && config->range.values[0] && entry->rows[0].count > FEW_SEARCHES &&
           entry->rows[1].count > SHORT_LIST;
}

/* The right row to try after `item`, or else first. `place` is read only for an ordered list. */
static const state_item *next_candidate(op *self, const timeline *entry, const range_place *place,
                                        const state_item *item)
{
    const window_join_config *config = self->config;
    const state_store *store = op_store(self);

    if (is_searched_by_range(config, entry))
        return place->key.size ? range_next(&config->range, store, &entry->rows[1], place, item)
                               : NULL;
    return item ? list_next(store, item) : entry ? list_first(store, &entry->rows[1]) : NULL;
}

/* entries[i] is that of left row i, or NULL if it can have no partner. */
static bool match_rows(op *self, const batch *left, const timeline *const *entries, weir_error *err)
{
    const window_join_config *config = self->config;
    const join_side *sides = config->join.sides;
    range_place *places = ARENA_ARRAY(self->scratch, range_place, left->count);
    uint32_t *ranged = ARENA_ARRAY(self->scratch, uint32_t, left->count), count = 0;
    matcher m = matcher_begin(self, &config->join, 0, left,
                              config->existence ? MATCH_QUIET
                                                : (sides[0].outer ? MATCH_PADS : 0) |
                                                      (sides[1].outer ? MATCH_FLAGS : 0));

    for (uint32_t row = 0; row < left->count; row++) {
        ranged[count] = row;
        count += is_searched_by_range(config, entries[row]);
    }
    if (count && !range_places(&config->range, 0, &self->eval, left, (selection){ranged, count},
                               places, err))
        return false;
    for (uint32_t row = 0; row < left->count; row++) {
        const state_item *item = next_candidate(self, entries[row], &places[row], NULL);

        m.matched[row] = config->existence && !m.condition && item;
        for (; item && !(config->existence && m.matched[row]);
             item = next_candidate(self, entries[row], &places[row], item)) {
            if (!matcher_try(&m, row, packed_row(item), err))
                return false;
        }
    }
    return matcher_end(&m, err) && (!config->existence || emit_answers(self, left, m.matched, err));
}

static bool emit_left_rows(op *self, const state_space *window, weir_error *err)
{
    const window_join_config *config = self->config;
    const join_side *side = &config->join.sides[0];
    walk w = {&((timelines *)self->state)->table, window, 0, !side->outer};
    const char **rows = ARENA_ARRAY(self->scratch, const char *, self->batch_rows);
    const timeline **entries = ARENA_ARRAY(self->scratch, const timeline *, self->batch_rows);
    arena_mark mark = arena_here(self->scratch);

    while (!w.ended) {
        uint32_t count = 0;

        while (count < self->batch_rows && walk_on(self, &w)) {
            timeline *entry = w.entry;

            if (is_searched_by_range(config, entry) &&
                w.item == list_first(op_store(self), &entry->rows[0]) &&
                !range_order(&config->range, 1, self, config->join.sides[1].row, HEADER,
                             &entry->rows[1], err))
                return false;
            rows[count] = packed_row(w.item);
            entries[count++] = packed_row(w.item)[-1] == UNMATCHABLE ? NULL : entry;
        }
        batch left = join_unpack(side, rows, count, self->scratch);
        if ((count && !match_rows(self, &left, entries, err)) || (!w.item && !op_unpin(self, err)))
            return false;
        arena_rewind(self->scratch, mark);
    }
    return true;
}

static bool pad_right_rows(op *self, const state_space *window, weir_error *err)
{
    walk w = {&((timelines *)self->state)->table, window, 1};
    join_pairs padded =
        pairs_begin_padding(self, &((const window_join_config *)self->config)->join, 1);

    while (!w.ended) {
        while (walk_on(self, &w)) {
            if (packed_row(w.item)[-1] != MATCHED &&
                !pairs_put(&padded, NO_ROW, packed_row(w.item), CHANGE_INSERT, err))
                return false;
        }
        if (!pairs_emit(&padded, NULL, err) || !op_unpin(self, err))
            return false;
    }
    return true;
}

static bool window_join_watermark(op *self, weir_error *err)
{
    const window_join_config *config = self->config;
    state_table *table = &((timelines *)self->state)->table;

    for (state_space *window; (window = table_seek_space(table, INT64_MIN)) &&
                              window_closing_ms(&config->spec, window->id) <= self->mark;) {
        if (!emit_left_rows(self, window, err) ||
            (config->join.sides[1].outer && !pad_right_rows(self, window, err)))
            return false;
        table_drop_space(table, window);
        arena_reset(self->scratch);
    }
    return true;
}

const op_class op_window_join = {"window join", sizeof(timelines), window_join_open,
                                 .push = window_join_push, .watermark = window_join_watermark};
