/* One row for each partition: Top-1 and deduplication. */
#include "engine/operators/order/changes.h"
#include "engine/operators/order/held.h"

enum { AHEAD = 8 };

typedef struct single_state {
    held held;
    state_shape shape;
    state_table table;
} single_state;

typedef struct leader {
    state_blob bytes; /* the sort key, then the packed row if it can be needed */
    uint32_t key_size;
    bool exists;
} leader;

/* By rowtime: that of the earliest row that is held. */
typedef struct earliest {
    int64_t time_ms;
    bool is_held, is_emitted;
} earliest;

static void **find_entries(op *self, const batch *in, uint8_t *added)
{
    state_table *table = &((single_state *)self->state)->table;
    void **entries = ARENA_ARRAY(self->scratch, void *, in->count);

    table_insert_all(table, table_space(table, 0),
                     order_partitions(self->config, in, self->scratch), selection_all(in->count),
                     entries, added);
    return entries;
}

static bool emit_arrived(op *self, const batch *in, selection rows, const uint8_t *kinds,
                         weir_error *err)
{
    const top_config *config = self->config;
    slot_list kept = config->order.kept;
    batch out;

    batch_init_like(&out, self->scratch, in, rows, kept.count + config->numbered);
    out.kinds = kinds;
    for (uint32_t k = 0; k < kept.count; k++)
        vector_gather(&out.columns[k], self->scratch, &in->columns[kept.items[k]], rows);
    if (config->numbered)
        vector_repeat(&out.columns[kept.count], self->scratch,
                      &(vector){type_plain(TYPE_BIGINT), .ints = &(int64_t){1}}, 0, rows.count);
    return op_emit(self, &out, err);
}

static bool top_one_open(op *self, weir_error *err)
{
    single_state *s = self->state;

    shape_add(&s->shape, self->arena, sizeof(leader), (state_member[]){{MEMBER_BLOB}, {0}});
    table_init(&s->table, op_store(self), &s->shape);
    return true;
}

static bool beats(const order_config *order, const state_store *store, const leader *best, str key)
{
    return !best->exists || str_compare(key, (str){state_blob_get(store, best->bytes).data,
                                                   best->key_size}) < order->newest_first;
}

static void replace(changes *out, const state_store *store, const leader *best, str row)
{
    str was = state_blob_get(store, best->bytes);

    if (best->exists)
        changes_add(
            out, CHANGE_UPDATE_BEFORE,
            arena_copy(out->self->scratch, was.data + best->key_size, was.size - best->key_size),
            1);
    changes_add(out, best->exists ? CHANGE_UPDATE_AFTER : CHANGE_INSERT, row.data, 1);
}

static bool top_one_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    const top_config *config = self->config;
    const order_config *order = &config->order;
    arena *scratch = self->scratch;
    state_store *store = op_store(self);
    void **entries = find_entries(self, in, NULL);
    const str *sort_keys = order_sort_keys(order, in, scratch);
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, in->count), count = 0;

    for (uint32_t i = 0; i < in->count; i++) {
        if (i + AHEAD < in->count)
            __builtin_prefetch(state_blob_get(store, ((leader *)entries[i + AHEAD])->bytes).data);
        rows[count] = i;
        count += beats(order, store, entries[i], sort_keys[i]);
    }
    /* By processing time. Under a TTL a repeat keeps the row from expiring further on. */
    bool drops_repeats = order->keys.count == 0 && !self->ttl_ms;
    /* A job that starts from a checkpoint may have been edited, and owe a -U after all. */
    bool keeps_rows = !self->omits_before || drops_repeats || self->checkpoints;
    const str *packed =
        keeps_rows ? order_pack(order->kept, PACK_PLAIN, in, (selection){rows, count}, scratch)
                   : arena_zalloc(scratch, count * sizeof *packed);
    uint8_t *kinds = ARENA_ARRAY(scratch, uint8_t, count);
    changes out = changes_begin(self, order->kept_row, config->numbered);
    uint32_t won = 0;

    out.marked = in->marks != NULL;
    for (uint32_t i = 0; i < count; i++) {
        leader *best = entries[rows[i]];
        str key = sort_keys[rows[i]];

        if (!beats(order, store, best, key) ||
            (drops_repeats && best->exists &&
             str_equal(state_blob_get(store, best->bytes), packed[i])))
            continue;
        out.mark = op_row_mark(self, in, rows[i]);
        if (!self->omits_before)
            replace(&out, store, best, packed[i]);
        kinds[won] = best->exists ? CHANGE_UPDATE_AFTER : CHANGE_INSERT;
        rows[won++] = rows[i];
        str_put(str_put(state_blob_renew(store, &best->bytes, key.size + packed[i].size), key),
                packed[i]);
        best->key_size = (uint32_t)key.size;
        best->exists = true;
    }
    return self->omits_before ? emit_arrived(self, in, (selection){rows, won}, kinds, err)
                              : changes_emit(&out, err);
}

