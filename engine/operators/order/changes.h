/* Collects changes to packed rows, and emits them a batch at a time. */
#pragma once

#include "engine/operators/order/keyed.h"

typedef struct change {
    const char *row;
    int64_t number, mark;
    change_kind kind;
} change;

typedef struct changes {
    op *self;
    const data_type *row;
    bool numbered; /* each change's number follows its row, as a BIGINT */
    bool marked;   /* rows carry `mark`, as it stood when they were added */
    int64_t mark;
    const keyed_form *keyed; /* of the rows, unless they are packed whole */
    arena_mark start;
    LIST(change) pending;
} changes;

/* Each emitting takes back all the scratch that was allocated after this call. */
changes changes_begin(op *self, const data_type *row, bool numbered);

/* The row must stay as it is until it is emitted. */
static inline void changes_add(changes *c, change_kind kind, const char *row, int64_t number)
{
    if (kind != CHANGE_UPDATE_BEFORE || !c->self->omits_before)
        LIST_PUSH(c->self->scratch, c->pending, (change){row, number, c->mark, kind});
}

MUST_CHECK bool changes_emit(changes *c, weir_error *err);

MUST_CHECK static inline bool changes_emit_if_full(changes *c, weir_error *err)
{
    return c->pending.count < c->self->batch_rows || changes_emit(c, err);
}
