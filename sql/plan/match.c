#include "sql/plan/match.h"

#include "sql/plan/aside.h"
#include "sql/plan/scan.h"

typedef struct plan_match {
    plan_ordered ordered;
    match_clause clause;
    bool by_clock;
} plan_match;

const plan_term *match_term_of(const match_clause *clause, column_id id)
{
    const plan_term *term = clause->terms.items;

    while (term->id != id)
        term++;
    return term;
}

static bool check_input(planner *p, const plan_match *match, weir_error *err)
{
    const match_clause *clause = &match->clause;
    const char *name = column_at(p, clause->time)->name;

    if (match->ordered.base.traits.updates) {
        error_set(err, WEIR_E_QUERY, match->ordered.base.pos,
                  "MATCH_RECOGNIZE cannot take input that updates");
        error_hint(err, "aggregate in a window, whose results only append");
        return false;
    }
    if (!p->env.batch_mode && !match->by_clock &&
        !columns_have(match->ordered.base.traits.rowtimes, clause->time)) {
        error_set(err, WEIR_E_QUERY, clause->time_pos,
                  "MATCH_RECOGNIZE must be ordered by a time attribute, and \"%s\" is not one",
                  name);
        error_hint(err, "declare WATERMARK FOR %s in its table, or order by a PROCTIME() column",
                   name);
        return false;
    }
    for (uint32_t i = 0; match->by_clock && i < clause->terms.count; i++) {
        if (clause->terms.items[i].term.kind == TERM_ROWTIME) {
            error_set(err, WEIR_E_QUERY, clause->time_pos,
                      "MATCH_ROWTIME needs event time, and \"%s\" is processing time", name);
            error_hint(err, "use MATCH_PROCTIME()");
            return false;
        }
    }
    return true;
}

static bool match_derive(planner *p, plan *node, weir_error *err)
{
    plan_match *match = (plan_match *)node;
    const match_clause *clause = &match->clause;
    plan_traits traits = {.bounded = node->traits.bounded};

    match->by_clock = columns_have(node->traits.proctimes, clause->time);
    if (!check_input(p, match, err))
        return false;
    for (uint32_t i = 0; i < clause->measures.count; i++) {
        const expr *e = clause->measures.items[i];

        if (e->kind == EXPR_COLUMN && match_term_of(clause, e->index)->term.kind == TERM_ROWTIME)
            traits.rowtimes = columns_with(p->arena, traits.rowtimes, clause->results.items[i]);
        if (expr_is_call(e, "PROCTIME"))
            traits.proctimes = columns_with(p->arena, traits.proctimes, clause->results.items[i]);
    }
    node->traits = traits;
    if (!match->by_clock)
        plan_use_watermarks(p, node, false);
    return true;
}

/* A node on its way to being an operator. */
typedef struct draft {
    planner *planner;
    const match_clause *clause;
    match_config *config;
    expr_list measures; /* those that are needed */
    column_list outputs, kept;
    column_list aggregated; /* the term of each of the config's aggregates */
    step *step;
} draft;

/* The columns of the input that the expressions' terms read. */
static column_set sources_of(const draft *d, column_set set, expr_list exprs)
{
    arena *a = d->planner->arena;
    column_set ids = columns_using(a, (column_set){0}, exprs.items, exprs.count);

    for (uint32_t i = 0; i < ids.count; i++) {
        const plan_term *t = match_term_of(d->clause, ids.ids[i]);

        set = t->source ? columns_with(a, set, t->source) : set;
        set = columns_using(a, set, t->call.args.items, t->call.args.count);
        set = columns_using(a, set, &t->call.filter, t->call.filter != NULL);
    }
    return set;
}

static void name_slot(uint32_t slot, buffer *out, const void *context)
{
    buffer_printf(out, "#%u", slot);
}

static const expr *place_operand(const draft *d, const expr *e)
{
    e = expr_over(d->planner, d->kept, e);
    expr_format(e, name_slot, NULL, &d->step->fine_print);
    type_format(e->type, &d->step->fine_print);
    return e;
}

