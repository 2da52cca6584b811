#include "engine/operators/enforce.h"

#include "engine/base/utf8.h"

static bool check_lengths(op *self, const vector *v, const field *column, weir_error *err)
{
    const data_type *type = column->type;
    bool exact = type->id == TYPE_CHAR || type->id == TYPE_BINARY;

    for (uint32_t i = 0; i < v->count; i++) {
        size_t length = type_is_text(type) ? utf8_length(v->strs[i]) : v->strs[i].size;

        if (vector_is_null(v, i) || length == (size_t)type->precision ||
            (!exact && length < (size_t)type->precision))
            continue;
        error_set(err, WEIR_E_DATA, ((const enforce_config *)self->config)->pos,
                  "column \"%s\" is %s, but a value of length %zu is being written to it",
                  column->name, type_name(type, self->scratch), length);
        error_hint(err, "SET 'table.exec.sink.type-length-enforcer' = 'TRIM_PAD' makes values fit");
        return false;
    }
    return true;
}

static bool enforce_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    const enforce_config *config = self->config;
    selection rows = selection_all(in->count);
    batch out;

    for (uint32_t k = 0; k < in->width; k++) {
        const field *column = &config->row->fields[k];
        const vector *v = &in->columns[k];

        if (config->checks_lengths && column->type->layout == LAYOUT_STR &&
            column->type->precision != TYPE_UNBOUNDED && !check_lengths(self, v, column, err))
            return false;
        if (column->type->nullable)
            continue;
        rows = vector_without_nulls(v, rows, self->scratch);
        if (rows.count < in->count && !config->drops_nulls) {
            error_set(err, WEIR_E_DATA, config->pos,
                      "column \"%s\" is NOT NULL, but a NULL is being written to it", column->name);
            error_hint(err,
                       "SET 'table.exec.sink.not-null-enforcer' = 'DROP' leaves such rows out");
            return false;
        }
    }
    op_count(self, COUNT_REJECTED, in->count - rows.count);
    batch_gather(&out, self->scratch, in, rows);
    return op_emit(self, &out, err);
}

const op_class op_enforce = {"enforce", .push = enforce_push, .before = BEFORE_PASSED};
