/* A join whose conditions bound the distance between a time attribute of each side, both ways. */
#include "engine/base/extension.h"
#include "engine/functions/function.h"
#include "engine/operators/join/timed.h"
#include "engine/values/calendar.h"
#include "sql/plan/scan.h"
#include "sql/plan/timed/timed.h"

typedef struct interval {
    column_id times[2];
    bool by_clock;
    int64_t reach_ms[2]; /* as in the operator; INT64_MAX while nothing bounds it */
    expr_list rest;      /* the conditions that this does not stand for */
} interval;

/* A column and a constant that is added to it. With months, that is known only within limits. */
typedef struct shifted {
    column_id column;
    int64_t least_ms, most_ms;
} shifted;

static bool read_shifted(const expr *e, shifted *out)
{
    bool adds = expr_is_call(e, "+");

    if (e->kind == EXPR_COLUMN) {
        *out = (shifted){e->index};
        return true;
    }
    if (e->kind == EXPR_COALESCE && e->args.count == 1) /* a CAST to its own type */
        return read_shifted(expr_arg(e, 0), out);
    if ((!adds && !expr_is_call(e, "-")) || e->args.count != 2)
        return false;
    const expr *length = expr_arg(e, 1);
    if (!expr_is_value(length) || !type_is_interval(length->type) ||
        !read_shifted(expr_arg(e, 0), out))
        return false;
    bool months = length->type->id == TYPE_INTERVAL_MONTHS;
    int128 count = adds ? length->value.ints[0] : -(int128)length->value.ints[0];
    int128 ends[] = {count * (months ? 28 * MS_PER_DAY : 1),
                     count * (months ? 31 * MS_PER_DAY : 1)};
    int128 least = out->least_ms + ends[count < 0], most = out->most_ms + ends[count >= 0];

    *out = (shifted){out->column, (int64_t)least, (int64_t)most};
    return least >= -WINDOW_LIMIT_MS && most <= WINDOW_LIMIT_MS;
}

static bool narrow_by_order(interval *range, const expr *earlier, const expr *later, bool strictly)
{
    shifted low, high;

    if (!read_shifted(earlier, &low) || !read_shifted(later, &high))
        return false;
    for (uint32_t side = 0; side < 2; side++) {
        if (high.column == range->times[side] && low.column == range->times[!side]) {
            range->reach_ms[side] =
                MIN(range->reach_ms[side], high.most_ms - low.least_ms - strictly);
            return low.least_ms == low.most_ms && high.least_ms == high.most_ms;
        }
    }
    return false;
}

/* Takes in that the condition has this value. Says whether the interval now tells all of that. */
static bool narrow(interval *range, const expr *e, bool value)
{
    static const struct {
        const char *name;
        bool falls, strictly;
    } orders[] = {{"<", false, true}, {"<="}, {">", true, true}, {">=", true}};

    if (expr_is_call(e, "NOT"))
        return narrow(range, expr_arg(e, 0), !value);
    if (e->kind == (value ? EXPR_AND : EXPR_OR)) {
        bool all = true;

        for (uint32_t i = 0; i < e->args.count; i++)
            all &= narrow(range, expr_arg(e, i), value);
        return all;
    }
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        bool falls = orders[i].falls == value;

        if (expr_is_call(e, orders[i].name))
            return narrow_by_order(range, expr_arg(e, falls), expr_arg(e, !falls),
                                   orders[i].strictly == value);
    }
    return false;
}

static bool measure(planner *p, const plan_join *join, interval *range)
{
    range->reach_ms[0] = range->reach_ms[1] = INT64_MAX;
    for (uint32_t k = 0; !range->by_clock && k < join->keys[0].count; k++) {
        if (join->keys[0].items[k] == range->times[0] && join->keys[1].items[k] == range->times[1])
            range->reach_ms[0] = range->reach_ms[1] = 0;
    }
    for (uint32_t i = 0; i < join->conditions.count; i++) {
        if (!narrow(range, join->conditions.items[i], true))
            LIST_PUSH(p->arena, range->rest, join->conditions.items[i]);
    }
    return MAX(range->reach_ms[0], range->reach_ms[1]) < INT64_MAX;
}

static column_set times_of(planner *p, const plan *side, bool by_clock)
{
    return by_clock ? side->traits.proctimes
                    : columns_union(p->arena, side->traits.rowtimes, side->traits.padded_times);
}

static bool find_interval(planner *p, const plan_join *join, interval *out)
{
    for (uint32_t by_clock = 0; by_clock < 2; by_clock++) {
        column_set lefts = times_of(p, plan_input(&join->base, 0), by_clock);
        column_set rights = times_of(p, plan_input(&join->base, 1), by_clock);

        for (uint32_t i = 0; i < lefts.count * rights.count; i++) {
            *out =
                (interval){{lefts.ids[i / rights.count], rights.ids[i % rights.count]}, by_clock};
            if (measure(p, join, out))
                return true;
        }
    }
    return false;
}

static bool interval_build(planner *p, plan *node, column_set needed, stream *out, weir_error *err)
{
    const plan_join *join = (plan_join *)node;
    interval range;
    join_parts parts;

    ASSERT(find_interval(p, join, &range));
    if (!join_build_parts(p, join, range.rest, needed,
                          columns_of(p->arena, range.times, range.by_clock ? 0 : 2), &parts, err))
        return false;
    parts.config.indexed = join_find_ranges(p, join, range.rest, parts.kept);
    interval_join_config config = {parts.config, .by_clock = range.by_clock,
                                   .reach_ms = {range.reach_ms[0], range.reach_ms[1]}};
    step *s = join_keyed_step(p, join, &op_interval_join, &parts, range.rest);

    step_text(s, "; %s", range.by_clock ? "right arrival - left arrival" : "");
    for (uint32_t side = 2; !range.by_clock && side-- > 0;) {
        config.times[side] = slot_of(parts.inputs[side].columns, range.times[side]);
        LIST_PUSH(p->arena, config.join.sides[side].strict, config.times[side]);
        step_column(s, range.times[side]);
        step_text(s, "%s", side ? " - " : "");
    }
    step_text(s, " from %lld to %lld ms", (long long)-range.reach_ms[1],
              (long long)range.reach_ms[0]);
    s->state = "the rows that may still find a partner";
    *out = step_finish(s, arena_copy(p->arena, &config, sizeof config), parts.columns);
    return true;
}

bool join_become_interval(planner *p, plan_join *join)
{
    static const plan_class class = {.build = interval_build, .is_key = join_is_key};
    interval range;

    if (join_tests_existence(join->kind) || !find_interval(p, join, &range))
        return false;
    if (join->base.traits.updates) {
        extension_note(join->base.pos, NULL, "has no interval join of rows that update");
        return false;
    }
    join->base.class = &class;
    join_keep_times(p, join);
    if (!range.by_clock)
        plan_use_watermarks(p, &join->base, false);
    return true;
}
