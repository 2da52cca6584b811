#include "engine/expr/coerce.h"

#include "engine/functions/casts/cast.h"

static const data_type *common_number(arena *a, const data_type *left, const data_type *right)
{
    const data_type *wider = left->id > right->id ? left : right;

    if (wider->id == TYPE_FLOAT && (left->id == TYPE_DECIMAL || right->id == TYPE_DECIMAL))
        return type_plain(TYPE_DOUBLE);
    if (wider->id != TYPE_DECIMAL)
        return wider;
    int32_t whole = MAX(left->precision - left->scale, right->precision - right->scale);
    int32_t scale = MIN(MAX(left->scale, right->scale), DECIMAL_MAX_PRECISION - whole);

    return type_decimal(a, whole + scale, scale);
}

static const data_type *common_nested(arena *a, const data_type *left, const data_type *right)
{
    if (left->id != right->id || left->field_count != right->field_count)
        return NULL;
    data_type *common = arena_copy(a, left, sizeof *left);
    field *fields = arena_copy(a, left->fields, left->field_count * sizeof *fields);

    for (uint32_t i = 0; i < left->field_count; i++) {
        if (!(fields[i].type = type_common(a, fields[i].type, right->fields[i].type)))
            return NULL;
    }
    common->fields = fields;
    return common;
}

/* Leaves the outer nullability to the caller. */
static const data_type *common_shape(arena *a, const data_type *left, const data_type *right)
{
    int32_t precision = MAX(left->precision, right->precision);

    if (left->id == TYPE_NULL || right->id == TYPE_NULL)
        return left->id == TYPE_NULL ? right : left;
    if (type_is_nested(left))
        return common_nested(a, left, right);
    if (type_same(left, right))
        return left;
    if (type_is_numeric(left) && type_is_numeric(right))
        return common_number(a, left, right);
    if (type_is_text(left) && type_is_text(right))
        return type_sized(a, TYPE_VARCHAR, precision);
    if (type_is_binary(left) && type_is_binary(right))
        return type_sized(a, TYPE_VARBINARY, precision);
    if (left->id == right->id || (type_is_timestamp(left) && type_is_timestamp(right)))
        return type_sized(a, left->id, precision);
    if (left->id == TYPE_DATE && type_is_timestamp(right))
        return right;
    return type_is_timestamp(left) && right->id == TYPE_DATE ? left : NULL;
}

const data_type *type_common(arena *a, const data_type *left, const data_type *right)
{
    const data_type *common = common_shape(a, left, right);
    return common ? type_with_nullable(a, common, left->nullable || right->nullable) : NULL;
}

bool type_assignable(const data_type *from, const data_type *to)
{
    if (from->id == TYPE_NULL)
        return true;
    if (type_is_nested(to)) {
        bool fits = from->id == to->id && from->field_count == to->field_count;

        for (uint32_t i = 0; fits && i < to->field_count; i++)
            fits = type_assignable(from->fields[i].type, to->fields[i].type);
        return fits;
    }
    if (type_is_numeric(to))
        return type_is_numeric(from) && (from->id <= to->id || to->id == TYPE_DECIMAL);
    if (type_is_timestamp(to))
        return type_is_timestamp(from);
    if (from->id == TYPE_TIMESTAMP)
        return to->id == TYPE_DATE || to->id == TYPE_TIME;
    return from->id == to->id || (from->id == TYPE_CHAR && to->id == TYPE_VARCHAR) ||
           (from->id == TYPE_BINARY && to->id == TYPE_VARBINARY);
}

bool expr_cast(const expr_env *env, const expr *e, const data_type *to, position pos,
               const expr **out, weir_error *err)
{
    return cast_bind(env, e, to, CAST_STRICT, pos, out, err);
}

bool expr_try_cast(const expr_env *env, const expr *e, const data_type *to, position pos,
                   const expr **out, weir_error *err)
{
    return cast_bind(env, e, to, CAST_TRY, pos, out, err);
}

const expr *expr_uncast(const expr *e)
{
    while (expr_is_call(e, "CAST") && type_is_numeric(e->type)) {
        const data_type *from = expr_arg(e, 0)->type;

        if (!type_is_numeric(from) || from->id > e->type->id ||
            (e->type->id == TYPE_DECIMAL && from->scale > e->type->scale))
            break;
        e = expr_arg(e, 0);
    }
    return e;
}

static bool has_room_for(const data_type *to, const data_type *from)
{
    if (type_is_integer(from) && type_is_approximate(to))
        return from->id <= (to->id == TYPE_FLOAT ? TYPE_SMALLINT : TYPE_INT);
    if (type_is_approximate(from) || type_is_integer(to))
        return type_is_numeric(from) && type_is_numeric(to) && from->id <= to->id;
    if (type_is_numeric(from) && to->id == TYPE_DECIMAL)
        return from->scale <= to->scale &&
               from->precision - from->scale <= to->precision - to->scale;
    return from->precision <= to->precision &&
           (type_is_text(from)     ? to->id == TYPE_VARCHAR
            : type_is_binary(from) ? to->id == TYPE_VARBINARY
                                   : type_is_timestamp(from) && to->id == from->id);
}

const expr *expr_unwiden(const expr *e)
{
    while (expr_is_call(e, "CAST") && has_room_for(e->type, expr_arg(e, 0)->type))
        e = expr_arg(e, 0);
    return e;
}

bool expr_unify(const expr_env *env, const expr **items, uint32_t count, const char *what,
                const data_type **common, weir_error *err)
{
    const data_type *so_far = count ? items[0]->type : type_plain(TYPE_NULL);

    for (uint32_t i = 1; i < count; i++) {
        const data_type *next = type_common(env->arena, so_far, items[i]->type);

        if (!next) {
            error_set(err, WEIR_E_TYPE, items[i]->pos, "%s cannot mix the types %s and %s", what,
                      type_name(so_far, env->arena), type_name(items[i]->type, env->arena));
            error_hint(err, "CAST one of them to the other's type");
            return false;
        }
        so_far = next;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!expr_cast(env, items[i], so_far, items[i]->pos, &items[i], err))
            return false;
        so_far =
            type_with_nullable(env->arena, so_far, so_far->nullable || items[i]->type->nullable);
    }
    *common = so_far;
    return true;
}
