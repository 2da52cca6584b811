#include "engine/operators/stateless.h"

static bool calc_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    const calc_config *config = self->config;
    selection rows = selection_all(in->count);
    batch out;

    if (config->condition && !expr_select(config->condition, &self->eval, in, rows, &rows, err))
        return false;
    return rows.count == 0 || (expr_eval_all(config->outputs, &self->eval, in, rows, &out, err) &&
                               op_emit(self, &out, err));
}

static bool calc_repeats(const void *config, uint32_t *port, uint32_t *slot)
{
    const expr *output = ((const calc_config *)config)->outputs.items[*slot];

    *port = 0;
    *slot = output->index;
    return output->kind == EXPR_COLUMN;
}

static bool expand_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    const expand_config *variants = self->config;
    arena_mark mark = arena_here(self->scratch);
    batch out;

    for (uint32_t i = 0; i < variants->count; i++) {
        if (!expr_eval_all(variants->items[i], &self->eval, in, selection_all(in->count), &out,
                           err) ||
            !op_emit(self, &out, err))
            return false;
        arena_rewind(self->scratch, mark);
    }
    return true;
}

static bool union_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    return op_emit(self, in, err);
}

static bool values_run(op *self, weir_error *err)
{
    const values_config *config = self->config;
    const expr *const *cell = config->cells.items;
    const batch nothing = {.count = 1};
    batch out;

    batch_init(&out, self->scratch, config->row, config->rows);
    for (uint32_t i = 0; i < out.count; i++) {
        for (uint32_t k = 0; k < out.width; k++) {
            vector value;
            if (!expr_eval(*cell++, &self->eval, &nothing, selection_all(1), &value, err))
                return false;
            vector_set(&out.columns[k], self->scratch, i, &value, 0);
        }
    }
    return op_emit(self, &out, err);
}

const op_class op_calc = {"calc", .push = calc_push, .repeats = calc_repeats,
                          .before = BEFORE_PASSED};
const op_class op_expand = {"expand", .push = expand_push};
const op_class op_union = {"union", .push = union_push, .before = BEFORE_PASSED};
const op_class op_values = {"values", .run = values_run};
