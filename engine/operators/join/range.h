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
 *     sub-key   [ the group, in a band ][ the value's sort key ]
 *
 * A row's value may fail where the condition would not have come to it, as after `x <> 0 AND`. Such
 * a row is wild: it comes last, and is in the range of every other. */
#pragma once

#include "engine/operators/join/distance.h"
#include "engine/runtime/op.h"
#include "engine/state/list.h"

/* A list is worth ordering once it is longer than this, and more rows than this search it. */
enum { SHORT_LIST = 16, FEW_SEARCHES = 8 };

/* The expressions are over each side's kept columns, and all sort alike. */
typedef struct join_range {
    const expr *values[2]; /* NULL if there is no range */
    const expr *ends[2];   /* of a band; the lower side's is the higher */
    /* If set, there are no `ends`, and this makes an interval of each value. */
    const join_distance *distance;
    uint32_t lower;
    bool is_band;
    bool inclusive; /* the values may be equal */
    bool is_point;  /* and they must */
} join_range;

typedef LIST(join_range) join_ranges;

/* What a row has to do with the range. Its keys are empty if it has a NULL or NaN there. */
typedef struct range_place {
    str key;     /* among the rows of its own side */
    str bound;   /* its value's sort key, in the other side's order */
    uint128 end; /* and the start of its end's, as a number */
    str from;    /* if set, the other side's rows before this key are left out */
} range_place;

/* Sets places[i] for each selected row i of that side. */
void range_places(const join_range *range, uint32_t port, expr_context *eval, const batch *kept,
                  selection rows, range_place *places);
/* The same, but it fails where a row would be wild. */
MUST_CHECK bool range_exact_places(const join_range *range, uint32_t port, expr_context *eval,
                                   const batch *kept, selection rows, range_place *places,
                                   weir_error *err);
/* The places of a list's items, in scratch. Each item's value is a header and then a packed `row`.
 */
const range_place *range_places_in(const join_range *range, uint32_t port, op *self,
                                   const data_type *row, size_t header, const state_list *list);

/* A value's sort key in the other side's order. */
str range_reversed(str key, arena *a);

/* The other side's next row that is worth trying, after `item` or else the first; or NULL. */
state_item *range_next(const join_range *range, const state_store *store, const state_list *rows,
                       const range_place *place, const state_item *item);
