/* Finds the conditions of a join that let it rule pairs out without trying them. */
#include <math.h>

#include "engine/data/pack.h"
#include "engine/expr/coerce.h"
#include "engine/functions/temporal/temporal.h"
#include "sql/plan/join.h"

/* Each costs every key two lists, and every indexed row an item. */
enum { MOST_BRANCHES = 16 };

typedef struct finder {
    planner *planner;
    const plan_join *join;
    const column_list *kept;
} finder;

/* That `low` is not above `high`. */
typedef struct inequality {
    const expr *low, *high;
    bool inclusive;
} inequality;

typedef LIST(inequality) inequalities;

static inequalities inequalities_in(arena *a, expr_list conditions)
{
    static const struct {
        const char *name;
        bool falls, inclusive;
    } relations[] = {{"<"},
                     {">", true},
                     {"<=", false, true},
                     {">=", true, true},
                     {"=", false, true},
                     {"=", true, true}};
    inequalities found = {0};

    for (uint32_t i = 0; i < conditions.count; i++) {
        const expr *e = conditions.items[i];

        for (size_t k = 0; !e->is_volatile && k < COUNT_OF(relations); k++) {
            bool falls = relations[k].falls;

            if (expr_is_call(e, relations[k].name))
                LIST_PUSH(
                    a, found,
                    (inequality){expr_arg(e, falls), expr_arg(e, !falls), relations[k].inclusive});
        }
    }
    return found;
}

static bool is_of_side(const finder *f, uint32_t side, const expr *e)
{
    return plan_covers(f->planner, plan_input(&f->join->base, side), e);
}

/* If the two are of different sides, makes them the range's values and gives the first's side. */
static bool take_values(const finder *f, const expr *first, const expr *second, join_range *range,
                        uint32_t *side)
{
    *side = !is_of_side(f, 0, first);
    if (!is_of_side(f, *side, first) || !is_of_side(f, !*side, second))
        return false;
    range->values[*side] = expr_over(f->planner, f->kept[*side], first);
    range->values[!*side] = expr_over(f->planner, f->kept[!*side], second);
    return true;
}

/* The first band between values of each side, or else the first inequality. */
static join_range find_order(const finder *f, inequalities all)
{
    LIST(join_range) found = {0};

    for (uint32_t i = 0; i < all.count; i++) {
        const inequality *one = &all.items[i];
        join_range range = {.inclusive = one->inclusive};

        if (!types_sort_alike(one->low->type, one->high->type) ||
            !take_values(f, one->low, one->high, &range, &range.lower))
            continue;
        for (uint32_t k = 0; k < found.count; k++) {
            join_range *band = &found.items[k];

            if (band->lower != range.lower &&
                types_sort_alike(band->values[0]->type, range.values[0]->type)) {
                memcpy(band->ends, range.values, sizeof band->ends);
                band->is_band = true;
                return *band;
            }
        }
        LIST_PUSH(f->planner->arena, found, range);
    }
    return found.count ? found.items[0] : (join_range){0};
}

static const expr *as_double(const finder *f, const expr *number)
{
    weir_error never;

    ASSERT(
        expr_cast(&f->planner->env, number, type_plain(TYPE_DOUBLE), number->pos, &number, &never));
    return number;
}

/* If `e` is the difference of a value of each side, sets all but the bounds. */
static bool read_difference(const finder *f, const expr *e, join_range *range, join_distance *d)
{
    bool of_times = expr_is_call(e, "TIMESTAMPDIFF");

    if (!type_is_numeric(e->type) || (!of_times && (!expr_is_call(e, "-") || e->args.count != 2)))
        return false;
    const expr *minuend = expr_arg(e, of_times ? 2 : 0), *subtrahend = expr_arg(e, 1);

    d->unit = of_times ? time_units[((const unit_call *)e->prepared)->unit].ms : 1;
    if (of_times && (d->unit == 0 || minuend->type->id != subtrahend->type->id))
        return false;
    if (of_times || e->type->id == TYPE_DECIMAL)
        d->error = pow(10, -e->type->scale);
    if (type_is_integer(e->type)) {
        d->bits = type_integer_bits(e->type);
        return take_values(f, minuend, subtrahend, range, &d->minuend);
    }
    return take_values(f, as_double(f, minuend), as_double(f, subtrahend), range, &d->minuend);
}

/* The range that the inequalities give to this difference, or its ABS, with bounds from that side.
 */
static join_range bound_distance(const finder *f, const expr *e, uint32_t side, inequalities all)
{
    join_distance d = {.bounding = side, .absolute = expr_is_call(e, "ABS")};
    join_range range = {.inclusive = true};

    if (!read_difference(f, d.absolute ? expr_uncast(expr_arg(e, 0)) : e, &range, &d))
        return (join_range){0};
    for (const inequality *one = all.items; one < all.items + all.count; one++) {
        if (!d.most && expr_equal(expr_uncast(one->low), e) && is_of_side(f, side, one->high))
            d.most = expr_over(f->planner, f->kept[side], as_double(f, one->high));
        if (!d.least && !d.absolute && expr_equal(expr_uncast(one->high), e) &&
            is_of_side(f, side, one->low))
            d.least = expr_over(f->planner, f->kept[side], as_double(f, one->low));
    }
    range.distance = arena_copy(f->planner->arena, &d, sizeof d);
    range.is_band = distance_is_band(&d);
    range.lower = range.is_band ? side : distance_lower_side(&d);
    return d.least || d.most ? range : (join_range){0};
}

