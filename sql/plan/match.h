/* MATCH_RECOGNIZE, as the binder describes it. */
#pragma once

#include "engine/operators/match/match.h"
#include "sql/plan/order.h"

/* A column that stands for a term in conditions and measures. */
typedef struct plan_term {
    column_id id;
    match_term term;     /* its `index` is set only for TERM_ROWTIME */
    column_id source;    /* for TERM_COLUMN */
    aggregate_call call; /* for TERM_AGGREGATE, over the input's columns */
} plan_term;

typedef struct match_clause {
    match_pattern pattern; /* a condition has its expression, and no terms yet */
    LIST(plan_term) terms;
    ordering by;
    column_id time; /* the first sort key, in milliseconds */
    position time_pos;
    expr_list measures;
    column_list results;
} match_clause;

const plan_term *match_term_of(const match_clause *clause, column_id id);
/* Their formulas have their expressions, and no terms yet. */
match_watches match_find_watches(planner *p, const match_clause *clause);

plan *plan_match_new(planner *p, plan *input, const match_clause *clause, position pos);
