/* Filters and computed columns. A filter and the computing above it become one operator. */
#include "engine/expr/coerce.h"
#include "engine/functions/function.h"
#include "engine/operators/stateless.h"
#include "sql/plan/correlation.h"
#include "sql/plan/meaning.h"
#include "sql/plan/nodes.h"

typedef struct plan_filter {
    plan base;
    expr_list conditions;
} plan_filter;

/* Its expressions use only its input's columns. */
typedef struct plan_map {
    plan base;
    column_list columns;
    expr_list exprs;
    column_list offered;
} plan_map;

static const plan_class filter_class, map_class;

/* One that reads the clock or chance stays put, since it must run once for each row that it was
 * written over. */
static plan *filter_push(planner *p, plan *node, expr_list from_above)
{
    expr_list own = ((plan_filter *)node)->conditions, moving = {0}, staying = {0};

    for (uint32_t i = 0; i < own.count + from_above.count; i++) {
        const expr *condition = i < own.count ? own.items[i] : from_above.items[i - own.count];
        plan_add_conjuncts(p, condition->is_volatile ? &staying : &moving, condition);
    }
    return plan_filter_new(p, plan_push_filters(p, plan_input(node, 0), moving), staying);
}

static bool map_derive(planner *p, plan *node, weir_error *err)
{
    const plan_map *map = (plan_map *)node;

    for (uint32_t i = 0; i < map->exprs.count; i++) {
        if (expr_is_call(map->exprs.items[i], "PROCTIME"))
            node->traits.proctimes =
                columns_with(p->arena, node->traits.proctimes, map->columns.items[i]);
    }
    return true;
}

/* Serves both classes. */
static bool calc_build(planner *p, plan *node, column_set needed, stream *out, weir_error *err)
{
    const plan_map *map = node->class == &map_class ? (plan_map *)node : NULL;
    plan *input = map ? plan_input(node, 0) : node;
    column_list columns = columns_listed(p->arena, needed);
    calc_config *config = ARENA_NEW(p->arena, calc_config);
    step *s = step_new(p, node, &op_calc);
    expr_list outputs = {0};
    const expr *condition = NULL;
    bool computes = false;

    if (input->class == &filter_class) {
        condition = expr_and(&p->env, ((plan_filter *)input)->conditions, input->pos);
        input = plan_input(input, 0);
        step_text(s, "where ");
        step_expr(s, condition);
    }
    for (uint32_t i = 0; i < columns.count; i++) {
        int32_t at = map ? column_list_find(map->columns, columns.items[i]) : -1;

        LIST_PUSH(p->arena, outputs,
                  at < 0 ? column_expr(p, columns.items[i], node->pos) : map->exprs.items[at]);
        if (at < 0)
            continue;
        step_text(s, "%s", computes ? ", " : condition ? "; " : "");
        step_column(s, columns.items[i]);
        step_text(s, " = ");
        step_expr(s, outputs.items[i]);
        computes = true;
    }
    if (!computes && !condition)
        return plan_build(p, input, needed, out, err);

    column_set used = columns_using(p->arena, (column_set){0}, outputs.items, outputs.count);
    stream in;
    if (!plan_build(p, input, columns_using(p->arena, used, &condition, condition != NULL), &in,
                    err))
        return false;
    config->condition = condition ? expr_over(p, in.columns, condition) : NULL;
    for (uint32_t i = 0; i < outputs.count; i++)
        LIST_PUSH(p->arena, config->outputs, expr_over(p, in.columns, outputs.items[i]));
    step_input(s, in, ROUTE_FORWARD, (column_list){0});
    s->passes_rows = true;
    s->filter_meaning = condition ? meaning_of_expr(s, condition) : 0;
    for (uint32_t i = 0; i < outputs.count; i++)
        LIST_PUSH(p->arena, s->column_meanings, meaning_of_expr(s, outputs.items[i]));
    *out = step_finish(s, config, columns);
    return true;
}

static column_set calc_reads(planner *p, const plan *node)
{
    expr_list exprs = node->class == &map_class ? ((const plan_map *)node)->exprs
                                                : ((const plan_filter *)node)->conditions;
    return columns_using(p->arena, (column_set){0}, exprs.items, exprs.count);
}

static bool filter_decorrelate(correlation *c, plan **node, expr_list *links, weir_error *err)
{
    expr_list conditions = ((plan_filter *)*node)->conditions;
    plan *input = plan_input(*node, 0);

    if (!plan_decorrelate(c, &input, links, err))
        return false;
    if (links->count || correlation_used(c, conditions).count)
        *node = plan_filter_new(c->planner, input, correlation_lift(c, conditions, links));
    return true;
}

