/* Writing a table. */
#include "engine/operators/changelog.h"
#include "engine/operators/enforce.h"
#include "engine/settings.h"
#include "sql/plan/build.h"
#include "sql/plan/nodes.h"
#include "sql/plan/scan.h"

#include <strings.h>

typedef struct plan_sink {
    plan base;
    const sink_class *class;
    const sink_plan *sink;
    const data_type *row;
    column_list columns;
} plan_sink;

static bool sink_derive(planner *p, plan *node, weir_error *err)
{
    const sink_plan *sink = ((plan_sink *)node)->sink;

    if (!node->traits.updates || sink->accepts != CHANGELOG_APPEND)
        return true;
    error_set(err, WEIR_E_QUERY, node->pos,
              "table \"%s\" only takes new rows, but the query will update and delete rows",
              sink->table.name);
    error_hint(
        err, "group by a window, use batch mode, write a change format such as 'debezium-json', or "
             "give a 'jdbc' table a PRIMARY KEY");
    return false;
}

static bool setting_is(const planner *p, const char *key, const char *value)
{
    return strcasecmp(settings_text(p->env.settings, key), value) == 0;
}

/* Adds the check of NOT NULL and of lengths, if there is anything to check. */
static stream enforce(planner *p, const plan_sink *writer, stream in)
{
    enforce_config config = {writer->row, writer->base.pos,
                             setting_is(p, "table.exec.sink.not-null-enforcer", "DROP"),
                             setting_is(p, "table.exec.sink.type-length-enforcer", "ERROR")};
    bool any = config.checks_lengths;

    for (uint32_t i = 0; i < writer->row->field_count; i++)
        any |= !writer->row->fields[i].type->nullable;
    if (!any)
        return in;
    step *s = step_new(p, &writer->base, &op_enforce);
    step_input(s, in, ROUTE_FORWARD, (column_list){0});
    step_text(s, "the constraints of %s", writer->sink->table.name);
    s->alone = true;
    return step_finish(s, arena_copy(p->arena, &config, sizeof config), in.columns);
}

/* A filter, a join or a limit may let an update's old row through and not its new one. */
static bool loses_replacements(const plan *node)
{
    while (node->class->reads && !node->class->drops_rows)
        node = plan_input(node, 0);
    return node->inputs.count > 1 || node->class->is_key == plan_is_input_key;
}

/* Brings each primary key's changes to one copy, in a form that leaves the right row there. */
static void connect_by_key(planner *p, const plan_sink *writer, stream in, step *sink_step)
{
    const char *setting = "table.exec.sink.upsert-materialize";
    slot_list slots = writer->sink->table.primary_key;
    column_list key = {0};

    for (uint32_t i = 0; i < slots.count; i++)
        LIST_PUSH(p->arena, key, writer->columns.items[slots.items[i]]);
    bool unique =
        plan_is_upsert_key(p, plan_input(&writer->base, 0), columns_in_list(p->arena, key));
    bool materializes =
        setting_is(p, setting, "FORCE") || (setting_is(p, setting, "AUTO") && !unique);

    if (!materializes && writer->sink->accepts == CHANGELOG_RETRACT) {
        step_input(sink_step, in, unique ? ROUTE_FORWARD : ROUTE_HASH, key);
        return;
    }
    changelog_config config = {writer->row, slots};
    bool deletes = unique && loses_replacements(plan_input(&writer->base, 0));
    step *s = step_new(p, &writer->base,
                       materializes ? &op_materialize
                       : deletes    ? &op_upsert_or_delete
                                    : &op_upsert);
    step_input(s, in, ROUTE_HASH, key);
    step_text(s, "by ");
    step_columns(s, key);
    s->state = materializes ? "the rows of each key" : NULL;
    s->unbounded = materializes;
    step_input(sink_step, step_finish(s, arena_copy(p->arena, &config, sizeof config), in.columns),
               ROUTE_FORWARD, (column_list){0});
}

static bool sink_build(planner *p, plan *node, column_set needed, stream *out, weir_error *err)
{
    const plan_sink *writer = (plan_sink *)node;
    step *s = step_new(p, node, writer->class->op);
    stream in;

    if (writer->sink->uses_watermark)
        plan_use_watermarks(p, node, false);
    if (!plan_build(p, plan_input(node, 0), columns_in_list(p->arena, writer->columns), &in, err))
        return false;
    in = enforce(p, writer, stream_pick(p, node, in, writer->columns, writer->row));
    if (node->traits.updates && writer->sink->table.primary_key.count)
        connect_by_key(p, writer, in, s);
    else
        step_input(s, in, ROUTE_FORWARD, (column_list){0});
    step_columns(s, writer->columns);
    s->label = arena_printf(p->arena, "sink %s", writer->sink->table.name);
    s->identity = s->label;
    s->max_copies = writer->sink->max_copies;
    s->alone = true;
    *out = step_finish(s, writer->sink, (column_list){0});
    return true;
}

static const plan_class sink_node_class = {NULL, sink_derive, sink_build};

plan *plan_sink_new(planner *p, plan *input, const sink_class *class, const sink_plan *sink,
                    const data_type *row, column_list columns)
{
    plan_sink *writer = plan_new(p, &sink_node_class, sizeof *writer, &input, 1, input->pos);

    *writer = (plan_sink){writer->base, class, sink, row, columns};
    return &writer->base;
}
