/* Top-N. A partition's rows lie in three sorted tiers, so that a change moves at most one row over
 * each border, and nothing is ever counted from the front:
 *
 *     [ ahead: the first `skip` ][ shown: the next `size` ][ behind: only if rows may be taken away
 * ]
 *
 * A window is a space, numbered by the watermark that closes it. */
#include "engine/operators/order/changes.h"
#include "engine/operators/order/order.h"

/* An item's value and sub-key are a row as keyed.h has it. Unless rows may be taken away, an entry
 * ends before the list of their numbers. */
typedef struct ranking {
    state_list ahead, shown;
    arrivals arrivals;
    state_list behind;
} ranking;

typedef struct top_state {
    state_shape shape;
    state_table table;
    keyed_form form;
} top_state;

typedef struct ranker {
    const top_config *config;
    state_store *store;
    state_item **dropped; /* kept until their changes have been emitted; at most one for each row */
    uint32_t dropped_count;
    changes out;
} ranker;

static bool top_open(op *self, weir_error *err)
{
    const order_config *order = &((const top_config *)self->config)->order;
    top_state *s = self->state;

    shape_add_lists(&s->shape, self->arena, 2);
    shape_add(&s->shape, self->arena, offsetof(arrivals, numbers), NULL);
    shape_add_lists(&s->shape, self->arena, order->retracts ? 2 : 0);
    s->form = keyed_form_of(order, self->arena);
    table_init(&s->table, op_store(self), &s->shape);
    return true;
}

static changes begin_output(op *self)
{
    const top_config *config = self->config;
    changes out = changes_begin(self, config->order.kept_row, config->numbered);

    out.keyed = &((const top_state *)self->state)->form;
    return out;
}

static state_item *put(const ranker *k, state_list *tier, str key, str row)
{
    state_item *item = list_insert(k->store, tier, key, row.size);

    str_put(item_value(item), row);
    return item;
}

static state_item *move(const ranker *k, state_item *item, state_list *from, state_list *to)
{
    list_move(k->store, from, to, item);
    return item;
}

static void drop(ranker *k, state_list *tier, state_item *item)
{
    list_detach(k->store, tier, item);
    k->dropped[k->dropped_count++] = item;
}

static bool is_before_last(const ranker *k, const state_list *tier, str key)
{
    return tier->count && str_compare(key, item_key(list_last(k->store, tier))) < 0;
}

/* Each place from the item's on gets the row before it if the item enters, and the row after it if
 * the item leaves. */
static void report_shift(ranker *k, const ranking *r, const state_item *item, bool enters)
{
    uint32_t first = k->out.pending.count;
    int64_t number = 0; /* from the item's place, which is known only at the end */
    const char *row = item_value(item);

    for (; item != list_last(k->store, &r->shown); number++) {
        const char *next = item_value(item = list_next(k->store, item));

        changes_add(&k->out, CHANGE_UPDATE_BEFORE, enters ? next : row, number);
        changes_add(&k->out, CHANGE_UPDATE_AFTER, enters ? row : next, number);
        row = next;
    }
    if (r->shown.count <= k->config->size)
        changes_add(&k->out, enters ? CHANGE_INSERT : CHANGE_DELETE, row, number);
    for (uint32_t i = first; i < k->out.pending.count; i++)
        k->out.pending.items[i].number += k->config->skip + r->shown.count - number;
}

/* The item is among the shown rows for now. If that makes one too many, the last goes the other
 * way. */
static void report(ranker *k, const ranking *r, const state_item *item, bool enters)
{
    const state_item *other =
        r->shown.count > k->config->size ? list_last(k->store, &r->shown) : NULL;
    const state_item *going = enters ? other : item, *coming = enters ? item : other;
    bool replaces = other && k->config->size == 1;

    if (k->config->order.timing != ORDER_NEVER)
        return;
    if (k->config->numbered) {
        report_shift(k, r, item, enters);
        return;
    }
    if (going)
        changes_add(&k->out, replaces ? CHANGE_UPDATE_BEFORE : CHANGE_DELETE, item_value(going), 0);
    if (coming)
        changes_add(&k->out, replaces ? CHANGE_UPDATE_AFTER : CHANGE_INSERT, item_value(coming), 0);
}

static void add_row(ranker *k, ranking *r, str key, str row)
{
    const top_config *config = k->config;
    state_item *item;

    if (r->ahead.count < config->skip || is_before_last(k, &r->ahead, key)) {
        put(k, &r->ahead, key, row);
        if (r->ahead.count <= config->skip)
            return;
        item = move(k, list_last(k->store, &r->ahead), &r->ahead, &r->shown);
    } else if (r->shown.count < config->size || is_before_last(k, &r->shown, key)) {
        item = put(k, &r->shown, key, row);
    } else {
        if (config->order.retracts)
            put(k, &r->behind, key, row);
        return;
    }
    report(k, r, item, true);
    if (r->shown.count <= config->size)
        return;
    if (config->order.retracts)
        move(k, list_last(k->store, &r->shown), &r->shown, &r->behind);
    else
        drop(k, &r->shown, list_last(k->store, &r->shown));
}

