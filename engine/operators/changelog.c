#include "engine/operators/changelog.h"

#include "engine/data/pack.h"
#include "engine/state/table.h"

typedef struct changelog_state {
    state_shape shape;
    state_table table;
} changelog_state;

static void open_table(op *self, size_t size, const state_member *members)
{
    changelog_state *s = self->state;

    shape_add(&s->shape, self->arena, size, members);
    table_init(&s->table, op_store(self), &s->shape);
}

/* The whole row is the key, and the entry counts its copies. */
static bool settle_open(op *self, weir_error *err)
{
    open_table(self, sizeof(int64_t), NULL);
    return true;
}

static bool settle_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    state_table *table = &((changelog_state *)self->state)->table;
    state_space *space = table_space(table, 0);
    state_keys rows = state_keys_of(in->columns, in->width, in->count, self->scratch);

    table_prefetch(table, space, rows);
    for (uint32_t i = 0; i < in->count; i++) {
        int64_t *copies = table_insert(table, space, rows.bytes[i], rows.hashes[i]);

        *copies += change_retracts(batch_kind(in, i)) ? -1 : 1;
        if (*copies <= 0)
            table_remove(table, space, copies, rows.hashes[i]);
    }
    return true;
}

static bool emit_packed(op *self, const char **rows, const uint8_t *kinds, uint32_t count,
                        weir_error *err)
{
    const data_type *row = ((const changelog_config *)self->config)->row;
    arena_mark mark = arena_here(self->scratch);
    batch out = {ARENA_ARRAY(self->scratch, vector, row->field_count), row->field_count, count,
                 kinds};

    rows_unpack(rows, count, row, out.columns, self->scratch);
    if (!op_emit(self, &out, err))
        return false;
    arena_rewind(self->scratch, mark);
    return true;
}

static bool settle_watermark(op *self, weir_error *err)
{
    state_table *table = &((changelog_state *)self->state)->table;
    const state_space *space = table_space(table, 0);
    const char **rows = ARENA_ARRAY(self->scratch, const char *, self->batch_rows);
    set_cursor cursor = {0};
    uint32_t count = 0;

    for (void *entry;
         self->mark == WATERMARK_END && table_scan(table, space, &cursor, &entry, 1);) {
        for (int64_t copies = *(const int64_t *)entry; copies > 0; copies--) {
            rows[count++] = table_key(table, entry).data;
            if (count == self->batch_rows && !emit_packed(self, rows, NULL, count, err))
                return false;
            count %= self->batch_rows;
        }
        if (!op_should_unpin(self))
            continue;
        if (!emit_packed(self, rows, NULL, count, err) || !op_unpin(self, err))
            return false;
        count = 0;
    }
    return emit_packed(self, rows, NULL, count, err);
}

/* An entry is its key's row, packed. */
static bool normalize_open(op *self, weir_error *err)
{
    open_table(self, sizeof(state_blob), (state_member[]){{MEMBER_BLOB}, {0}});
    return true;
}

static bool normalize_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    slot_list key = ((const changelog_config *)self->config)->key;
    state_table *table = &((changelog_state *)self->state)->table;
    state_space *space = table_space(table, 0);
    arena *scratch = self->scratch;
    state_keys keys = state_keys_of(batch_pick(in, scratch, key), key.count, in->count, scratch);
    const str *packed = rows_pack(in->columns, in->width, in->count, scratch);
    const char **out = ARENA_ARRAY(scratch, const char *, 2 * in->count);
    uint8_t *kinds = ARENA_ARRAY(scratch, uint8_t, 2 * in->count);
    uint32_t count = 0;

    table_prefetch(table, space, keys);
    for (uint32_t i = 0; i < in->count; i++) {
        state_blob *stored = table_insert(table, space, keys.bytes[i], keys.hashes[i]);
        str old = state_blob_get(table->store, *stored);
        bool deletes = change_retracts(batch_kind(in, i));

        if (!deletes && !self->ttl_ms && str_equal(old, packed[i]))
            continue;
        if (old.size) {
            out[count] = arena_cstr(scratch, old);
            kinds[count++] = deletes ? CHANGE_DELETE : CHANGE_UPDATE_BEFORE;
        }
        if (deletes) {
            table_remove(table, space, stored, keys.hashes[i]);
            continue;
        }
        out[count] = packed[i].data;
        kinds[count++] = old.size ? CHANGE_UPDATE_AFTER : CHANGE_INSERT;
        state_blob_set(table->store, stored, packed[i]);
    }
    return emit_packed(self, out, kinds, count, err);
}

