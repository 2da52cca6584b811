#include "engine/operators/join/regular.h"

#include "engine/operators/join/regular_rows.h"

/* An existence join's answer stands in for the right side: packed when the batch is the left's,
 * and as a row of these two when it is the right's. */
static const char *const packed_answers[] = {"\1", "\2"};

static join_pairs begin_output(const join_probe *p)
{
    const join_config *join = &p->config->join;
    arena *scratch = p->self->scratch;

    if (!p->config->existence)
        return pairs_begin(p->self, p->port, &p->kept, join->sides[!p->port].row, join->outputs);
    const data_type *answer = type_row(scratch, &(field){"", type_plain(TYPE_BOOLEAN)}, 1);
    if (p->port == 0)
        return pairs_begin(p->self, 0, &p->kept, answer, join->outputs);
    batch *answers = ARENA_NEW(scratch, batch);
    batch_init(answers, scratch, answer, 2);
    answers->columns[0].bools[0] = false;
    answers->columns[0].bools[1] = true;
    return pairs_begin(p->self, 1, answers, join->sides[0].row, join->outputs);
}

static bool shows_answer(const regular_join_config *config, bool matched)
{
    return matched ? config->shows_matched : config->join.sides[0].outer;
}

static bool refuse_second_row(const join_probe *p, weir_error *err)
{
    error_set(err, WEIR_E_DATA, p->config->pos,
              "a subquery that is used as a value gave more than one row");
    error_hint(err, "aggregate it, or use IN or EXISTS");
    return false;
}

/* Does what had to wait until the rows before `end` had met all their partners. */
static bool finish_rows(join_probe *p, uint32_t end, weir_error *err)
{
    const regular_join_config *config = p->config;

    if (!join_counts_partners(config, p->port))
        return true;
    for (; p->finished < end; p->finished++) {
        uint32_t row = p->finished;
        bool matched = p->partners[row] > 0;
        bool shown = config->existence ? shows_answer(config, matched) : !matched;

        if (config->single && p->partners[row] > 1)
            return refuse_second_row(p, err);
        if (p->items[row])
            *probe_count(p, p->items[row]) = config->extremes ? matched : p->partners[row];
        if (p->items[row] && matched && join_settles(config))
            list_remove(p->store, probe_list(p, row, 0), p->items[row]);
        if (shown && !p->ignored[row] &&
            !pairs_put(&p->out, row, config->existence ? packed_answers[matched] : NULL,
                       probe_retracts(p, row) ? CHANGE_DELETE : CHANGE_INSERT, err))
            return false;
    }
    return true;
}

static bool change_answer(join_probe *p, const char *left, bool matched, weir_error *err)
{
    return (!shows_answer(p->config, !matched) ||
            pairs_put(&p->out, !matched, left, CHANGE_DELETE, err)) &&
           (!shows_answer(p->config, matched) ||
            pairs_put(&p->out, matched, left, CHANGE_INSERT, err));
}

/* A pair has passed the condition. What goes is emitted before what takes its place. */
static bool take_pair(join_probe *p, uint32_t row, const char *partner, weir_error *err)
{
    const regular_join_config *config = p->config;
    bool leaves = probe_retracts(p, row), flips = false;

    if (!finish_rows(p, row, err))
        return false;
    p->partners[row]++;
    if (join_counts_partners(config, !p->port)) {
        uint32_t *count = (uint32_t *)partner - 1;

        if (leaves && *count == 0) /* a condition that depends on chance */
            return true;
        *count = leaves ? *count - 1 : *count + 1;
        flips = *count == !leaves;
        if (config->single && *count > 1)
            return refuse_second_row(p, err);
    }
    if (config->existence)
        return !flips || change_answer(p, partner, !leaves, err);
    if (leaves)
        return pairs_put(&p->out, row, partner, CHANGE_DELETE, err) &&
               (!flips || pairs_put(&p->out, NO_ROW, partner, CHANGE_INSERT, err));
    return (!flips || pairs_put(&p->out, NO_ROW, partner, CHANGE_DELETE, err)) &&
           pairs_put(&p->out, row, partner, CHANGE_INSERT, err);
}

static bool is_inner(const regular_join_config *config)
{
    return !join_counts_partners(config, 0) && !join_counts_partners(config, 1);
}

static bool try_candidates(join_probe *p, join_pairs *candidates, weir_error *err)
{
    arena *scratch = p->self->scratch;
    arena_mark mark = arena_here(scratch);
    selection passed;

    if (is_inner(p->config))
        return pairs_emit(candidates, p->config->join.condition, err);
    if (!pairs_test(candidates, p->config->join.condition, &passed, err))
        return false;
    for (uint32_t i = 0; i < passed.count; i++) {
        uint32_t at = selection_at(passed, i);

        if (!take_pair(p, candidates->rows[at], candidates->partners[at], err))
            return false;
    }
    arena_rewind(scratch, mark);
    return true;
}

/* The other side's row after `item`, or else its first, that the range does not rule out. With an
 * index, the next of those that it has found. */
