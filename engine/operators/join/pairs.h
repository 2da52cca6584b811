/* What all joins share: pairs of a row of the batch at hand and a packed row of the other side,
 * collected one at a time and then tested or emitted a column at a time. Port 0 is the left side
 * and port 1 the right. */
#pragma once

#include "engine/operators/join/range.h"

typedef struct join_side {
    slot_list keys;       /* of the same layouts as the other side's */
    slot_list strict;     /* those of them in which NULL matches nothing */
    slot_list kept;       /* the columns that the condition and the output use */
    const data_type *row; /* their types */
    bool retracts;
    bool outer; /* its rows come out even without a partner */
} join_side;

typedef struct join_config {
    join_side sides[2];
    /* These two are over the left side's kept columns and then the right's. */
    const expr *condition; /* beyond equal keys; or NULL */
    expr_list outputs;
    join_ranges indexed; /* if any, the condition holds only within them: see index.h */
} join_config;

/* A view of the batch's kept columns. */
batch join_kept(const join_side *side, const batch *in, arena *a);
/* The rows whose keys can match at all. */
selection join_matchable(const join_side *side, const batch *in, arena *a);

/* It lives in scratch, within one hook, and holds up to batch_rows pairs. Their packed rows must
 * stay where they are until the pairs have been tested or emitted. */
typedef struct join_pairs {
    op *self;
    uint32_t port; /* the side of `own` */
    const batch *own;
    const data_type *other;
    const char *padding;
    expr_list outputs;

    uint32_t *rows;
    const char **partners;
    uint8_t *kinds;
    uint32_t count;
    bool pads_own, changes; /* some row is NO_ROW; some kind is not an insert */
} join_pairs;

/* `own` has the kept columns of side `port`, and `other` is the other side's row. */
join_pairs pairs_begin(op *self, uint32_t port, const batch *own, const data_type *other,
                       expr_list outputs);

/* NO_ROW stands for NULLs on the own side, and a NULL partner for NULLs on the other. Returns
 * whether the pairs are now full, and so must be tested or emitted. */
static inline bool pairs_add(join_pairs *p, uint32_t row, const char *partner, change_kind kind)
{
    p->rows[p->count] = row;
    p->partners[p->count] = partner ? partner : p->padding;
    p->kinds[p->count] = (uint8_t)kind;
    p->pads_own |= row == NO_ROW;
    p->changes |= kind != CHANGE_INSERT;
    return ++p->count == p->self->batch_rows;
}

/* Emits the pairs for which the condition, if there is one, is TRUE, and forgets them all. */
MUST_CHECK bool pairs_emit(join_pairs *p, const expr *condition, weir_error *err);

/* For joins that must know which rows have matched. Gives, in scratch, the places in `rows` and
 * `partners` of the pairs that pass, and sets `count` to 0. The passing ones then go, among any
 * padded rows, into a second join_pairs. */
MUST_CHECK bool pairs_test(join_pairs *p, const expr *condition, selection *passed,
                           weir_error *err);

/* Adds a pair that needs no test, and emits when full. */
MUST_CHECK static inline bool pairs_put(join_pairs *p, uint32_t row, const char *partner,
                                        change_kind kind, weir_error *err)
{
    return !pairs_add(p, row, partner, kind) || pairs_emit(p, NULL, err);
}