static const uint8_t *delete_unreplaced(const batch *in, slot_list key, arena *a)
{
    const str *keys = rows_pack(batch_pick(in, a, key), key.count, in->count, a);
    uint8_t *kinds = arena_copy(a, in->kinds, in->count);

    for (uint32_t i = 0; i < in->count; i++) {
        bool replaced =
            i + 1 < in->count && !change_retracts(kinds[i + 1]) && str_equal(keys[i], keys[i + 1]);

        if (kinds[i] == CHANGE_UPDATE_BEFORE && !replaced)
            kinds[i] = CHANGE_DELETE;
    }
    return kinds;
}

static bool upsert_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    uint32_t *index = ARENA_ARRAY(self->scratch, uint32_t, in->count), count = 0;
    batch out;

    for (uint32_t i = 0; i < in->count; i++) {
        index[count] = i;
        count += batch_kind(in, i) != CHANGE_UPDATE_BEFORE;
    }
    batch_gather(&out, self->scratch, in, (selection){index, count});
    return op_emit(self, &out, err);
}

static bool upsert_or_delete_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    const changelog_config *config = self->config;
    batch changes = *in;

    if (in->kinds)
        changes.kinds = delete_unreplaced(in, config->key, self->scratch);
    return upsert_push(self, port, &changes, err);
}

/* A key's rows, twice over: to find the newest, and to find one that is retracted. */
typedef struct key_rows {
    state_list by_age;   /* the sub-key is a number from `added`, and the value the packed row */
    state_list by_value; /* the other way round */
    int64_t added;
} key_rows;

static bool materialize_open(op *self, weir_error *err)
{
    static const state_member members[] = {{MEMBER_LIST, offsetof(key_rows, by_age)},
                                           {MEMBER_LIST, offsetof(key_rows, by_value)},
                                           {0}};

    open_table(self, sizeof(key_rows), members);
    return true;
}

static void add_row(state_store *store, key_rows *rows, str row)
{
    char *age = item_value(list_insert(store, &rows->by_value, row, SORTED_INT_BYTES));

    str_put(item_value(list_insert(store, &rows->by_age, sorted_int(age, rows->added++), row.size)),
            row);
}

/* Says whether the row was the key's newest. */
static bool remove_row(state_store *store, key_rows *rows, str row)
{
    state_item *valued = list_find(store, &rows->by_value, row);

    if (!valued)
        return false;
    state_item *aged = list_find(store, &rows->by_age, (str){item_value(valued), SORTED_INT_BYTES});
    bool newest = aged->self == rows->by_age.last;
    list_remove(store, &rows->by_age, aged);
    list_remove(store, &rows->by_value, valued);
    return newest;
}

static bool materialize_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    slot_list key = ((const changelog_config *)self->config)->key;
    state_table *table = &((changelog_state *)self->state)->table;
    state_store *store = table->store;
    state_space *space = table_space(table, 0);
    arena *scratch = self->scratch;
    state_keys keys = state_keys_of(batch_pick(in, scratch, key), key.count, in->count, scratch);
    const str *packed = rows_pack(in->columns, in->width, in->count, scratch);
    const char **out = ARENA_ARRAY(scratch, const char *, in->count);
    uint8_t *kinds = ARENA_ARRAY(scratch, uint8_t, in->count);
    uint32_t count = 0;

    table_prefetch(table, space, keys);
    for (uint32_t i = 0; i < in->count; i++) {
        key_rows *rows = table_insert(table, space, keys.bytes[i], keys.hashes[i]);

        out[count] = packed[i].data;
        if (!change_retracts(batch_kind(in, i))) {
            kinds[count++] = rows->by_age.count ? CHANGE_UPDATE_AFTER : CHANGE_INSERT;
            add_row(store, rows, packed[i]);
        } else if (remove_row(store, rows, packed[i])) {
            const state_item *newest = list_last(store, &rows->by_age);
            if (newest)
                out[count] = arena_copy(scratch, item_value(newest), newest->value_size);
            kinds[count++] = newest ? CHANGE_UPDATE_AFTER : CHANGE_DELETE;
        }
        if (rows->by_age.count == 0)
            table_remove(table, space, rows, keys.hashes[i]);
    }
    return emit_packed(self, out, kinds, count, err);
}

const op_class op_settle = {"settle", sizeof(changelog_state), settle_open, .push = settle_push,
                            .watermark = settle_watermark};
const op_class op_normalize = {"normalize", sizeof(changelog_state), normalize_open,
                               .push = normalize_push};
const op_class op_upsert = {"upsert", .push = upsert_push, .before = BEFORE_IGNORED};
const op_class op_upsert_or_delete = {"upsert", .push = upsert_or_delete_push};
const op_class op_materialize = {"materialize", sizeof(changelog_state), materialize_open,
                                 .push = materialize_push};
