/* Works out which rows can do more to an attempt in a loop than add to it. */
#include "sql/plan/match.h"

#include "engine/expr/coerce.h"

/* What an expression's value depends on, among the attempts that have long been in one loop. */
typedef enum reliance {
    ON_ROW = 1,  /* the row being tried and those just before it, which they share */
    ON_PAST = 2, /* rows of their own, that later ones do not change */
    ON_MORE = 4,
} reliance;

typedef struct watcher {
    planner *planner;
    const match_clause *clause;
    uint32_t loop, settled;
    match_watches watches;
} watcher;

static uint32_t reliance_of(watcher *w, const expr *e)
{
    column_set ids = columns_using(w->planner->arena, (column_set){0}, &e, 1);
    uint32_t on = e->is_volatile ? ON_MORE : 0;

    for (uint32_t i = 0; i < ids.count; i++) {
        const match_term *term = &match_term_of(w->clause, ids.ids[i])->term;
        match_anchor anchor = term->anchor;
        bool has_begun = anchor.variable <= w->loop || anchor.variable == MATCH_WHOLE;

        if (anchor.variable < w->loop)
            on |= ON_PAST;
        else if (term->kind != TERM_COLUMN)
            on |= ON_MORE;
        else
            on |= has_begun && anchor.from_first ? ON_PAST : ON_ROW;
        w->settled = MAX(w->settled, anchor.offset + 1);
    }
    return on;
}

/* The orders of its left side to its right in which a comparison holds; 0 for anything else. */
static uint32_t orders_of(const expr *e)
{
    /* Each stands at the place of its orders. */
    static const char *const names[] = {NULL, "<", "=", "<=", ">", "<>", ">="};
    uint32_t orders = COUNT_OF(names) - 1;

    while (orders && !expr_is_call(e, names[orders]))
        orders--;
    return orders && types_sort_alike(expr_arg(e, 0)->type, expr_arg(e, 1)->type) ? orders : 0;
}

/* If `e` compares a key from the past with a bound from the row, gives the orders of the key to the
 * bound in which it holds; else 0. */
static uint32_t read_comparison(watcher *w, const expr *e, const expr **key, const expr **bound)
{
    uint32_t orders = orders_of(e);

    if (!orders)
        return 0;
    bool key_last = reliance_of(w, expr_arg(e, 0)) != ON_PAST;

    *key = expr_arg(e, key_last);
    *bound = expr_arg(e, !key_last);
    if (reliance_of(w, *key) != ON_PAST || reliance_of(w, *bound) > ON_ROW)
        return 0;
    if (key_last && !(orders & KEY_BELOW) != !(orders & KEY_ABOVE))
        return orders ^ (KEY_BELOW | KEY_ABOVE);
    return orders;
}

/* The call, if `e` is an aggregate of the loop's rows; or NULL. */
static const aggregate_call *loop_aggregate(const watcher *w, const expr *e)
{
    const plan_term *t = e->kind == EXPR_COLUMN ? match_term_of(w->clause, e->index) : NULL;

    if (!t || t->term.kind != TERM_AGGREGATE || aggregate_is_volatile(&t->call))
        return NULL;
    return t->term.anchor.variable == w->loop ||
                   (t->term.anchor.variable == MATCH_WHOLE && w->loop == 0)
               ? &t->call
               : NULL;
}

/* Whether a term of the loop's condition holds for all attempts if it holds for the first and the
 * last to enter the loop. An aggregate that moves one way has its extremes there. A mean lies
 * between the last one's and what it was when that one entered, which met the same constant. */
static bool is_decided_at_ends(watcher *w, const expr *e)
{
    uint32_t orders = orders_of(e);

    for (uint32_t side = 0; side < 2 && orders && orders != (KEY_BELOW | KEY_ABOVE); side++) {
        const aggregate_call *call = loop_aggregate(w, expr_uncast(expr_arg(e, side)));
        aggregate_drift drift = call ? call->function->drift : DRIFT_ANYWHERE;
        uint32_t bound = reliance_of(w, expr_arg(e, !side));

        if (drift == DRIFT_ONE_WAY && bound <= ON_ROW)
            return true;
        if (drift == DRIFT_TOWARD && bound == 0) {
            if (type_is_approximate(call->type))
                w->settled = MAX(w->settled, (uint32_t)LONG_RUN);
            return true;
        }
    }
    return false;
}