static bool map_decorrelate(correlation *c, plan **node, expr_list *links, weir_error *err)
{
    plan_map *map = (plan_map *)*node;
    plan **input = &map->base.inputs.items[0];
    column_set used = correlation_used(c, map->exprs);
    domain d = {0};

    if (!plan_decorrelate(c, input, links, err) ||
        (used.count && !correlation_join_domain(c, JOIN_INNER, input, links, used, &d, err)))
        return false;
    if (links->count) {
        map->exprs = plan_rename_all(c->planner, map->exprs, d.outer, d.own);
        plan_offer_inputs(c->planner, *node);
    }
    return true;
}

static const plan_class filter_class = {filter_push,
                                        NULL,
                                        calc_build,
                                        plan_is_input_key,
                                        calc_reads,
                                        .drops_rows = true,
                                        .decorrelate = filter_decorrelate};
static const plan_class map_class = {plan_push_to_input, map_derive,
                                     calc_build,         plan_is_input_key,
                                     calc_reads,         .decorrelate = map_decorrelate};

plan *plan_filter_new(planner *p, plan *input, expr_list conditions)
{
    if (conditions.count == 0)
        return input;
    plan_filter *filter =
        plan_new(p, &filter_class, sizeof *filter, &input, 1, conditions.items[0]->pos);
    filter->conditions = conditions;
    return &filter->base;
}

static bool has_room_for(const planner *p, const plan *node, const expr *e)
{
    return node->class == &map_class && plan_covers(p, plan_input(node, 0), e);
}

column_id plan_compute(planner *p, plan **node, const expr *e, const char *name)
{
    if (e->kind == EXPR_COLUMN && plan_offers(p, *node, e->index))
        return e->index;
    if (!e->is_volatile && has_room_for(p, *node, e)) {
        const plan_map *map = (plan_map *)*node;
        int32_t known = expr_list_find(map->exprs, e);

        if (known >= 0)
            return map->columns.items[known];
    }
    return plan_compute_anew(p, node, e, name);
}

column_id plan_compute_anew(planner *p, plan **node, const expr *e, const char *name)
{
    if (!has_room_for(p, *node, e))
        *node = plan_new(p, &map_class, sizeof(plan_map), node, 1, e->pos);

    plan_map *map = (plan_map *)*node;
    column_id id =
        column_new(p, name ? name : arena_printf(p->arena, "$%u", p->columns.count), e->type);
    column_inherit_from(p, id, e);
    LIST_PUSH(p->arena, map->columns, id);
    LIST_PUSH(p->arena, map->exprs, e);

    /* A new id is the highest so far, so a set of the map's own stays sorted as it grows. */
    if (map->offered.count != map->base.offered.count)
        map->offered = columns_listed(p->arena, map->base.offered);
    LIST_PUSH(p->arena, map->offered, id);
    map->base.offered = (column_set){map->offered.items, map->offered.count};
    return id;
}

plan *plan_uncompute(planner *p, plan *node, const expr **e)
{
    if (node->class != &map_class)
        return node;
    if (e)
        *e = plan_inline(p, *e, ((plan_map *)node)->columns, ((plan_map *)node)->exprs);
    return plan_input(node, 0);
}

column_set plan_with_widened(planner *p, const plan *node, column_set columns)
{
    const plan_map *map = (const plan_map *)node;

    for (uint32_t i = 0; node->class == &map_class && i < map->columns.count; i++) {
        const expr *narrow = expr_unwiden(map->exprs.items[i]);

        if (narrow->kind == EXPR_COLUMN && columns_have(columns, map->columns.items[i]))
            columns = columns_with(p->arena, columns, narrow->index);
    }
    return columns;
}

expr_list plan_lift_filters(planner *p, plan **node, expr_list after)
{
    if ((*node)->class == &map_class)
        return plan_lift_filters(p, &(*node)->inputs.items[0], after);
    if ((*node)->class != &filter_class)
        return after;
    expr_list own = ((plan_filter *)*node)->conditions;
    expr_list all = expr_list_of(p->arena, own.items, own.count);

    for (uint32_t i = 0; i < after.count; i++)
        LIST_PUSH(p->arena, all, after.items[i]);
    *node = plan_input(*node, 0);
    return plan_lift_filters(p, node, all);
}
