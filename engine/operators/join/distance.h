/* A join's conditions on the difference between a value of each side, such as ABS(a.x - b.x) <= 5.
 * They give each row an interval, and two rows can match only if their intervals overlap.
 *
 * The intervals are of doubles, and wide enough for all rounding. A difference of integers wraps,
 * and ABS leaves the least integer negative, so integers are placed on a circle of half their
 * type's range. A row that cannot be placed has the interval of all numbers. */
#pragma once

#include "engine/expr/eval.h"

typedef struct join_distance {
    const expr *least, *most; /* DOUBLEs of the bounding side's row; one may be NULL */
    uint32_t bounding;        /* the side whose rows have intervals; the other's are points */
    uint32_t minuend;         /* the side from whose value the other's is taken */
    bool absolute;            /* then there is only `most` */

    unsigned bits; /* at which the difference wraps; with 0, the values are DOUBLEs */
    int64_t unit;  /* of the difference, in those of the values */
    double error;  /* the most by which it is rounded, in its own units */
} join_distance;

static inline bool distance_is_band(const join_distance *d)
{
    return d->absolute || (d->least && d->most);
}

/* Unless it is a band: the side whose intervals have no upper end. */
static inline uint32_t distance_lower_side(const join_distance *d)
{
    return d->most ? d->minuend : !d->minuend;
}

/* Gives the lower and the upper end for each selected row of that side, which has those values.
 * Both are NULL for a row that matches nothing. */
MUST_CHECK bool distance_intervals(const join_distance *d, uint32_t port, const vector *values,
                                   expr_context *eval, const batch *kept, selection rows,
                                   vector ends[2], weir_error *err);
