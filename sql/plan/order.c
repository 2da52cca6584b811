/* What the nodes with an order share, and the plain sort. */
#include "sql/plan/order.h"

#include "sql/plan/aside.h"
#include "sql/plan/correlation.h"
#include "sql/plan/nodes.h"
#include "sql/plan/scan.h"

static const char *const timing_notes[] = {
    [ORDER_NEVER] = "",
    [ORDER_ON_ARRIVAL] = ", on arrival",
    [ORDER_BY_ROWTIME] = ", at the watermark",
    [ORDER_BY_WINDOW] = ", as each window closes",
    [ORDER_AT_END] = ", at the end",
};

void step_ordering(step *s, ordering by)
{
    step_text(s, "%s", by.partition.count ? "for each " : "all rows");
    step_columns(s, by.partition);
    for (uint32_t i = 0; i < by.keys.count; i++) {
        sort_order order = by.orders[i];

        step_text(s, "%s", i ? ", " : " by ");
        step_column(s, by.keys.items[i]);
        step_text(s, "%s%s", order.descending ? " DESC" : "",
                  order.descending == order.nulls_last ? ""
                  : order.nulls_last                   ? " NULLS LAST"
                                                       : " NULLS FIRST");
    }
}

/* A retraction reads the clock anew, and would not find its row. */
static bool check_retractable(const planner *p, const plan *node, column_set used, weir_error *err)
{
    const plan_traits *input = &plan_input(node, 0)->traits;

    for (uint32_t i = 0; input->updates && i < used.count; i++) {
        if (!columns_have(input->proctimes, used.ids[i]))
            continue;
        error_set(err, WEIR_E_QUERY, node->pos,
                  "rows that update cannot be kept in order with the processing time \"%s\"",
                  column_at(p, used.ids[i])->name);
        error_hint(err,
                   "select it afterwards; it may be the one sort key of ROW_NUMBER, LAG or ROWS");
        return false;
    }
    return true;
}

static bool sort_derive(planner *p, plan *node, weir_error *err)
{
    plan_ordered *sort = (plan_ordered *)node;
    order_timing timing = plan_ordered_timing(p, sort);

    plan_ordered_settle(p, sort, timing);
    if (timing != ORDER_NEVER)
        return true;
    error_set(err, WEIR_E_QUERY, node->pos,
              "a stream can be sorted only by an ascending time attribute of rows that never "
              "change, not by \"%s\"%s",
              column_at(p, sort->by.keys.items[0])->name,
              sort->by.orders[0].descending ? " DESC" : "");
    error_hint(err, "add a LIMIT, or SET 'execution.runtime-mode' = 'batch'");
    return false;
}

static bool sort_build(planner *p, plan *node, column_set needed, stream *out, weir_error *err)
{
    const plan_ordered *sort = (plan_ordered *)node;
    over_config *config = ARENA_NEW(p->arena, over_config);
    column_list kept = columns_listed(p->arena, needed);
    bool at_end = sort->timing == ORDER_AT_END;
    step *s;

    if (sort->timing == ORDER_ON_ARRIVAL)
        return plan_build(p, plan_input(node, 0), needed, out, err);
    if (!plan_ordered_step(p, sort, at_end ? &op_sort : &op_over_running, kept, &config->order, &s,
                           err))
        return false;
    config->frame.start.unbounded = config->admits_stragglers = true;
    config->out_row = config->order.kept_row;
    s->label = op_sort.name;
    s->state = at_end ? "all rows" : "the rows ahead of the watermark";
    *out = step_finish(s, config, kept);
    return true;
}

static const plan_class sort_class = {plan_ordered_push, sort_derive, sort_build,
                                      plan_is_input_key};

plan *plan_sort_new(planner *p, plan *input, ordering by, position pos)
{
    plan_ordered *sort = plan_new(p, &sort_class, sizeof *sort, &input, 1, pos);

    sort->by = by;
    return &sort->base;
}

plan *plan_ordered_push(planner *p, plan *node, expr_list conditions)
{
    return plan_push_by_partition(p, node, ((plan_ordered *)node)->by.partition, conditions);
}

bool plan_ordered_decorrelate(correlation *c, plan **node, expr_list *links, weir_error *err)
{
    return plan_decorrelate_by_key(c, *node, &((plan_ordered *)*node)->by.partition, links, err);
}

