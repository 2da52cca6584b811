/* Each open window is a space, numbered by its end, in which a key's rows lie in order of arrival.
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
    const window_join_config *config = self->config;

    timelines_open(self->state, self, index_list_count(&config->join));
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

/* Where one partner decides, each round tries twice as many rows as the last. */
static bool try_partners(index_probe *x, matcher *m, timeline *entry, uint32_t row, weir_error *err)
{
    const window_join_config *config = x->self->config;

    m->matched[row] = config->existence && !m->condition && entry->rows[1].count;
    for (uint32_t limit = config->existence ? SHORT_LIST : UINT32_MAX; !m->matched[row];
         limit *= 2) {
        bool is_all = index_find(x, timeline_side(x->join, entry, 1), row, limit);

        for (const state_item *item; (item = index_take(x));) {
            if (!matcher_try(m, row, packed_row(item), err))
                return false;
        }
        if (is_all)
            break;
        if (!matcher_flush(m, err))
            return false;
    }
    return true;
}

/* entries[i] is that of left row i, or NULL if it can have no partner. */
static bool match_rows(op *self, const batch *left, timeline *const *entries, weir_error *err)
{
    const window_join_config *config = self->config;
    const join_side *sides = config->join.sides;
    index_probe x = {self, &config->join, 0, HEADER, left, selection_all(left->count)};
    matcher m = matcher_begin(self, &config->join, 0, left,
                              config->existence ? MATCH_QUIET
                                                : (sides[0].outer ? MATCH_PADS : 0) |
                                                      (sides[1].outer ? MATCH_FLAGS : 0));

    for (uint32_t row = 0; row < left->count; row++) {
        if (entries[row] && !try_partners(&x, &m, entries[row], row, err))
            return false;
    }
    return matcher_end(&m, err) && (!config->existence || emit_answers(self, left, m.matched, err));
}

static bool emit_left_rows(op *self, const state_space *window, weir_error *err)
{
    const window_join_config *config = self->config;
    const join_side *side = &config->join.sides[0];
    walk w = {&((timelines *)self->state)->table, window, 0, !side->outer};
    const char **rows = ARENA_ARRAY(self->scratch, const char *, self->batch_rows);
    timeline **entries = ARENA_ARRAY(self->scratch, timeline *, self->batch_rows);
    arena_mark mark = arena_here(self->scratch);

    while (!w.ended) {
        uint32_t count = 0;

        while (count < self->batch_rows && walk_on(self, &w)) {
            rows[count] = packed_row(w.item);
            entries[count++] = packed_row(w.item)[-1] == UNMATCHABLE ? NULL : w.entry;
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
