/* Finds the rows that can meet a join's inequalities, without trying the rest.
 *
 * One inequality says that one side's value is below the other's. Each side's rows are ordered so
 * that those which match the most come first, and the ones in range are always the first few.
 *
 * A second one, the other way round, makes a band, as BETWEEN does. Each row then stands for the
 * interval from its value to its end, and two rows match only if their intervals overlap. Rows are
 * grouped by the logarithm of their width, so that in each group the intervals that reach a point
 * begin within a known distance of it.
 *
 *     sub-key   [ the group, in a band ][ the value's sort key ] */
#pragma once

#include "engine/operators/join/distance.h"
#include "engine/state/list.h"

/* The expressions are over each side's kept columns, and all sort alike. */
typedef struct join_range {
    const expr *values[2]; /* NULL if there is no range */
    const expr *ends[2];   /* of a band; the lower side's is the higher */
    /* If set, there are no `ends`, and this makes an interval of each value. */
    const join_distance *distance;
    uint32_t lower;
    bool is_band;
    bool inclusive; /* the values may be equal */
} join_range;

/* What a row has to do with the range. Both keys are empty if it has a NULL there. */
typedef struct range_place {
    str key;     /* among the rows of its own side */
    str bound;   /* its value's sort key, in the other side's order */
    uint128 end; /* and the start of its end's, as a number */
} range_place;

/* Sets places[i] for each selected row i of that side. */
MUST_CHECK bool range_places(const join_range *range, uint32_t port, expr_context *eval,
                             const batch *kept, selection rows, range_place *places,
                             weir_error *err);

/* The other side's next row that is worth trying, after `item` or else the first; or NULL. */
state_item *range_next(const join_range *range, const state_store *store, const state_list *rows,
                       const range_place *place, const state_item *item);
