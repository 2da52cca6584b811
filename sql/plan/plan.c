#include "sql/plan/plan.h"

#include "sql/plan/nodes.h"

typedef struct renaming {
    planner *planner;
    column_list from, to;
} renaming;

typedef struct inlining {
    column_list columns;
    expr_list values;
} inlining;

static const expr *inline_column(const expr *e, void *context)
{
    const inlining *in = context;
    int32_t at = e->kind == EXPR_COLUMN ? column_list_find(in->columns, e->index) : -1;

    return at < 0 ? NULL : in->values.items[at];
}

static const expr *rename_column(const expr *e, void *context)
{
    const renaming *r = context;
    int32_t at = e->kind == EXPR_COLUMN ? column_list_find(r->from, e->index) : -1;

    return at < 0 ? NULL : expr_column(&r->planner->env, r->to.items[at], e->type, e->pos);
}

void *plan_new(planner *p, const plan_class *class, size_t size, plan *const *inputs,
               uint32_t input_count, position pos)
{
    plan *node = arena_zalloc(p->arena, size);
    column_list offered = {0};

    *node = (plan){class, pos};
    for (uint32_t i = 0; i < input_count; i++) {
        LIST_PUSH(p->arena, node->inputs, inputs[i]);
        node->height = MAX(node->height, inputs[i]->height + 1);
        for (uint32_t k = 0; input_count > 1 && k < inputs[i]->offered.count; k++)
            LIST_PUSH(p->arena, offered, inputs[i]->offered.ids[k]);
    }
    node->offered = input_count == 1 ? inputs[0]->offered : columns_in_list(p->arena, offered);
    p->node_count++;
    return node;
}

void plan_offer_inputs(planner *p, plan *node)
{
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        node->offered = columns_union(p->arena, node->offered, plan_input(node, i)->offered);
        node->height = MAX(node->height, plan_input(node, i)->height + 1);
    }
}

column_id column_new(planner *p, const char *name, const data_type *type)
{
    column_id id = p->columns.count;

    LIST_PUSH(p->arena, p->columns, (plan_column){name, type, .parent = id});
    return id;
}

column_id column_like(planner *p, column_id id)
{
    return column_new(p, column_at(p, id)->name, column_at(p, id)->type);
}

void column_inherit(planner *p, column_id id, column_id other)
{
    p->columns.items[id].from_rowtime |= column_at(p, other)->from_rowtime;
    p->columns.items[id].from_proctime |= column_at(p, other)->from_proctime;
}

static bool is_in_millis(const data_type *type)
{
    return type_is_timestamp(type) && type->layout == LAYOUT_INT;
}

/* A cast that changes nothing is bound as a COALESCE of one value. */
static bool is_cast(const expr *e)
{
    return expr_is_call(e, "CAST") || (e->kind == EXPR_COALESCE && e->args.count == 1);
}

void column_inherit_from(planner *p, column_id id, const expr *value)
{
    if (!is_in_millis(column_at(p, id)->type) || !is_in_millis(value->type) || is_cast(value))
        return;
    if (value->kind == EXPR_COLUMN)
        column_inherit(p, id, value->index);
    p->columns.items[id].from_proctime |= expr_is_call(value, "PROCTIME");
    for (uint32_t i = 0; i < value->args.count; i++)
        column_inherit_from(p, id, expr_arg(value, i));
}

const expr *column_expr(planner *p, column_id id, position pos)
{
    return expr_column(&p->env, id, column_at(p, id)->type, pos);
}

bool plan_offers(const planner *p, const plan *node, column_id id)
{
    while (column_at(p, id)->parent != id)
        id = column_at(p, id)->parent;
    return columns_have(node->offered, id);
}

bool plan_covers(const planner *p, const plan *node, const expr *e)
{
    for (uint32_t i = 0; i < e->args.count; i++) {
        if (!plan_covers(p, node, expr_arg(e, i)))
            return false;
    }
    return e->kind != EXPR_COLUMN || plan_offers(p, node, e->index);
}

column_set plan_offered_among(const planner *p, const plan *node, column_set set)
{
    column_list found = {0};

    for (uint32_t i = 0; i < set.count; i++) {
        if (plan_offers(p, node, set.ids[i]))
            LIST_PUSH(p->arena, found, set.ids[i]);
    }
    return (column_set){found.items, found.count};
}

const expr *plan_rename(planner *p, const expr *e, column_list from, column_list to)
{
    return expr_rewrite(&p->env, e, rename_column, &(renaming){p, from, to});
}