static ALWAYS_INLINE state_item *row_after(const join_probe *p, uint32_t row,
                                           const state_item *item)
{
    const state_list *list = probe_list(p, row, !p->port);

    if (p->index)
        return index_take(p->index);
    if (p->config->extremes && p->port == 0)
        return extremes_next(p, list, item);
    if (p->places && join_is_ordered(p->config, item ? item : list_first(p->store, list)))
        return range_next(&p->config->range, p->store, list, &p->places[row], item);
    return item ? list_next(p->store, item) : list_first(p->store, list);
}

/* The same among those that have not expired. */
static ALWAYS_INLINE state_item *next_candidate(const join_probe *p, uint32_t row,
                                                const state_item *last)
{
    state_item *item = row_after(p, row, last);

    while (item && join_row_has_expired(p->self, !p->port, item)) {
        state_item *next = row_after(p, row, item);

        list_remove(p->store, probe_list(p, row, !p->port), item);
        item = next;
    }
    return item;
}

static bool find_by_index(const join_probe *p, uint32_t row, uint32_t limit)
{
    return index_find(p->index, join_entry_side(p->config, p->entries[row], !p->port), row, limit);
}

static state_item *first_candidate(const join_probe *p, uint32_t row)
{
    if (p->index && p->entries[row])
        find_by_index(p, row, UINT32_MAX);
    return p->entries[row] ? next_candidate(p, row, NULL) : NULL;
}

static bool try_every_partner(join_probe *p, join_pairs *candidates, weir_error *err)
{
    size_t header = join_header_size(p->config, !p->port);

    for (uint32_t row = 0; row < p->kept.count; row++) {
        change_kind kind = batch_kind(&p->kept, row);

        for (state_item *item = first_candidate(p, row); item;
             item = next_candidate(p, row, item)) {
            if (pairs_add(candidates, row, (const char *)item_value(item) + header, kind) &&
                !try_candidates(p, candidates, err))
                return false;
        }
    }
    return try_candidates(p, candidates, err);
}

static bool note_partners(join_probe *p, join_pairs *candidates, weir_error *err)
{
    arena_mark mark = arena_here(p->self->scratch);
    selection passed;

    if (!pairs_test(candidates, p->config->join.condition, &passed, err))
        return false;
    for (uint32_t i = 0; i < passed.count; i++)
        p->partners[candidates->rows[selection_at(passed, i)]] = 1;
    arena_rewind(p->self->scratch, mark);
    return true;
}

/* Each round tries twice as many rows as the last, for those still without a partner. */
static bool find_one_partner(join_probe *p, join_pairs *candidates, weir_error *err)
{
    size_t header = join_header_size(p->config, 1);
    state_item **next = ARENA_ARRAY(p->self->scratch, state_item *, p->kept.count);
    bool searching = true;

    for (uint32_t row = 0; row < p->kept.count; row++)
        next[row] = first_candidate(p, row);
    for (size_t share = 1; searching; share *= 2) {
        searching = false;
        for (uint32_t row = 0; row < p->kept.count; row++) {
            for (size_t i = 0; i < share && next[row] && !p->partners[row]; i++) {
                const char *partner = (const char *)item_value(next[row]) + header;

                next[row] = next_candidate(p, row, next[row]);
                searching |= next[row] != NULL;
                if (pairs_add(candidates, row, partner, CHANGE_INSERT) &&
                    !note_partners(p, candidates, err))
                    return false;
            }
        }
        if (!note_partners(p, candidates, err))
            return false;
    }
    return true;
}

/* The same for one row after another, since an index holds the candidates of one. */
static bool find_one_by_index(join_probe *p, join_pairs *candidates, weir_error *err)
{
    size_t header = join_header_size(p->config, 1);

    for (uint32_t row = 0; row < p->kept.count; row++) {
        bool is_all = !p->entries[row];

        for (uint32_t limit = SHORT_LIST; !is_all && !p->partners[row]; limit *= 2) {
            is_all = find_by_index(p, row, limit);
            for (const state_item *item; (item = next_candidate(p, row, NULL));) {
                if (pairs_add(candidates, row, (const char *)item_value(item) + header,
                              CHANGE_INSERT) &&
                    !note_partners(p, candidates, err))
                    return false;
            }
            if (!is_all && !note_partners(p, candidates, err))
                return false;
        }
    }
    return note_partners(p, candidates, err);
}

/* Emits the changes for the left rows that the candidates settle, and forgets those rows. */
static bool settle_candidates(join_probe *p, join_pairs *candidates, weir_error *err)
{
    size_t header = join_header_size(p->config, 0);
    uint32_t count = candidates->count, settled = 0;

    if (!try_candidates(p, candidates, err) || !pairs_emit(&p->out, NULL, err))
        return false;
    /* A row may be among them several times, so all are looked at before any is removed. */
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *partners = (uint32_t *)candidates->partners[i] - 1;

        candidates->rows[settled] = candidates->rows[i];
        candidates->partners[settled] = candidates->partners[i];
        settled += *partners > 0;
        *partners = 0;
    }
    for (uint32_t i = 0; i < settled; i++)
        list_remove(p->store, probe_list(p, candidates->rows[i], 0),
                    (state_item *)(candidates->partners[i] - header) - 1);
    return true;
}

