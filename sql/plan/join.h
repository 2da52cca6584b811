/* Joins. Equalities between the two sides become the key, and the other conditions are tested on
 * each pair. A padded side's columns keep their ids. */
#pragma once

#include "engine/operators/join/pairs.h"
#include "engine/operators/join/regular.h"
#include "sql/plan/build.h"

typedef enum join_kind {
    JOIN_INNER,
    JOIN_LEFT,
    JOIN_RIGHT,
    JOIN_FULL,
    /* The rest offer none of the right side's columns. */
    JOIN_SEMI, /* the left rows that have a partner */
    JOIN_ANTI, /* those that have none */
    JOIN_MARK, /* all, with `mark` saying which */
} join_kind;

/* The left side's rows, where the right side reads them too (correlation.h). */
typedef struct join_loan {
    column_set columns;
    stream rows; /* once they have been built */
} join_loan;

typedef struct plan_join {
    plan base;
    join_kind kind;
    /* Pushing filters moves what it can of these below the join, or into the keys. */
    expr_list conditions;
    column_list keys[2];
    LIST(bool) null_matches; /* for each key: it came from IS NOT DISTINCT FROM */

    column_id mark;
    bool single;     /* a left join in which a second partner is an error */
    join_loan *loan; /* or NULL */

    ast_hints hints;      /* of its SELECT */
    const char *names[2]; /* what hints call each side; NULL for a side that has no name */
} plan_join;

extern const plan_class plan_join_class;

/* Makes the columns of a padded side nullable. */
plan_join *plan_join_new(planner *p, join_kind kind, plan *left, plan *right, expr_list conditions,
                         position pos);

/* Gives a JOIN_MARK its column. */
void plan_join_mark(planner *p, plan_join *join, column_id mark);

static inline bool join_tests_existence(join_kind kind)
{
    return kind >= JOIN_SEMI;
}

/* Whether that side's rows come out even without a partner. */
static inline bool join_is_outer(join_kind kind, uint32_t side)
{
    if (kind == JOIN_FULL)
        return true;
    return side ? kind == JOIN_RIGHT : kind == JOIN_LEFT || kind == JOIN_ANTI || kind == JOIN_MARK;
}

/* "inner", "left", ... */
const char *join_kind_name(join_kind kind);

/* If the condition says that two values are equal, in a way that a key can stand for, gives the
 * call that has them as its arguments; else NULL. */
const expr *join_equality(const expr *condition, bool *null_matches);
/* Adds each term on both sides that all branches of an OR among the conditions have, so that it can
 * serve as a key or a bound. */
void join_add_common_terms(planner *p, const plan *node, expr_list *conditions);

/* Ranges outside which the conditions cannot hold, or none. Only an OR gives several. */
join_ranges join_find_ranges(planner *p, const plan_join *join, expr_list conditions,
                             const column_list kept[2]);

/* Completes the config, if its right side's extremes can decide it. */
void join_find_extremes(planner *p, const plan_join *join, expr_list conditions,
                        const column_list kept[2], regular_join_config *config);

/* The class's `is_key` and `push_filters`. */
bool join_is_key(planner *p, const plan *node, column_set columns);
plan *join_push_filters(planner *p, plan *node, expr_list conditions);
/* And its `decorrelate`. */
MUST_CHECK bool join_decorrelate(correlation *c, plan **node, expr_list *links, weir_error *err);

/* What building any kind of join takes. */
typedef struct join_parts {
    stream inputs[2];
    column_list kept[2];
    column_list columns; /* of the output */
    join_config config;
} join_parts;

/* Builds both inputs and fills the config, for pairs that are tested by `conditions`. The inputs
 * also carry the `extra` columns, such as their times, which are not kept. */
MUST_CHECK bool join_build_parts(planner *p, const plan_join *join, expr_list conditions,
                                 column_set needed, column_set extra, join_parts *out,
                                 weir_error *err);
/* Writes the kind, the keys and the conditions. */
void join_describe(step *s, const plan_join *join, expr_list conditions);
