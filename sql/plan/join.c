#include "sql/plan/join.h"

#include "engine/base/extension.h"
#include "engine/operators/join/regular.h"
#include "engine/settings.h"
#include "sql/plan/aside.h"
#include "sql/plan/timed/timed.h"

/* A row may wait for its partner for any time, so no watermark speaks of the result. */
static bool join_derive(planner *p, plan *node, weir_error *err)
{
    plan_join *join = (plan_join *)node;
    bool pads = join_is_outer(join->kind, 0) || join_is_outer(join->kind, 1);

    /* Flink makes a timed join of updating rows too, and then refuses it. */
    if (!p->env.batch_mode && (!node->traits.updates || is_for_flink(node->pos)) && !join->single &&
        (join_become_windowed(p, join) || join_become_interval(p, join)))
        return true;
    node->traits = (plan_traits){node->traits.updates || pads, node->traits.bounded};
    return true;
}

static column_list concatenated(planner *p, column_list first, column_list second)
{
    column_list both = columns_listed(p->arena, (column_set){first.items, first.count});

    for (uint32_t i = 0; i < second.count; i++)
        LIST_PUSH(p->arena, both, second.items[i]);
    return both;
}

static bool build_side(planner *p, const plan_join *join, uint32_t side, column_set kept,
                       column_set extra, join_parts *out, weir_error *err)
{
    plan *input = plan_input(&join->base, side);
    column_set own = plan_offered_among(p, input, kept);
    column_set carried = columns_union(p->arena, plan_offered_among(p, input, extra),
                                       columns_in_list(p->arena, join->keys[side]));
    join_side *config = &out->config.sides[side];
    join_loan *loan = side == 0 ? join->loan : NULL;

    if (extra.count)
        carried = plan_widen_for_late_rows(p, input, carried);
    if (loan)
        carried = columns_union(p->arena, carried, loan->columns);
    if (!plan_build(p, input, columns_union(p->arena, own, carried), &out->inputs[side], err))
        return false;
    if (loan)
        loan->rows = out->inputs[side];
    out->kept[side] = columns_listed(p->arena, own);
    *config = (join_side){.keys = slots_of(p, out->inputs[side].columns, join->keys[side]),
                          .kept = slots_of(p, out->inputs[side].columns, out->kept[side]),
                          .row = row_of(p, out->kept[side]),
                          .retracts = input->traits.updates,
                          .outer = join_is_outer(join->kind, side)};
    for (uint32_t k = 0; k < config->keys.count; k++) {
        if (!join->null_matches.items[k])
            LIST_PUSH(p->arena, config->strict, config->keys.items[k]);
    }
    return true;
}

/* A row that lacks a partner only by its own side's conditions need be neither tried nor kept. */
static expr_list take_guards(planner *p, const plan_join *join, const expr *guards[2])
{
    expr_list own[2] = {0}, rest = {0};

    for (uint32_t i = 0; i < join->conditions.count; i++) {
        const expr *condition = join->conditions.items[i];
        expr_list *place = condition->is_volatile                                  ? &rest
                           : plan_covers(p, plan_input(&join->base, 0), condition) ? &own[0]
                           : plan_covers(p, plan_input(&join->base, 1), condition) ? &own[1]
                                                                                   : &rest;
        LIST_PUSH(p->arena, *place, condition);
    }
    for (uint32_t i = 0; i < 2; i++)
        guards[i] = own[i].count ? expr_and(&p->env, own[i], join->base.pos) : NULL;
    return rest;
}

/* Each copy sees only part of the other side. So it cannot tell that a broadcast row has no
 * partner at all, nor be sure to get the retraction of a row that it was given. */
static bool is_broadcast(const plan_join *join, uint32_t side)
{
    if (!join->names[side] || join_is_outer(join->kind, side) ||
        (side == 0 && join_tests_existence(join->kind)) ||
        plan_input(&join->base, !side)->traits.updates)
        return false;
    for (uint32_t i = 0; i < join->hints.count; i++) {
        const ast_hint *hint = &join->hints.items[i];

        for (uint32_t k = 0; strcmp(hint->name, "BROADCAST") == 0 && k < hint->arguments.count;
             k++) {
            if (strcmp(hint->arguments.items[k].key, join->names[side]) == 0)
                return true;
        }
    }
    return false;
}

static void add_inputs(step *s, const plan_join *join, const stream inputs[2])
{
    /* A checkpoint can only restore state that is keyed as its rows are routed. */
    bool checkpoints = settings_checkpointing(s->planner->env.settings);
    int broadcast = checkpoints ? -1 : is_broadcast(join, 1) ? 1 : is_broadcast(join, 0) ? 0 : -1;

    for (int side = 0; side < 2; side++) {
        if (broadcast < 0)
            step_input(s, inputs[side], ROUTE_HASH, join->keys[side]);
        else
            step_input(s, inputs[side], side == broadcast ? ROUTE_BROADCAST : ROUTE_FORWARD,
                       (column_list){0});
    }
}

/* The operator sees to the TTL itself, since each side has its own. */
static void bound_state(step *s, const plan_join *join, regular_join_config *config)
{
    s->state = "the rows of each side, until the other ends";
    for (uint32_t side = 0; side < 2 && !s->planner->env.batch_mode; side++) {
        const plan_traits *own = &plan_input(&join->base, side)->traits;
        bool other_ends = plan_input(&join->base, !side)->traits.bounded;

        config->ttl_ms[side] = step_hinted_ttl(s, join->hints, join->names[side]);
        if (config->ttl_ms[side])
            step_text(s, "; %s TTL of %lld ms", side ? "right" : "left",
                      (long long)config->ttl_ms[side]);
        else
            s->unbounded |= !own->bounded && (own->updates || !other_ends);
    }
    s->ttl_ms = 0;
}

