#include "engine/operators/order/changes.h"

#include "engine/data/pack.h"

changes changes_begin(op *self, const data_type *row, bool numbered)
{
    return (changes){self, row, numbered, .start = arena_here(self->scratch)};
}

bool changes_emit(changes *c, weir_error *err)
{
    arena *scratch = c->self->scratch;
    uint32_t count = c->pending.count, width = c->row->field_count;
    const char **rows = ARENA_ARRAY(scratch, const char *, count);
    uint8_t *kinds = ARENA_ARRAY(scratch, uint8_t, count), any_kind = CHANGE_INSERT;
    int64_t *marks = ARENA_ARRAY(scratch, int64_t, count);
    vector *columns = ARENA_ARRAY(scratch, vector, width + 1);

    vector_init(&columns[width], scratch, type_plain(TYPE_BIGINT), count);
    for (uint32_t i = 0; i < count; i++) {
        const change *made = &c->pending.items[i];

        rows[i] = made->row;
        columns[width].ints[i] = made->number;
        marks[i] = made->mark;
        any_kind |= kinds[i] = (uint8_t)made->kind;
    }
    if (c->keyed)
        keyed_unpack(c->keyed, rows, count, columns, scratch);
    else
        rows_unpack(rows, count, c->row, columns, scratch);
    batch out = {columns, width + c->numbered, count, any_kind ? kinds : NULL,
                 c->marked ? marks : NULL};
    if (!op_emit(c->self, &out, err))
        return false;
    arena_rewind(scratch, c->start);
    memset(&c->pending, 0, sizeof c->pending);
    return true;
}