/* The best band that the conditions give, or else an inequality, or else no range. */
static join_range find_range(const finder *f, expr_list conditions)
{
    inequalities all = inequalities_in(f->planner->arena, conditions);
    join_range best = find_order(f, all);

    for (uint32_t i = 0; i < 4 * all.count && !best.is_band; i++) {
        const expr *operand = i % 2 ? all.items[i / 4].low : all.items[i / 4].high;
        join_range range = bound_distance(f, expr_uncast(operand), i / 2 % 2, all);

        if (range.is_band || !best.values[0])
            best = range;
    }
    return best;
}

static bool take_point(const finder *f, const expr *a, const expr *b, join_range *range)
{
    *range = (join_range){.inclusive = true, .is_point = true};
    return types_sort_alike(a->type, b->type) && take_values(f, a, b, range, &range->lower);
}

/* Adds the branch's range, or failing that its terms of one side to those in `own`. */
static bool add_branch(const finder *f, const expr *branch, join_ranges *ranges, expr_list own[2])
{
    planner *p = f->planner;
    expr_list terms = {0}, across = {0}, of_side[2] = {0};
    join_range range;

    plan_add_conjuncts(p, &terms, branch);
    for (uint32_t i = 0; i < terms.count; i++) {
        const expr *e = terms.items[i];
        expr_list *place = is_of_side(f, 0, e)   ? &of_side[0]
                           : is_of_side(f, 1, e) ? &of_side[1]
                                                 : &across;

        if (place == &across && expr_is_call(e, "=") &&
            take_point(f, expr_arg(e, 0), expr_arg(e, 1), &range)) {
            LIST_PUSH(p->arena, *ranges, range);
            return true;
        }
        LIST_PUSH(p->arena, *place, e);
    }
    range = find_range(f, across);
    uint32_t side = of_side[0].count == 0;

    if (range.values[0])
        LIST_PUSH(p->arena, *ranges, range);
    else if (of_side[side].count)
        LIST_PUSH(p->arena, own[side], expr_and(&p->env, of_side[side], branch->pos));
    return range.values[0] || of_side[side].count;
}

/* One for each branch, but that those of one side together give `branches = TRUE`. */
static join_ranges find_in_branches(const finder *f, const expr *either)
{
    const expr_env *env = &f->planner->env;
    join_ranges ranges = {0};
    expr_list own[2] = {0};
    join_range range;

    for (uint32_t i = 0; i < either->args.count; i++) {
        if (!add_branch(f, expr_arg(either, i), &ranges, own))
            return (join_ranges){0};
    }
    for (uint32_t side = 0; side < 2; side++) {
        if (own[side].count == 0)
            continue;
        ASSERT(take_point(f, expr_or(env, own[side], either->pos),
                          expr_bool(env, true, either->pos), &range));
        LIST_PUSH(f->planner->arena, ranges, range);
    }
    return ranges;
}

static bool are_narrow(join_ranges ranges)
{
    for (uint32_t i = 0; i < ranges.count; i++) {
        if (!ranges.items[i].is_band && !ranges.items[i].is_point)
            return false;
    }
    return ranges.count > 0;
}

join_ranges join_find_ranges(planner *p, const plan_join *join, expr_list conditions,
                             const column_list kept[2])
{
    finder f = {p, join, kept};
    join_range range = find_range(&f, conditions);
    join_ranges best = {0};

    if (range.values[0])
        LIST_PUSH(p->arena, best, range);
    for (uint32_t i = 0; i < conditions.count && !are_narrow(best); i++) {
        const expr *e = conditions.items[i];

        if (e->kind != EXPR_OR || e->is_volatile)
            continue;
        join_ranges ranges = find_in_branches(&f, e);
        if (ranges.count > 1 && ranges.count <= MOST_BRANCHES &&
            (!best.count || are_narrow(ranges)))
            best = ranges;
    }
    return best;
}

/* An extreme that expires would take back no answer. And NaN differs even from itself. */
void join_find_extremes(planner *p, const plan_join *join, expr_list conditions,
                        const column_list kept[2], regular_join_config *config)
{
    if (!config->existence || join_settles(config) || conditions.count != 1 || config->ttl_ms[0] ||
        config->ttl_ms[1])
        return;
    const expr *e = conditions.items[0];
    join_range range = {.inclusive = true};

    if (config->range.values[0] && !config->range.is_band && !config->range.distance) {
        config->extremes = EXTREMES_FIRST;
    } else if (expr_is_call(e, "<>") && !e->is_volatile &&
               !type_is_approximate(expr_arg(e, 0)->type) &&
               types_sort_alike(expr_arg(e, 0)->type, expr_arg(e, 1)->type) &&
               take_values(&(finder){p, join, kept}, expr_arg(e, 0), expr_arg(e, 1), &range,
                           &range.lower)) {
        config->extremes = EXTREMES_BOTH;
        config->range = range;
    }
}