static bool join_build(planner *p, plan *node, column_set needed, stream *out, weir_error *err)
{
    const plan_join *join = (plan_join *)node;
    regular_join_config *config = ARENA_NEW(p->arena, regular_join_config);
    expr_list conditions = take_guards(p, join, config->guards);
    column_set extra = {0};
    join_parts parts;

    for (uint32_t i = 0; i < 2; i++)
        extra = columns_using(p->arena, extra, &config->guards[i], config->guards[i] != NULL);
    if (!join_build_parts(p, join, conditions, needed, extra, &parts, err))
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        if (config->guards[i])
            config->guards[i] = expr_over(p, parts.inputs[i].columns, config->guards[i]);
    }
    join_ranges ranges = join_find_ranges(p, join, conditions, parts.kept);
    config->join = parts.config;
    if (ranges.count == 1)
        config->range = ranges.items[0];
    else
        config->join.indexed = ranges;
    config->existence = join_tests_existence(join->kind);
    config->shows_matched = join->kind != JOIN_ANTI;
    config->single = join->single;
    config->pos = node->pos;

    step *s = step_new(p, node, &op_join);
    add_inputs(s, join, parts.inputs);
    join_describe(s, join, join->conditions);
    bound_state(s, join, config);
    join_find_extremes(p, join, conditions, parts.kept, config);
    *out = step_finish(s, config, parts.columns);
    return true;
}

/* Whether no row of that side has two partners, and no row comes out without one of that side's. */
static bool passes_each_row_once(planner *p, const plan_join *join, uint32_t side)
{
    if (join_tests_existence(join->kind) || join->single)
        return side == 0;
    return !join_is_outer(join->kind, !side) &&
           plan_is_key(p, plan_input(&join->base, !side),
                       columns_in_list(p->arena, join->keys[!side]));
}

bool join_is_key(planner *p, const plan *node, column_set columns)
{
    for (uint32_t side = 0; side < 2; side++) {
        const plan *input = plan_input(node, side);

        if (passes_each_row_once(p, (const plan_join *)node, side) &&
            plan_is_key(p, input, plan_offered_among(p, input, columns)))
            return true;
    }
    return false;
}

static column_list join_routes_by(const plan *node, uint32_t input)
{
    return ((const plan_join *)node)->keys[input];
}

const plan_class plan_join_class = {join_push_filters,
                                    join_derive,
                                    join_build,
                                    join_is_key,
                                    .decorrelate = join_decorrelate,
                                    .routes_by = join_routes_by};

plan_join *plan_join_new(planner *p, join_kind kind, plan *left, plan *right, expr_list conditions,
                         position pos)
{
    plan *inputs[] = {left, right};
    plan_join *join = plan_new(p, &plan_join_class, sizeof *join, inputs, 2, pos);

    join->kind = kind;
    join->conditions = conditions;
    if (join_tests_existence(kind)) {
        join->base.offered = left->offered;
        return join;
    }
    for (uint32_t side = 0; side < 2; side++) {
        for (uint32_t i = 0; join_is_outer(kind, !side) && i < inputs[side]->offered.count; i++) {
            plan_column *column = &p->columns.items[inputs[side]->offered.ids[i]];
            column->type = type_with_nullable(p->arena, column->type, true);
        }
    }
    return join;
}

void plan_join_mark(planner *p, plan_join *join, column_id mark)
{
    join->mark = mark;
    join->base.offered = columns_with(p->arena, join->base.offered, mark);
}

const char *join_kind_name(join_kind kind)
{
    static const char *const names[] = {"inner", "left", "right", "full", "semi", "anti", "mark"};
    return names[kind];
}

bool join_build_parts(planner *p, const plan_join *join, expr_list conditions, column_set needed,
                      column_set extra, join_parts *out, weir_error *err)
{
    column_set kept = columns_using(p->arena, needed, conditions.items, conditions.count);
    position pos = join->base.pos;

    *out = (join_parts){.columns = columns_listed(p->arena, needed)};
    if (!build_side(p, join, 0, kept, extra, out, err) ||
        !build_side(p, join, 1, kept, extra, out, err))
        return false;
    column_list pair = concatenated(p, out->kept[0], out->kept[1]);
    if (conditions.count)
        out->config.condition = expr_over(p, pair, expr_and(&p->env, conditions, pos));
    if (join_tests_existence(join->kind))
        pair = concatenated(p, out->kept[0], (column_list){&(column_id){join->mark}, 1});
    for (uint32_t i = 0; i < out->columns.count; i++)
        LIST_PUSH(p->arena, out->config.outputs,
                  expr_over(p, pair, column_expr(p, out->columns.items[i], pos)));
    return true;
}

void join_describe(step *s, const plan_join *join, expr_list conditions)
{
    step_text(s, "%s%s", join_kind_name(join->kind), join->single ? " to one row" : "");
    if (join->mark) {
        step_text(s, " ");
        step_column(s, join->mark);
    }
    for (uint32_t i = 0; i < join->keys[0].count; i++) {
        step_text(s, "%s", i ? " AND " : " on ");
        step_column(s, join->keys[0].items[i]);
        step_text(s, "%s", join->null_matches.items[i] ? " IS NOT DISTINCT FROM " : " = ");
        step_column(s, join->keys[1].items[i]);
    }
    step_text(s, "%s", join->keys[0].count ? "" : ", every pair");
    if (conditions.count) {
        step_text(s, "; where ");
        step_expr(s, expr_and(&s->planner->env, conditions, join->base.pos));
    }
}