static bool settle_left_rows(join_probe *p, join_pairs *candidates, weir_error *err)
{
    size_t header = join_header_size(p->config, 0);

    for (uint32_t row = 0; row < p->kept.count; row++) {
        bool alone = candidates->count == 0;

        for (state_item *item = first_candidate(p, row); item;) {
            const char *partner = (const char *)item_value(item) + header;

            item = next_candidate(p, row, item);
            if (!pairs_add(candidates, row, partner, CHANGE_INSERT))
                continue;
            if (!settle_candidates(p, candidates, err))
                return false;
            /* An earlier row's candidates may have taken the next one with them. */
            if (!alone)
                item = first_candidate(p, row);
            alone = true;
        }
    }
    return settle_candidates(p, candidates, err);
}

static bool match_rows(join_probe *p, weir_error *err)
{
    const join_config *join = &p->config->join;
    join_pairs candidates =
        pairs_begin(p->self, p->port, &p->kept, join->sides[!p->port].row, join->outputs);

    if (!join_settles(p->config) ? !try_every_partner(p, &candidates, err)
        : p->port == 1           ? !settle_left_rows(p, &candidates, err)
        : p->index               ? !find_one_by_index(p, &candidates, err)
                                 : !find_one_partner(p, &candidates, err))
        return false;
    return finish_rows(p, p->kept.count, err) && pairs_emit(&p->out, NULL, err);
}

static void remove_empty_entries(const join_probe *p, state_table *table, state_space *space)
{
    for (uint32_t i = 0; p->kept.kinds && i < p->kept.count; i++) {
        if (!probe_retracts(p, i))
            continue;
        join_entry *entry = table_find(table, space, p->keys.bytes[i], p->keys.hashes[i]);
        if (entry && join_entry_is_empty(entry))
            table_remove(table, space, entry, p->keys.hashes[i]);
    }
}

/* Such a side keeps even the rows that can never have a partner. A restored join does not know at
 * once that the other side has ended, and would take their retractions for those of no row. */
static bool retracts_padding(const regular_join_config *config, uint32_t port)
{
    return config->join.sides[port].outer && config->join.sides[port].retracts;
}

static join_probe begin_probe(op *self, uint32_t port, const batch *in)
{
    const regular_join_config *config = self->config;
    const join_side *side = &config->join.sides[port];
    arena *scratch = self->scratch;

    return (join_probe){
        self,
        config,
        op_store(self),
        port,
        op_port_is_read(self, !port),
        join_kept(side, in, scratch),
        state_keys_of(batch_pick(in, scratch, side->keys), side->keys.count, in->count, scratch),
        arena_zalloc(scratch, in->count * sizeof(void *)),
        arena_zalloc(scratch, in->count * sizeof(state_item *)),
        arena_zalloc(scratch, in->count * sizeof(uint32_t)),
        arena_zalloc(scratch, in->count)};
}

static bool join_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    const regular_join_config *config = self->config;
    join_rows *s = self->state;
    state_space *space = table_space(&s->table, 0);
    selection rows = join_matchable(&config->join.sides[port], in, self->scratch);
    join_probe p = begin_probe(self, port, in);

    s->may_have_order |= !s->has_begun && table_space_size(space); /* it was restored */
    s->has_begun = true;
    if (config->guards[port] &&
        !expr_select(config->guards[port], &self->eval, in, rows, &rows, err))
        return false;
    if (p.other_ended && !join_finds_rows(config, port) &&
        !join_rows_drop_side(self, port, in->count, err))
        return false;
    if (p.other_ended && !retracts_padding(config, port))
        table_find_all(&s->table, space, p.keys, rows, p.entries);
    else
        table_insert_all(&s->table, space, p.keys, rows, p.entries, NULL);
    if (config->range.values[port] && !join_rows_place(&p, &rows, err))
        return false;
    index_probe index = {self, &config->join, port, join_header_size(config, !port), &p.kept, rows};
    p.index = config->join.indexed.count ? &index : NULL;
    join_rows_keep(&p, rows);

    if (!is_inner(config))
        p.out = begin_output(&p);
    if (!match_rows(&p, err))
        return false;
    remove_empty_entries(&p, &s->table, space);
    join_rows_plan_expiry(self);
    return true;
}

/* A side's columns are NULL in the other side's padded rows. */
static bool join_repeats(const void *config, uint32_t *port, uint32_t *slot)
{
    const regular_join_config *regular = config;
    const join_side *sides = regular->join.sides;
    const expr *output = regular->join.outputs.items[*slot];

    *port = output->index >= sides[0].kept.count;
    if (output->kind != EXPR_COLUMN || sides[!*port].outer || (*port && regular->existence))
        return false;
    *slot = sides[*port].kept.items[output->index - *port * sides[0].kept.count];
    return true;
}

const op_class op_join = {"join",
                          sizeof(join_rows),
                          join_rows_open,
                          .push = join_push,
                          .alarm = join_rows_expire,
                          .repeats = join_repeats};
