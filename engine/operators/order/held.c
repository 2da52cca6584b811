#include "engine/operators/order/held.h"

#include <stdlib.h>

#include "engine/operators/order/changes.h"

/* The value of a queue's item. */
typedef struct held_row {
    uint32_t key_size;
    char bytes[]; /* the sort key, then the packed row */
} held_row;

/* Most comparisons end at the prefix, without a visit to the row. */
typedef struct sortable {
    uint128 prefix;
    const held_row *row;
    uint32_t arrival;
} sortable;

static str key_of(const held_row *row)
{
    return (str){row->bytes, row->key_size};
}

static uint128 prefix_of(str key)
{
    uint64_t words[2] = {0};

    memcpy(words, key.data, MIN(key.size, sizeof words));
    return (uint128)__builtin_bswap64(words[0]) << 64 | __builtin_bswap64(words[1]);
}

static int compare_rows(const void *left, const void *right)
{
    const sortable *a = left, *b = right;

    if (a->prefix != b->prefix)
        return COMPARE(a->prefix, b->prefix);
    int order = str_compare(key_of(a->row), key_of(b->row));
    return order ? order : COMPARE(a->arrival, b->arrival);
}

static void add_run(const held *h, const state_list *queue, released *due)
{
    arena *scratch = h->self->scratch;
    const state_store *store = op_store(h->self);
    sortable *rows = ARENA_ARRAY(scratch, sortable, queue->count);
    uint32_t count = 0;

    for (const state_item *item = list_first(store, queue); item;
         item = list_next(store, item), count++)
        rows[count] = (sortable){prefix_of(key_of(item_value(item))), item_value(item), count};
    if (count > 1 && h->config->keys.count)
        qsort(rows, count, sizeof *rows, compare_rows);
    for (uint32_t i = 0; i < count; i++) {
        LIST_PUSH(scratch, due->sort_keys, key_of(rows[i].row));
        LIST_PUSH(scratch, due->rows, rows[i].row->bytes + rows[i].row->key_size);
    }
}

void held_init(held *h, op *self, const order_config *config, held_taker *take)
{
    *h = (held){self, config, take};
    shape_add_lists(&h->shape, self->arena, 1);
    table_init(&h->table, op_store(self), &h->shape);
    h->table.never_expires = true;
}

void held_add(held *h, const batch *arrived, selection rows, const int64_t *due_ms)
{
    arena *scratch = h->self->scratch;
    state_store *store = op_store(h->self);
    arena_mark mark = arena_here(scratch);
    int64_t *spaces = ARENA_ARRAY(scratch, int64_t, rows.count);
    void **queues = ARENA_ARRAY(scratch, void *, rows.count);
    batch in;

    batch_gather(&in, scratch, arrived,
                 rows.count == arrived->count ? selection_all(rows.count) : rows);
    const str *sort_keys = order_sort_keys(h->config, &in, scratch);
    const str *packed =
        order_pack(h->config->kept, PACK_PLAIN, &in, selection_all(in.count), scratch);

    for (uint32_t i = 0; i < in.count; i++)
        spaces[i] = due_ms[selection_at(rows, i)];
    table_insert_in_spaces(&h->table, spaces, order_partitions(h->config, &in, scratch), queues);
    for (uint32_t i = 0; i < in.count; i++) {
        held_row *row = item_value(list_insert(store, queues[i], (str){0},
                                               sizeof *row + sort_keys[i].size + packed[i].size));
        row->key_size = (uint32_t)sort_keys[i].size;
        str_put(str_put(row->bytes, sort_keys[i]), packed[i]);
    }
    arena_rewind(scratch, mark);
}

bool held_release(held *h, int64_t mark, weir_error *err)
{
    op *self = h->self;
    arena_mark start = arena_here(self->scratch);
    released due = {0};
    state_space *space;

    for (space = table_seek_space(&h->table, INT64_MIN); space && space->id <= mark;
         space = table_next_space(&h->table, space)) {
        set_cursor cursor = {0};

        for (void *queue; table_scan(&h->table, space, &cursor, &queue, 1);) {
            LIST_PUSH(self->scratch, due.runs,
                      (held_run){{due.rows.count, ((const state_list *)queue)->count},
                                 space->id,
                                 table_key(&h->table, queue),
                                 cursor.hash});
            add_run(h, queue, &due);
            if (due.rows.count < self->batch_rows && !op_should_unpin(self))
                continue;
            if (!h->take(self, &due, err) || !op_unpin(self, err))
                return false;
            arena_rewind(self->scratch, start);
            due = (released){0};
        }
    }
    if (due.rows.count && !h->take(self, &due, err))
        return false;
    arena_rewind(self->scratch, start);
    while ((space = table_seek_space(&h->table, INT64_MIN)) && space->id <= mark)
        table_drop_space(&h->table, space);
    return true;
}

bool held_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    held *h = self->state;
    batch open;
    const int64_t *due_ms = order_due_times(self, h->config, in, &open);

    held_add(h, &open, selection_all(open.count), due_ms);
    return true;
}

bool held_watermark(op *self, weir_error *err)
{
    return held_release(self->state, self->mark, err);
}

static bool emit_sorted(op *self, const released *due, weir_error *err)
{
    changes out = changes_begin(self, ((const order_config *)self->config)->kept_row, false);

    for (uint32_t i = 0; i < due->rows.count; i++) {
        changes_add(&out, CHANGE_INSERT, due->rows.items[i], 0);
        if (!changes_emit_if_full(&out, err))
            return false;
    }
    return changes_emit(&out, err);
}

static bool sort_open(op *self, weir_error *err)
{
    held_init(self->state, self, self->config, emit_sorted);
    return true;
}

const op_class op_sort = {"sort", sizeof(held), sort_open, .push = held_push,
                          .watermark = held_watermark};
