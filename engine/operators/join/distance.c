#include "engine/operators/join/distance.h"

#include <float.h>
#include <math.h>

#include "engine/functions/temporal/temporal.h"

typedef struct interval {
    double low, high;
} interval;

static const interval everything = {-INFINITY, INFINITY};

/* The circle is cut just below zero, where few values lie. Those that are common, such as seconds
 * since 1970 in an INT, then keep their own places. */
enum { NEGATIVE_SHARE = 64 };

static int128 circumference(const join_distance *d)
{
    return (int128)d->unit << (d->bits - 1);
}

/* NaN for a value that lies beyond the cut, if only a band can go round. */
static double place_on_circle(const join_distance *d, int64_t value)
{
    int128 whole = circumference(d), start = -whole / NEGATIVE_SHARE, place = value - start;

    if (place < 0 || place >= whole) {
        if (!distance_is_band(d))
            return NAN;
        place = (place % whole + whole) % whole;
    }
    return (double)(int64_t)(place + start) / (double)d->unit;
}

static bool crosses_cut(const join_distance *d, interval i)
{
    double whole = ldexp(1, (int)d->bits - 1), start = -whole / NEGATIVE_SHARE;

    return i.low < start || i.high >= start + whole;
}

/* Where the other side's value may lie, if the difference is in `allowed`. That may have been
 * computed as a FLOAT. */
static interval reach_of(const join_distance *d, double place, interval allowed)
{
    double largest = MAX(fabs(allowed.low), fabs(allowed.high));
    double slack = d->error + 2 * FLT_EPSILON * largest + 8 * DBL_EPSILON * fabs(place);
    interval reach = d->bounding == d->minuend
                         ? (interval){place - allowed.high - slack, place - allowed.low + slack}
                         : (interval){place + allowed.low - slack, place + allowed.high + slack};

    if (!(largest < FLT_MAX / 2) || (d->bits && distance_is_band(d) && crosses_cut(d, reach)))
        return everything;
    return reach;
}

bool distance_intervals(const join_distance *d, uint32_t port, const vector *values,
                        expr_context *eval, const batch *kept, selection rows, vector ends[2],
                        weir_error *err)
{
    arena *scratch = eval->scratch;
    const int64_t *ints =
        type_is_time_point(values->type) ? wall_clock_ms(values, NULL, scratch) : values->ints;
    bool bounds = port == d->bounding;
    vector least, most;

    /* With one bound, only one end of an interval is read. */
    if (bounds && (!expr_eval(d->least ? d->least : d->most, eval, kept, rows, &least, err) ||
                   !expr_eval(d->most ? d->most : d->least, eval, kept, rows, &most, err)))
        return false;
    for (uint32_t k = 0; k < 2; k++)
        vector_init(&ends[k], scratch, type_plain(TYPE_DOUBLE), rows.count);
    for (uint32_t i = 0; i < rows.count; i++) {
        if (vector_is_null(values, i) ||
            (bounds && (vector_is_null(&least, i) || vector_is_null(&most, i)))) {
            vector_set_null(&ends[0], scratch, i);
            vector_set_null(&ends[1], scratch, i);
            continue;
        }
        double place = d->bits ? place_on_circle(d, ints[i]) : values->reals[i];
        interval own = {place, place};

        if (bounds && d->absolute)
            own = reach_of(d, place, (interval){-fabs(most.reals[i]), fabs(most.reals[i])});
        else if (bounds)
            own = reach_of(d, place, (interval){least.reals[i], most.reals[i]});
        if (!isfinite(own.low) || !isfinite(own.high))
            own = everything;
        ends[0].reals[i] = own.low;
        ends[1].reals[i] = own.high;
    }
    return true;
}
