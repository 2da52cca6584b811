/* The joins that time bounds. None takes back what it has emitted, unless its left side does. */
#pragma once

#include "engine/connector.h"
#include "engine/operators/join/pairs.h"
#include "engine/operators/window/spec.h"

typedef struct interval_join_config {
    join_config join;
    uint32_t times[2];
    bool by_clock; /* a row's time is that of its arrival, and `times` are not used */
    /* How far a partner's time may lie after that of a row of each side; it may be negative. */
    int64_t reach_ms[2];
} interval_join_config;

/* Emits a pair as soon as both rows have come, and a padded row once no partner can. */
extern const op_class op_interval_join;

typedef struct window_join_config {
    join_config join;
    window_spec spec;
    uint32_t ends[2];              /* each side's window_end */
    bool existence, shows_matched; /* as in a regular join */
} window_join_config;

/* Joins the rows of each window as it closes. */
extern const op_class op_window_join;

typedef struct temporal_join_config {
    join_config join;
    uint32_t times[2];
} temporal_join_config;

/* Each right row is a version of its key's row. A left row waits for the watermark, and is then
 * paired with the version that held at its time. As in Flink, NULL is a key like any other. */
extern const op_class op_temporal_join;

typedef struct lookup_join_config {
    join_side left;
    const lookup_class *class;
    const source_plan *table;
    /* These are over the rows that the connector finds. Each key is just a column. */
    expr_list keys, kept;
    const expr *filter; /* or NULL */
    /* Over the left side's kept columns and then the table's, which is also what is emitted. */
    const expr *condition; /* or NULL */
} lookup_join_config;

/* Has one input, and asks a connector for each row's partners. Rows keep their order. */
extern const op_class op_lookup_join;
