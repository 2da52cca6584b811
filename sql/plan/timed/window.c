/* A join of two sides with the same windows, whose keys include both bounds. */
#include "engine/base/extension.h"
#include "engine/operators/join/timed.h"
#include "sql/plan/scan.h"
#include "sql/plan/timed/timed.h"

static const plan_window *window_of(const plan_join *join, uint32_t side)
{
    return &plan_input(&join->base, side)->traits.window;
}

static bool equates(const plan_join *join, column_id left, column_id right)
{
    for (uint32_t k = 0; k < join->keys[0].count; k++) {
        if (join->keys[0].items[k] == left && join->keys[1].items[k] == right)
            return true;
    }
    return false;
}

static bool windowed_build(planner *p, plan *node, column_set needed, stream *out, weir_error *err)
{
    const plan_join *join = (plan_join *)node;
    join_parts parts;

    if (!join_build_parts(p, join, join->conditions, needed, (column_set){0}, &parts, err))
        return false;
    parts.config.indexed = join_find_ranges(p, join, join->conditions, parts.kept);
    window_join_config config = {parts.config, window_of(join, 0)->spec,
                                 .existence = join_tests_existence(join->kind),
                                 .shows_matched = join->kind != JOIN_ANTI};
    step *s = join_keyed_step(p, join, &op_window_join, &parts, join->conditions);

    for (uint32_t side = 0; side < 2; side++)
        config.ends[side] = slot_of(parts.inputs[side].columns, window_of(join, side)->end);
    s->state = "the rows of the open windows";
    *out = step_finish(s, arena_copy(p->arena, &config, sizeof config), parts.columns);
    return true;
}

static void keep_windows(planner *p, plan_join *join)
{
    plan_traits *traits = &join->base.traits;

    for (uint32_t side = 0; side < (join_tests_existence(join->kind) ? 1 : 2); side++) {
        const plan_traits *input = &plan_input(&join->base, side)->traits;

        if (join_is_outer(join->kind, !side))
            continue;
        if (traits->window.start)
            LIST_PUSH(p->arena, traits->other_windows, input->window);
        else
            traits->window = input->window;
        for (uint32_t i = 0; i < input->other_windows.count; i++)
            LIST_PUSH(p->arena, traits->other_windows, input->other_windows.items[i]);
    }
}

bool join_become_windowed(planner *p, plan_join *join)
{
    static const plan_class class = {.build = windowed_build, .is_key = join_is_key};
    const plan_window *left = window_of(join, 0), *right = window_of(join, 1);

    for (uint32_t side = 0; side < 2; side++)
        plan_choose_window(plan_input(&join->base, side), join->keys[side]);
    if (!equates(join, left->start, right->start) || !equates(join, left->end, right->end) ||
        !window_specs_equal(&left->spec, &right->spec))
        return false;
    if (join->base.traits.updates) {
        extension_note(join->base.pos, NULL, "has no window join of rows that update");
        return false;
    }
    join->base.class = &class;
    join_keep_times(p, join);
    keep_windows(p, join);
    plan_use_watermarks(p, &join->base, false);
    return true;
}
