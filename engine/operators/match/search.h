/* What the files of the match operator share.
 *
 * An attempt is a match in the making. Work comes in waves: about a batch of due rows, with a lane
 * for each partition among them. Round n of a wave offers each lane's nth row to all the lane's
 * attempts, so that a condition is evaluated once for all lanes. */
#pragma once

#include "engine/operators/match/match.h"

/* A lane with more attempts than this is thinned, once in so many rows. */
enum { CROWD = 8 };

/* A partition's entry. Its rows are numbered in the order in which they are offered. */
typedef struct partition {
    state_list waiting;  /* of waiting_row, by sort key: not yet offered */
    state_list history;  /* packed rows by number: the last ones offered, as far as still needed */
    state_list attempts; /* by their first row, and then by preference */
    state_list followers, held_matches; /* by their first row; see crowd.c */
    int64_t offered;
    int64_t deadline_ms; /* of the timer that was last set for WITHIN */
    bool has_deadline, in_wave;
} partition;

typedef struct waiting_row {
    int64_t time_ms;
    char packed[];
} waiting_row;

/* Followed by the accumulators of the running aggregates. */
typedef struct attempt {
    int64_t first, first_ms; /* its first row */
    /* The first rows of the next follower and of the last; 0 if it has none. */
    int64_t next_follower, last_follower;
    uint32_t variable; /* that took its last row */
    uint32_t complete; /* it waits only for earlier attempts to fail */
    uint32_t ends[];   /* for each variable, the rows of it and all before it */
} attempt;

typedef struct lane {
    partition *partition;
    uint32_t hash;
    span rows;          /* in the wave */
    span attempts;      /* in search.attempts */
    int64_t horizon_ms; /* how far time gets after its rows */
    int64_t offered;    /* so far, which the partition learns after the wave */
} lane;

/* An attempt as a formula sees it. */
typedef struct subject {
    const lane *lane;
    attempt *attempt;
    int64_t time_ms; /* for TERM_ROWTIME */
} subject;

/* A fixed-size aggregate of a condition is running: each attempt has its accumulator. Any other is
 * computed when it is asked for, from the rows or their summaries. */
typedef struct search_aggregate {
    aggregate_call call; /* the given one, which retracts if a summary slides */
    aggregator aggregator;
    state_shape shape; /* of an attempt, if it is running */
    bool running;
    uint32_t summaries; /* where their list lies in a partition; 0 if it has none */
    bool slides;
} search_aggregate;

/* How much of a variable's past can sway a condition. */
typedef struct recall {
    uint32_t rows;        /* this many of its last */
    uint32_t last_reader; /* the last variable whose condition looks at them */
} recall;

typedef struct search {
    op *self;
    const match_config *config;
    state_table table; /* of partitions */
    state_shape attempt_shape;
    search_aggregate *aggregates;
    recall *recalls;    /* by variable, and then for the whole match */
    uint32_t lookback;  /* the most rows that PREV goes back */
    uint32_t sleepers;  /* where their lists lie in a partition */
    const char *no_row; /* a packed row of NULLs */

    /* The wave. */
    const waiting_row **rows;
    batch columns;            /* the same rows */
    const uint8_t **verdicts; /* for each variable, by row, if the row alone decides */
    buffer attempts, trials, tried, found, finders;
} search;

static inline uint32_t attempt_length(const search *s, const attempt *a)
{
    return a->ends[s->config->pattern.variables.count - 1];
}

/* A variable's rows, counted from the attempt's first. */
static inline span attempt_rows(const search *s, const attempt *a, uint32_t variable)
{
    if (variable == MATCH_WHOLE)
        return (span){0, attempt_length(s, a)};
    uint32_t first = variable ? a->ends[variable - 1] : 0;
    return (span){first, a->ends[variable] - first};
}

static inline attempt *attempt_at(const search *s, const buffer *attempts, size_t index)
{
    return (attempt *)(void *)(attempts->data + index * s->attempt_shape.size);
}

static inline bool condition_is_met(const vector *results, uint32_t row)
{
    return !vector_is_null(results, row) && results->bools[row];
}

/* The attempts with one first row, lying in a row. */
typedef struct party {
    attempt *first;
    uint32_t count;
} party;