expr_list plan_rename_all(planner *p, expr_list exprs, column_list from, column_list to)
{
    expr_list renamed = {0};

    for (uint32_t i = 0; i < exprs.count; i++)
        LIST_PUSH(p->arena, renamed, plan_rename(p, exprs.items[i], from, to));
    return renamed;
}

const expr *plan_inline(planner *p, const expr *e, column_list columns, expr_list values)
{
    return expr_rewrite(&p->env, e, inline_column, &(inlining){columns, values});
}

void plan_add_conjuncts(planner *p, expr_list *list, const expr *condition)
{
    for (uint32_t i = 0; condition->kind == EXPR_AND && i < condition->args.count; i++)
        plan_add_conjuncts(p, list, expr_arg(condition, i));
    if (condition->kind != EXPR_AND && !expr_is_true(condition))
        LIST_PUSH(p->arena, *list, condition);
}

plan *plan_push_filters(planner *p, plan *node, expr_list conditions)
{
    if (node->class->push_filters)
        return node->class->push_filters(p, node, conditions);
    for (uint32_t i = 0; i < node->inputs.count; i++)
        node->inputs.items[i] = plan_push_filters(p, plan_input(node, i), (expr_list){0});
    return plan_filter_new(p, node, conditions);
}

plan *plan_push_to_input(planner *p, plan *node, expr_list conditions)
{
    expr_list below = {0}, above = {0};

    for (uint32_t i = 0; i < conditions.count; i++) {
        expr_list *side =
            plan_covers(p, plan_input(node, 0), conditions.items[i]) ? &below : &above;
        LIST_PUSH(p->arena, *side, conditions.items[i]);
    }
    node->inputs.items[0] = plan_push_filters(p, plan_input(node, 0), below);
    return plan_filter_new(p, node, above);
}

plan *plan_push_by_partition(planner *p, plan *node, column_list partition, expr_list conditions)
{
    column_set keys = columns_in_list(p->arena, partition);
    expr_list below = {0}, above = {0};

    for (uint32_t i = 0; i < conditions.count; i++) {
        column_set used = columns_using(p->arena, (column_set){0}, &conditions.items[i], 1);
        expr_list *side = columns_include(keys, used) ? &below : &above;
        LIST_PUSH(p->arena, *side, conditions.items[i]);
    }
    node->inputs.items[0] = plan_push_filters(p, plan_input(node, 0), below);
    return plan_filter_new(p, node, above);
}

bool plan_derive(planner *p, plan **place, weir_error *err)
{
    plan *node = *place;

    node->traits = (plan_traits){.bounded = true};
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        if (!plan_derive(p, &node->inputs.items[i], err))
            return false;
        const plan_traits *input = &plan_input(node, i)->traits;
        if (i == 0)
            node->traits = *input;
        node->traits.updates |= input->updates;
        node->traits.bounded &= input->bounded;
    }
    if (node->class->derive && !node->class->derive(p, node, err))
        return false;
    if (p->env.batch_mode && node->traits.updates)
        *place = plan_settle_new(p, node);
    return true;
}

void plan_choose_window(plan *node, column_list columns)
{
    plan_traits *traits = &node->traits;

    for (uint32_t i = 0; i < traits->other_windows.count; i++) {
        plan_window other = traits->other_windows.items[i];

        if (column_list_find(columns, other.start) >= 0 &&
            column_list_find(columns, other.end) >= 0) {
            traits->other_windows.items[i] = traits->window;
            traits->window = other;
            return;
        }
    }
}

bool plan_is_key(planner *p, const plan *node, column_set columns)
{
    return node->class->is_key && node->class->is_key(p, node, columns);
}

bool plan_is_upsert_key(planner *p, const plan *node, column_set columns)
{
    const plan_class *class = node->class;

    if (!plan_is_key(p, node, columns))
        return false;
    if (!node->traits.updates || (!class->routes_by && class->is_key != plan_is_input_key))
        return true;
    columns = plan_with_widened(p, node, columns);
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        const plan *input = plan_input(node, i);
        bool stays = !class->routes_by || !input->traits.updates ||
                     columns_include(columns, columns_in_list(p->arena, class->routes_by(node, i)));

        if (stays && plan_is_upsert_key(p, input, plan_offered_among(p, input, columns)))
            return true;
    }
    return false;
}

bool plan_is_input_key(planner *p, const plan *node, column_set columns)
{
    return plan_is_key(p, plan_input(node, 0), plan_with_widened(p, node, columns));
}
