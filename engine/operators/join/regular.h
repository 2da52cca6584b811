/* The join of two changelogs, with no bound in time. Each side's rows are kept by key until the
 * other side has ended. */
#pragma once

#include "engine/operators/join/pairs.h"

/* Which of the right side's rows decide an existence join: see extremes.c. */
typedef enum join_extremes {
    EXTREMES_NONE,
    EXTREMES_FIRST, /* the range is the whole condition */
    EXTREMES_BOTH,  /* the condition is that the range's values differ */
} join_extremes;

typedef struct regular_join_config {
    join_config join;
    /* Over each side's own batch, or NULL: a row that fails it matches nothing. */
    const expr *guards[2];
    join_range range; /* that orders the lists themselves, unless they are indexed */
    /* It asks only whether each left row has a partner. The outputs are then over the left's kept
     * columns and a BOOLEAN with the answer. Rows without a partner come out if the left side is
     * `outer`, and those with one if `shows_matched`. */
    bool existence, shows_matched;
    join_extremes extremes;
    bool single; /* a second partner for a left row is an error, at `pos` */
    position pos;
    int64_t ttl_ms[2]; /* how long each side's rows are kept; 0 for ever */
} regular_join_config;

/* Whether a left row's first partner decides about it for good, so that it need not be kept. */
static inline bool join_settles(const regular_join_config *config)
{
    return config->existence && !config->join.sides[0].retracts && !config->join.sides[1].retracts;
}

extern const op_class op_join;