static bool emit_earliest(op *self, const released *due, weir_error *err)
{
    const top_config *config = self->config;
    state_table *table = &((single_state *)self->state)->table;
    state_space *space = table_space(table, 0);
    changes out = changes_begin(self, config->order.kept_row, config->numbered);

    for (const held_run *run = due->runs.items; run < due->runs.items + due->runs.count; run++) {
        earliest *first = table_insert(table, space, run->partition, run->hash);

        if (!first->is_emitted)
            changes_add(&out, CHANGE_INSERT, due->rows.items[run->rows.first], 1);
        first->is_emitted = true;
    }
    return changes_emit(&out, err);
}

static bool first_open(op *self, weir_error *err)
{
    const order_config *order = self->config;
    single_state *s = self->state;

    held_init(&s->held, self, order, emit_earliest);
    shape_add(&s->shape, self->arena, order->timing == ORDER_BY_ROWTIME ? sizeof(earliest) : 0,
              NULL);
    table_init(&s->table, op_store(self), &s->shape);
    s->table.ages_from_first_write = true;
    return true;
}

static bool emit_new_keys(op *self, const batch *in, weir_error *err)
{
    uint8_t *added = ARENA_ARRAY(self->scratch, uint8_t, in->count);
    uint32_t *index = ARENA_ARRAY(self->scratch, uint32_t, in->count), count = 0;

    find_entries(self, in, added);
    for (uint32_t i = 0; i < in->count; i++) {
        index[count] = i;
        count += added[i];
    }
    return emit_arrived(self, in, (selection){index, count}, NULL, err);
}

/* As in Flink, a row right on the watermark is not late here. */
static bool first_push(op *self, uint32_t port, const batch *arrived, weir_error *err)
{
    const order_config *order = self->config;

    if (order->timing == ORDER_ON_ARRIVAL)
        return emit_new_keys(self, arrived, err);
    uint32_t *index = ARENA_ARRAY(self->scratch, uint32_t, arrived->count), count = 0;
    batch in;

    for (uint32_t i = 0; i < arrived->count; i++) {
        index[count] = i;
        count += arrived->columns[order->time].ints[i] >= op_row_mark(self, arrived, i);
    }
    op_drop_late_but(self, arrived, selection_all(arrived->count), (selection){index, count});
    batch_gather(&in, self->scratch, arrived,
                 (selection){count == arrived->count ? NULL : index, count});

    const int64_t *times = in.columns[order->time].ints;
    void **entries = find_entries(self, &in, NULL);
    count = 0;
    for (uint32_t i = 0; i < in.count; i++) {
        earliest *first = entries[i];

        if (first->is_emitted || (first->is_held && first->time_ms <= times[i]))
            continue;
        *first = (earliest){times[i], .is_held = true};
        index[count++] = i;
    }
    held_add(self->state, &in, (selection){index, count}, times);
    return true;
}

const op_class op_top_one = {"top", sizeof(single_state), top_one_open, .push = top_one_push};
const op_class op_first = {"first", sizeof(single_state), first_open, .push = first_push,
                           .watermark = held_watermark};