/* A watch reads the accumulators of the condition that it comes from. */
static uint32_t place_aggregate(draft *d, const plan_term *t, bool in_condition)
{
    int32_t placed = column_list_find(d->aggregated, t->id);

    if (placed >= 0)
        return (uint32_t)placed;
    match_aggregate aggregate = {t->call, t->term.anchor.variable, in_condition};
    aggregate_call *call = &aggregate.call;

    buffer_printf(&d->step->fine_print, " %s %d", call->function->name, call->keeps_nulls);
    call->args = expr_list_of(d->planner->arena, call->args.items, call->args.count);
    for (uint32_t k = 0; k < call->args.count; k++)
        call->args.items[k] = place_operand(d, call->args.items[k]);
    buffer_add_cstr(&d->step->fine_print, " where ");
    call->filter = call->filter ? place_operand(d, call->filter) : NULL;
    LIST_PUSH(d->planner->arena, d->config->aggregates, aggregate);
    LIST_PUSH(d->planner->arena, d->aggregated, t->id);
    return d->config->aggregates.count - 1;
}

/* A description shows terms by name, so what they mean goes into its fine print. */
static match_formula place_formula(draft *d, expr_list exprs, bool is_condition)
{
    arena *a = d->planner->arena;
    column_list ids =
        columns_listed(a, columns_using(a, (column_set){0}, exprs.items, exprs.count));
    match_formula formula = {0};

    for (uint32_t i = 0; i < ids.count; i++) {
        const plan_term *t = match_term_of(d->clause, ids.items[i]);
        match_term term = t->term;

        if (term.kind != TERM_ROWTIME)
            term.index = term.kind == TERM_COLUMN ? slot_of(d->kept, t->source)
                                                  : place_aggregate(d, t, is_condition);
        buffer_printf(&d->step->fine_print, " (%d %u %u %d %u %u)", term.kind, term.index,
                      term.anchor.variable, term.anchor.from_first, term.anchor.offset,
                      term.anchor.back);
        LIST_PUSH(a, formula.terms, term);
    }
    for (uint32_t i = 0; i < exprs.count; i++) {
        LIST_PUSH(a, formula.exprs, expr_over(d->planner, ids, exprs.items[i]));
        expr_format(formula.exprs.items[i], name_slot, NULL, &d->step->fine_print);
    }
    return formula;
}

static void describe_pattern(step *s, const match_pattern *pattern)
{
    static const char *const skips[] = {"to next row", "past last row", "to first ", "to last "};

    for (uint32_t i = 0; i < pattern->variables.count; i++) {
        const match_variable *v = &pattern->variables.items[i];

        step_text(s, "%s%s", i ? " " : "(", v->name);
        if (v->max == MATCH_UNBOUNDED)
            step_text(s, "{%u,}", v->min);
        else if (v->min != 1 || v->max != 1)
            step_text(s, "{%u,%u}", v->min, v->max);
        step_text(s, "%s", !v->greedy && v->max > MAX(v->min, 1U) ? "?" : "");
    }
    step_text(s, ")");
    if (pattern->within_ms)
        step_text(s, " within %lld ms", (long long)pattern->within_ms);
    step_text(s, ", skip %s%s", skips[pattern->skip],
              pattern->skip >= SKIP_TO_FIRST ? pattern->variables.items[pattern->skip_variable].name
                                             : "");
}

static void describe(const draft *d)
{
    const match_clause *clause = d->clause;
    step *s = d->step;

    describe_pattern(s, &clause->pattern);
    step_text(s, "; ");
    step_ordering(s, clause->by);
    for (uint32_t i = 0; i < clause->pattern.variables.count; i++) {
        const match_variable *v = &clause->pattern.variables.items[i];

        if (expr_is_true(v->condition.exprs.items[0]))
            continue;
        step_text(s, "; %s where ", v->name);
        step_expr(s, v->condition.exprs.items[0]);
    }
    for (uint32_t i = 0; i < d->measures.count; i++) {
        step_text(s, "%s", i ? ", " : "; ");
        step_column(s, d->outputs.items[clause->by.partition.count + i]);
        step_text(s, " = ");
        step_expr(s, d->measures.items[i]);
    }
    for (uint32_t i = 0; i < d->config->kept.count; i++)
        buffer_printf(&s->fine_print, " #%u", d->config->kept.items[i]);
}

