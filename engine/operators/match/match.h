/* MATCH_RECOGNIZE. The output has the partition's keys and then the measures.
 *
 * A pattern is a sequence of distinct variables, and a match has no gaps, so the rows of each
 * variable are one run of the partition's rows. */
#pragma once

#include "engine/aggregates/aggregator.h"
#include "engine/data/pack.h"
#include "engine/runtime/op.h"

/* In place of a variable: all the rows of the match. */
#define MATCH_WHOLE UINT32_MAX
#define MATCH_UNBOUNDED UINT32_MAX

/* A shorter run is read row by row, and so adds its DOUBLEs in Flink's order. */
enum { LONG_RUN = 256 };

/* The row that lies `offset` from one end of a variable's rows, and then `back` rows earlier in the
 * partition. In a condition, the row being tried counts as matched. */
typedef struct match_anchor {
    uint32_t variable, offset, back;
    bool from_first;
} match_anchor;

typedef enum match_term_kind {
    TERM_COLUMN,    /* column `index` of the anchor's row */
    TERM_AGGREGATE, /* aggregate `index`, over the anchor's variable */
    TERM_ROWTIME,   /* when the match became certain, with `index` as its type_id */
} match_term_kind;

typedef struct match_term {
    match_term_kind kind;
    match_anchor anchor;
    uint32_t index;
} match_term;

/* Expressions in which column i is term i. */
typedef struct match_formula {
    expr_list exprs;
    LIST(match_term) terms;
} match_formula;

typedef struct match_aggregate {
    aggregate_call call; /* over the kept row */
    uint32_t variable;
    bool in_condition;
} match_aggregate;

typedef struct match_variable {
    const char *name;
    uint32_t min, max;
    bool greedy; /* a row that meets its condition cannot pass on to the variables after it */
    match_formula condition;
} match_variable;

enum { KEY_BELOW = 1, KEY_EQUAL = 2, KEY_ABOVE = 4 };

/* Picks, among the attempts that have `settled` rows or more in a loop, those for which a row may
 * fail the loop's condition, or meet that of a later variable. See sleep.c. */
typedef struct match_watch {
    uint32_t loop, variable, settled;
    /* The gate is what the condition asks that is the same for them all. With `orders`, a bound
     * that is the same too follows it, and those whose keys stand so to the bound are picked. */
    match_formula test, key;
    uint32_t orders;
    /* Or terms of the loop's condition that hold for them all if they hold for the first and the
     * last to enter the loop. Those that fail them are picked. */
    match_formula ends;
} match_watch;

typedef LIST(match_watch) match_watches;

typedef enum match_skip { SKIP_TO_NEXT, SKIP_PAST_LAST, SKIP_TO_FIRST, SKIP_TO_LAST } match_skip;

typedef struct match_pattern {
    LIST(match_variable) variables;
    int64_t within_ms; /* 0 for no limit */
    match_skip skip;
    uint32_t skip_variable;
    position skip_pos;
} match_pattern;

typedef struct match_config {
    match_pattern pattern;
    match_formula measures;
    LIST(match_aggregate) aggregates;
    match_watches watches;

    slot_list keys, sort_keys, kept;
    const data_type *key_row, *kept_row;
    const sort_order *orders; /* of the sort keys */
    uint32_t time;
    bool by_clock; /* then the time column is not read, nor among the sort keys */
    position pos;
} match_config;

extern const op_class op_match;
