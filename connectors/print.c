#include "connectors/print.h"

#include "connectors/options.h"
#include "connectors/outlet.h"
#include "engine/values/show.h"

const option_spec print_options[] = {
    {"print-identifier", OPTION_TEXT, NULL, "Text that starts each line."},
    {"standard-error", OPTION_BOOLEAN, "false", "Writes to standard error."},
    {"sink.parallelism", OPTION_POSITIVE, NULL, "The most copies that write."},
    {NULL},
};

const option_spec blackhole_options[] = {{NULL}};

typedef struct printer {
    outlet *outlet;
    const char *identifier;
    buffer lines;
} printer;

static bool print_plan(sink_plan *plan, weir_error *err)
{
    if (!connector_check_options(&plan->table, print_options, NULL, 0, err))
        return false;
    int64_t copies = options_number(&plan->table.options, print_options, "sink.parallelism");
    plan->max_copies = (uint32_t)MIN(copies, UINT32_MAX);
    plan->accepts = CHANGELOG_RETRACT;
    return true;
}

static bool print_open(op *self, weir_error *err)
{
    const options *given = &((const sink_plan *)self->config)->table.options;
    printer *p = self->state;

    (void)err;
    p->identifier = options_text(given, print_options, "print-identifier");
    p->outlet =
        options_number(given, print_options, "standard-error") ? outlet_stderr() : outlet_stdout();
    return true;
}

static void add_line(printer *p, const table_spec *table, const batch *in, uint32_t row)
{
    if (p->identifier && *p->identifier) {
        buffer_add_cstr(&p->lines, p->identifier);
        buffer_add(&p->lines, STR("> "));
    }
    buffer_add_cstr(&p->lines, change_name(batch_kind(in, row)));
    buffer_add_byte(&p->lines, '[');
    for (uint32_t i = 0; i < table->row->field_count; i++) {
        if (i)
            buffer_add(&p->lines, STR(", "));
        value_print(&in->columns[i], row, table->env->zone, &p->lines);
    }
    buffer_add(&p->lines, STR("]\n"));
}

static bool print_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    const sink_plan *plan = self->config;
    printer *p = self->state;

    (void)port;
    p->lines.size = 0;
    for (uint32_t row = 0; row < in->count; row++)
        add_line(p, &plan->table, in, row);
    return outlet_write(p->outlet, self->task, buffer_str(&p->lines), err);
}

static bool print_drain(op *self, weir_error *err)
{
    const printer *p = self->state;
    return outlet_drain(p->outlet, self->task, err);
}

static void print_close(op *self)
{
    printer *p = self->state;
    buffer_deinit(&p->lines);
}

static const op_class op_print = {"print",
                                  sizeof(printer),
                                  .open = print_open,
                                  .push = print_push,
                                  .finish = print_drain,
                                  .snapshot = print_drain,
                                  .close = print_close};

const sink_class print_sink = {print_plan, &op_print};

static bool blackhole_plan(sink_plan *plan, weir_error *err)
{
    plan->accepts = CHANGELOG_RETRACT;
    return connector_check_options(&plan->table, blackhole_options, NULL, 0, err);
}

static bool blackhole_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    return true;
}

static const op_class op_blackhole = {"blackhole", .push = blackhole_push,
                                      .before = BEFORE_IGNORED};

const sink_class blackhole_sink = {blackhole_plan, &op_blackhole};