/* As in Flink, no TTL applies: it would drop rows that wait for the watermark too. */
static void describe_state(step *s, const match_clause *clause)
{
    const match_pattern *pattern = &clause->pattern;
    bool looks_back = false, loops = false;

    for (uint32_t i = 0; i < clause->terms.count; i++)
        looks_back |= clause->terms.items[i].term.anchor.back > 0;
    for (uint32_t i = 0; i < pattern->variables.count; i++)
        loops |= pattern->variables.items[i].max == MATCH_UNBOUNDED;
    looks_back &= clause->by.partition.count > 0;
    s->unbounded = looks_back || (!pattern->within_ms && (loops || clause->by.partition.count));
    s->state = looks_back     ? "the rows that PREV sees in each partition"
               : s->unbounded ? "the rows of unfinished matches"
                              : "the rows of the open matches";
    s->remedy = looks_back ? "use LAST with an offset in place of PREV, and add WITHIN"
                           : "add WITHIN INTERVAL ... after the pattern";
    s->ttl_ms = 0;
}

static bool match_build(planner *p, plan *node, column_set needed, stream *out, weir_error *err)
{
    const plan_match *match = (plan_match *)node;
    const match_clause *clause = &match->clause;
    match_config *config = ARENA_NEW(p->arena, match_config);
    draft d = {p, clause, config, .step = step_new(p, node, &op_match)};
    uint32_t by_clock = match->by_clock;
    column_list sort_keys = {clause->by.keys.items + by_clock, clause->by.keys.count - by_clock};
    stream in;

    for (uint32_t i = 0; i < clause->by.partition.count; i++)
        LIST_PUSH(p->arena, d.outputs, clause->by.partition.items[i]);
    for (uint32_t i = 0; i < clause->measures.count; i++) {
        if (!columns_have(needed, clause->results.items[i]))
            continue;
        LIST_PUSH(p->arena, d.measures, clause->measures.items[i]);
        LIST_PUSH(p->arena, d.outputs, clause->results.items[i]);
    }
    column_set used = sources_of(&d, (column_set){0}, d.measures);
    for (uint32_t i = 0; i < clause->pattern.variables.count; i++)
        used = sources_of(&d, used, clause->pattern.variables.items[i].condition.exprs);
    d.kept = columns_listed(p->arena, used);
    used = columns_union(p->arena, used, columns_in_list(p->arena, clause->by.partition));
    used = columns_union(p->arena, used, columns_in_list(p->arena, clause->by.keys));
    used = plan_widen_for_late_rows(p, plan_input(node, 0), used);
    if (!plan_build(p, plan_input(node, 0), columns_with(p->arena, used, clause->time), &in, err))
        return false;

    *config = (match_config){clause->pattern,
                             .keys = slots_of(p, in.columns, clause->by.partition),
                             .sort_keys = slots_of(p, in.columns, sort_keys),
                             .kept = slots_of(p, in.columns, d.kept),
                             .key_row = row_of(p, clause->by.partition),
                             .kept_row = row_of(p, d.kept),
                             .orders = clause->by.orders + by_clock,
                             .time = slot_of(in.columns, clause->time),
                             .by_clock = by_clock,
                             .pos = clause->time_pos};
    match_variable *variables = arena_copy(p->arena, clause->pattern.variables.items,
                                           clause->pattern.variables.count * sizeof *variables);
    config->pattern.variables.items = variables;
    for (uint32_t i = 0; i < clause->pattern.variables.count; i++)
        variables[i].condition = place_formula(&d, variables[i].condition.exprs, true);
    config->measures = place_formula(&d, d.measures, false);
    config->watches = match_find_watches(p, clause);
    for (uint32_t i = 0; i < config->watches.count; i++) {
        match_watch *watch = &config->watches.items[i];

        watch->test = place_formula(&d, watch->test.exprs, true);
        watch->key = place_formula(&d, watch->key.exprs, true);
        watch->ends = place_formula(&d, watch->ends.exprs, true);
    }

    step_input(d.step, in, ROUTE_HASH, clause->by.partition);
    describe(&d);
    describe_state(d.step, clause);
    *out = step_finish(d.step, config, d.outputs);
    return true;
}

static const plan_class match_class = {plan_ordered_push, match_derive, match_build};

plan *plan_match_new(planner *p, plan *input, const match_clause *clause, position pos)
{
    plan_match *match = plan_new(p, &match_class, sizeof *match, &input, 1, pos);

    match->ordered.base.offered =
        columns_union(p->arena, columns_in_list(p->arena, clause->by.partition),
                      columns_in_list(p->arena, clause->results));
    match->ordered.by = clause->by;
    match->clause = *clause;
    return &match->ordered.base;
}