order_timing plan_ordered_timing(const planner *p, const plan_ordered *node)
{
    const plan_traits *input = &plan_input(&node->base, 0)->traits;
    ordering by = node->by;

    if (p->env.batch_mode)
        return ORDER_AT_END;
    plan_choose_window(plan_input(&node->base, 0), by.partition);
    if (input->window.start && column_list_find(by.partition, input->window.start) >= 0 &&
        column_list_find(by.partition, input->window.end) >= 0)
        return ORDER_BY_WINDOW;
    if (input->updates || by.keys.count == 0 || by.orders[0].descending)
        return ORDER_NEVER;
    if (columns_have(input->proctimes, by.keys.items[0]))
        return ORDER_ON_ARRIVAL;
    return columns_have(input->rowtimes, by.keys.items[0]) ? ORDER_BY_ROWTIME : ORDER_NEVER;
}

void plan_ordered_settle(planner *p, plan_ordered *node, order_timing timing)
{
    plan_traits *traits = &node->base.traits;

    node->timing = timing;
    traits->updates = timing == ORDER_NEVER;
    traits->window = plan_input(&node->base, 0)->traits.window;
    if (timing == ORDER_BY_ROWTIME || timing == ORDER_BY_WINDOW)
        plan_use_watermarks(p, &node->base, false);
    if (timing == ORDER_BY_WINDOW)
        traits->rowtimes = columns_of(p->arena, &traits->window.time, traits->window.time != 0);
    if (timing == ORDER_NEVER) {
        traits->window = (plan_window){0};
        traits->other_windows.count = 0;
        traits->proctimes = (column_set){0};
    }
}

bool plan_ordered_step(planner *p, const plan_ordered *node, const op_class *class,
                       column_list kept, order_config *config, step **out, weir_error *err)
{
    plan *input = plan_input(&node->base, 0);
    ordering by = node->by;
    column_id time = node->timing == ORDER_BY_WINDOW    ? input->traits.window.end
                     : node->timing == ORDER_BY_ROWTIME ? by.keys.items[0]
                                                        : 0;
    bool by_arrival = node->timing == ORDER_ON_ARRIVAL ||
                      (by.keys.count == 1 && !node->compares_keys &&
                       columns_have(input->traits.proctimes, by.keys.items[0]));
    uint32_t implied = by_arrival ? by.keys.count : node->timing == ORDER_BY_ROWTIME;
    column_list keys = {0};
    stream in;

    for (uint32_t i = implied; i < by.keys.count; i++)
        LIST_PUSH(p->arena, keys, by.keys.items[i]);
    column_set used = columns_of(p->arena, &time, time != 0);
    const column_list parts[] = {kept, by.partition, keys};
    for (uint32_t i = 0; i < COUNT_OF(parts); i++)
        used = columns_union(p->arena, used, columns_in_list(p->arena, parts[i]));
    if (!check_retractable(p, &node->base, used, err) ||
        !plan_build(p, input, time ? plan_widen_for_late_rows(p, input, used) : used, &in, err))
        return false;

    *config = (order_config){slots_of(p, in.columns, by.partition),
                             slots_of(p, in.columns, keys),
                             keys.count ? by.orders + implied : NULL,
                             .newest_first = by_arrival && by.orders[0].descending,
                             .retracts = input->traits.updates,
                             .timing = node->timing,
                             .time = time ? slot_of(in.columns, time) : 0,
                             .window = input->traits.window.spec,
                             .kept = slots_of(p, in.columns, kept),
                             .kept_row = row_of(p, kept),
                             .key_row = row_of(p, keys)};
    *out = step_new(p, &node->base, class);
    step_input(*out, in, by.partition.count ? ROUTE_HASH : ROUTE_SINGLE, by.partition);
    step_ordering(*out, node->by);
    step_text(*out, "%s", timing_notes[node->timing]);
    for (uint32_t i = 0; i < kept.count; i++) /* saved rows are of no use with other columns */
        buffer_printf(&(*out)->fine_print, " %u", config->kept.items[i]);
    return true;
}

bool orderings_equal(ordering a, ordering b)
{
    return column_lists_equal(a.partition, b.partition) && column_lists_equal(a.keys, b.keys) &&
           (a.keys.count == 0 || memcmp(a.orders, b.orders, a.keys.count * sizeof *a.orders) == 0);
}