static void remove_row(ranker *k, ranking *r, str key)
{
    state_item *ahead = list_find(k->store, &r->ahead, key);
    state_item *item =
        ahead ? list_first(k->store, &r->shown) : list_find(k->store, &r->shown, key);

    if (ahead)
        drop(k, &r->ahead, ahead);
    else if (!item)
        drop(k, &r->behind, list_find(k->store, &r->behind, key));
    if (!item)
        return;
    if (r->behind.count)
        move(k, list_first(k->store, &r->behind), &r->behind, &r->shown);
    report(k, r, item, false);
    if (ahead)
        move(k, item, &r->shown, &r->ahead);
    else
        drop(k, &r->shown, item);
}

/* Over rows that only arrive, one that does not beat the last shown row never will. */
static selection contenders(op *self, void *const *entries, const str *sort_keys, uint32_t count)
{
    const top_config *config = self->config;
    const state_store *store = op_store(self);
    uint32_t *index = ARENA_ARRAY(self->scratch, uint32_t, count), found = 0;

    for (uint32_t i = 0; i < count; i++) {
        const state_list *shown = &((const ranking *)entries[i])->shown;

        index[found] = i;
        found += config->order.retracts || shown->count < config->size ||
                 str_compare(sort_keys[i], sort_key_in(list_last(store, shown))) <
                     config->order.newest_first;
    }
    return (selection){index, found};
}

static bool top_push(op *self, uint32_t port, const batch *arrived, weir_error *err)
{
    const top_config *config = self->config;
    const order_config *order = &config->order;
    top_state *s = self->state;
    state_table *table = &s->table;
    arena *scratch = self->scratch;
    batch in = *arrived;
    const int64_t *spaces = order->timing == ORDER_NEVER
                                ? arena_zalloc(scratch, in.count * sizeof *spaces)
                                : order_due_times(self, order, arrived, &in);
    state_keys keys = order_partitions(order, &in, scratch);
    const str *sort_keys = order_sort_keys(order, &in, scratch);
    void **entries = ARENA_ARRAY(scratch, void *, in.count);

    table_insert_in_spaces(table, spaces, keys, entries);
    selection rows = contenders(self, entries, sort_keys, in.count);
    const str *packed = order_pack(s->form.others, PACK_TIGHT, &in, rows, scratch);
    ranker k = {config, op_store(self), ARENA_ARRAY(scratch, state_item *, rows.count)};

    k.out = begin_output(self);
    k.out.marked = in.marks != NULL;
    for (uint32_t i = 0; i < rows.count; i++) {
        uint32_t row = rows.index[i];
        ranking *r = entries[row];
        str key;

        k.out.mark = op_row_mark(self, &in, row);
        if (!change_retracts(batch_kind(&in, row)))
            add_row(&k, r, arrivals_add(&r->arrivals, self, order, sort_keys[row], packed[i]),
                    packed[i]);
        else if ((key = arrivals_take(&r->arrivals, self, sort_keys[row], packed[i])).size)
            remove_row(&k, r, key);
        if (!changes_emit_if_full(&k.out, err))
            return false;
    }
    entry_groups groups = entry_groups_of(entries, in.kinds ? in.count : 0, scratch);
    for (uint32_t g = 0; order->retracts && g < groups.count; g++) {
        uint32_t row = groups.first_rows[g];
        if (((const ranking *)entries[row])->arrivals.numbers.count == 0)
            table_remove(table, table_space(table, spaces[row]), entries[row], keys.hashes[row]);
    }
    if (!changes_emit(&k.out, err))
        return false;
    for (uint32_t i = 0; i < k.dropped_count; i++)
        item_release(k.store, k.dropped[i]);
    return true;
}

static bool emit_space(op *self, const state_space *space, weir_error *err)
{
    const top_config *config = self->config;
    const state_store *store = op_store(self);
    changes out = begin_output(self);
    set_cursor cursor = {0};

    for (void *entry; table_scan(&((top_state *)self->state)->table, space, &cursor, &entry, 1);) {
        int64_t number = config->skip;

        for (const state_item *item = list_first(store, &((const ranking *)entry)->shown); item;
             item = list_next(store, item)) {
            changes_add(&out, CHANGE_INSERT, item_value(item), ++number);
            if (!changes_emit_if_full(&out, err))
                return false;
        }
        if (op_should_unpin(self) && (!changes_emit(&out, err) || !op_unpin(self, err)))
            return false;
    }
    return changes_emit(&out, err);
}

static bool top_watermark(op *self, weir_error *err)
{
    state_table *table = &((top_state *)self->state)->table;

    if (((const top_config *)self->config)->order.timing == ORDER_NEVER)
        return true;
    for (state_space *due; (due = table_seek_space(table, INT64_MIN)) && due->id <= self->mark;) {
        if (!emit_space(self, due, err))
            return false;
        table_drop_space(table, due);
    }
    return true;
}

const op_class op_top = {"top", sizeof(top_state), top_open, .push = top_push,
                         .watermark = top_watermark};
