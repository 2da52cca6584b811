/* How the binder makes the kinds of plan node that have no header of their own. */
#pragma once

#include "sql/plan/plan.h"

/* With no conditions it is the input itself. */
plan *plan_filter_new(planner *p, plan *input, expr_list conditions);

/* A column that holds the expression's value. Unless it is one already, *node gains it. */
column_id plan_compute(planner *p, plan **node, const expr *e, const char *name);
/* The same, but always a new column. */
column_id plan_compute_anew(planner *p, plan **node, const expr *e, const char *name);

/* If the node only computes columns, returns its input, and writes them out in *e unless that is
 * NULL. Otherwise returns the node. */
plan *plan_uncompute(planner *p, plan *node, const expr **e);

/* The columns, and each that the node merely widens into one of them. */
column_set plan_with_widened(planner *p, const plan *node, column_set columns);

/* Takes out the filters at the top of a plan, among its computed columns. Returns their conditions,
 * the lowest first, and then those `after`. */
expr_list plan_lift_filters(planner *p, plan **node, expr_list after);

/* `cells` lists the rows one after another. */
plan *plan_values_new(planner *p, column_list columns, uint32_t rows, expr_list cells,
                      position pos);

/* UNION ALL: `columns` come from input i's sources[i], which have the same layouts. */
plan *plan_union_new(planner *p, plan *const *inputs, const column_list *sources,
                     uint32_t input_count, column_list columns, position pos);

/* INTERSECT or EXCEPT, over a union of the sides in which `side` numbers them from 0. */
plan *plan_set_operation_new(planner *p, plan *input, column_list columns, column_id side,
                             bool intersects, bool all);

/* `columns` gets the parts of an element (engine/operators/unnest.h), and then its place. */
plan *plan_unnest_new(planner *p, plan *input, const expr *collection, bool outer,
                      column_list *columns);
/* For an outer one: the elements that count. */
void plan_unnest_set_condition(plan *node, const expr *condition);

/* Repeats each row `count` times, with the new `columns` set to each of the variants in turn. */
plan *plan_expand_new(planner *p, plan *input, column_list columns, const expr_list *variants,
                      uint32_t count, position pos);

/* Groups by `keys`, which come out as `key_columns`; call i comes out as results[i]. */
plan *plan_aggregate_new(planner *p, plan *input, column_list keys, column_list key_columns,
                         aggregate_calls calls, column_list results, position pos);
/* The hints of its SELECT, and what they call its input. */
void plan_aggregate_hint(plan *node, ast_hints hints, const char *input_name);

/* If the node is an aggregate without keys whose results over no rows are all 0 or NULL, rewrites
 * *e to read results that are missing as those, and returns true. */
bool plan_aggregate_defaults(planner *p, const plan *node, const expr **e);

/* The final rows of an input whose traits have been derived. */
plan *plan_settle_new(planner *p, plan *input);

/* Writes `columns`, laid out as the sink's plan says. */
plan *plan_sink_new(planner *p, plan *input, const sink_class *class, const sink_plan *sink,
                    const data_type *row, column_list columns);