/* Returns the terms of the AND that rely on more than the row, and gives the rest as the gate. */
static expr_list split(watcher *w, const expr *condition, const expr **gate)
{
    planner *p = w->planner;
    expr_list terms = {0}, shared = {0}, own = {0};

    plan_add_conjuncts(p, &terms, condition);
    for (uint32_t i = 0; i < terms.count; i++) {
        expr_list *place = reliance_of(w, terms.items[i]) <= ON_ROW ? &shared : &own;

        LIST_PUSH(p->arena, *place, terms.items[i]);
    }
    *gate = shared.count ? expr_and(&p->env, shared, condition->pos)
                         : expr_bool(&p->env, true, condition->pos);
    return own;
}

static void add_watch(watcher *w, uint32_t variable, const expr *gate, uint32_t orders,
                      const expr *key, const expr *bound)
{
    arena *a = w->planner->arena;

    LIST_PUSH(
        a, w->watches,
        (match_watch){w->loop, variable, .orders = orders,
                      .test.exprs = expr_list_of(a, (const expr *[]){gate, bound}, 1 + !!orders),
                      .key.exprs = expr_list_of(a, &key, !!orders)});
}

/* For the rows that may fail the loop's own condition. */
static bool watch_loop(watcher *w, const expr *condition)
{
    const expr *gate, *key = NULL, *bound = NULL;
    expr_list own = split(w, condition, &gate), ends = {0};

    for (uint32_t i = 0; i < own.count; i++) {
        uint32_t orders = read_comparison(w, own.items[i], &key, &bound);

        if (orders)
            add_watch(w, w->loop, gate, orders ^ (KEY_BELOW | KEY_EQUAL | KEY_ABOVE), key, bound);
        else if (is_decided_at_ends(w, own.items[i]))
            LIST_PUSH(w->planner->arena, ends, own.items[i]);
        else
            return false;
    }
    if (own.count == 0 || ends.count) {
        add_watch(w, w->loop, gate, 0, NULL, NULL);
        w->watches.items[w->watches.count - 1].ends.exprs = ends;
    }
    return true;
}

/* For the rows that may meet the condition of a variable after it. */
static bool watch_exit(watcher *w, uint32_t variable, const expr *condition)
{
    const expr *gate, *key = NULL, *bound = NULL;
    expr_list own = split(w, condition, &gate);
    uint32_t orders = 0;

    if (own.count && condition->kind == EXPR_OR) {
        for (uint32_t i = 0; i < condition->args.count; i++) {
            if (!watch_exit(w, variable, expr_arg(condition, i)))
                return false;
        }
        return true;
    }
    for (uint32_t i = 0; i < own.count && !orders; i++)
        orders = read_comparison(w, own.items[i], &key, &bound);
    add_watch(w, variable, gate, orders, key, bound);
    return orders || !expr_is_true(gate);
}

static const expr *condition_of(const watcher *w, uint32_t variable)
{
    return w->clause->pattern.variables.items[variable].condition.exprs.items[0];
}

/* Attempts that no condition can tell apart need no watch, since they are tried as one. */
static bool watch_variable(watcher *w)
{
    const match_pattern *pattern = &w->clause->pattern;
    const match_variable *variables = pattern->variables.items;
    bool is_open = !variables[w->loop].greedy, differ = false;

    for (uint32_t v = w->loop; v < pattern->variables.count; v++)
        differ |= reliance_of(w, condition_of(w, v)) > ON_ROW;
    if (variables[w->loop].max != MATCH_UNBOUNDED || !differ ||
        !watch_loop(w, condition_of(w, w->loop)))
        return false;
    for (uint32_t v = w->loop + 1; is_open && v < pattern->variables.count; v++) {
        if (!watch_exit(w, v, condition_of(w, v)))
            return false;
        is_open = variables[v].min == 0;
    }
    return true;
}

match_watches match_find_watches(planner *p, const match_clause *clause)
{
    match_watches all = {0};

    for (uint32_t v = 0; v < clause->pattern.variables.count; v++) {
        watcher w = {p, clause, v, clause->pattern.variables.items[v].min};

        if (!watch_variable(&w))
            continue;
        for (uint32_t i = 0; i < w.watches.count; i++) {
            w.watches.items[i].settled = w.settled;
            LIST_PUSH(p->arena, all, w.watches.items[i]);
        }
    }
    return all;
}