static inline attempt *party_member(const search *s, party p, uint32_t i)
{
    return (attempt *)(void *)((char *)p.first + (size_t)i * s->attempt_shape.size);
}

/* The party that starts at the lane's nth attempt. */
static inline party party_at(const search *s, const lane *l, uint32_t n)
{
    party p = {attempt_at(s, &s->attempts, l->attempts.first + n), 1};

    while (n + p.count < l->attempts.count && party_member(s, p, p.count)->first == p.first->first)
        p.count++;
    return p;
}

/* While a lane is thinned, moves a party up to the attempts that are kept so far. */
static inline party party_keep(const search *s, const lane *l, party p, uint32_t *kept)
{
    attempt *to = attempt_at(s, &s->attempts, l->attempts.first + *kept);

    *kept += p.count;
    return (party){memmove(to, p.first, (size_t)p.count * s->attempt_shape.size), p.count};
}

/* The one that began first, where either may be NULL. */
static inline const attempt *attempt_earlier(const attempt *a, const attempt *b)
{
    return !a || (b && b->first < a->first) ? b : a;
}

/* search.c */
/* Offers the wave's rows, emits the matches, and updates each partition's attempts. */
MUST_CHECK bool search_run(search *s, lane *lanes, uint32_t count, weir_error *err);

/* crowd.c */
/* Whether the two must answer all further rows alike. */
bool attempts_share_fate(const search *s, const attempt *a, const attempt *b);
/* Puts aside those of the lane's attempts that need not be offered rows. */
void crowd_thin(const search *s, lane *l);
/* The most preferred attempt with the earliest first row, put aside or not; or NULL. */
const attempt *crowd_front(const search *s, const lane *l);
/* Removes all the attempts with that first row. */
void crowd_pop(const search *s, lane *l);
/* Frees followers whose leaders have failed. */
void crowd_forget(const search *s, const lane *l);

/* sleep.c */
void sleep_init(search *s, state_shape *partition_shape);
/* Puts to sleep those of the lane's attempts that watches can stand in for. */
void sleep_thin(search *s, lane *l);
/* Wakes those that must be offered the lane's next row. */
MUST_CHECK bool sleep_wake(search *s, lane *l, weir_error *err);
/* The earliest sleeper that began at that row or later, or NULL. */
const attempt *sleep_first_from(const search *s, const partition *p, int64_t first);
/* Removes the sleepers with that first row. */
void sleep_drop(const search *s, const lane *l, int64_t first);

/* summaries.c */
/* Gives the aggregate summaries if it needs them, before it gets its accumulator. */
void summaries_init(const search *s, const match_aggregate *given, search_aggregate *aggregate,
                    state_shape *partition_shape);
/* Adds to `out` the result for the lane's rows numbered from `first` up to `end`. */
MUST_CHECK bool summaries_result(const search *s, const search_aggregate *aggregate, const lane *l,
                                 int64_t first, int64_t end, vector *out, weir_error *err);
/* Adds those rows to the accumulator in `entry`. */
MUST_CHECK bool summaries_add(const search *s, const search_aggregate *aggregate, const lane *l,
                              void *entry, int64_t first, int64_t end, weir_error *err);
/* Frees those that no run from the row `needed` on can use. Returns the first row to keep. */
int64_t summaries_forget(const search *s, const lane *l, int64_t needed);

/* terms.c */
/* Sets up all that follows from the terms: aggregates, recalls, the lookback, and the shapes. */
void terms_init(search *s, state_shape *partition_shape);
/* Adds to an entry the lane's rows numbered from `first` up to `end`, or takes them away. */
MUST_CHECK bool terms_weigh_rows(const search *s, const search_aggregate *aggregate, const lane *l,
                                 void *entry, int64_t first, int64_t end, int8_t weight,
                                 weir_error *err);
/* Sets s->verdicts for a new wave. */
void terms_judge_rows(search *s);
/* Gives a column for each of the formula's expressions and a row for each subject. */
MUST_CHECK bool terms_evaluate(search *s, const match_formula *formula, const subject *subjects,
                               uint32_t count, batch *out, weir_error *err);
/* Adds each subject's last row to its running aggregates. */
MUST_CHECK bool terms_accumulate(search *s, const subject *subjects, uint32_t count,
                                 weir_error *err);
