/* COUNT, SUM and AVG. */
#include "engine/aggregates/families.h"

#include "engine/values/decimal.h"

enum { LEAST_MEAN_SCALE = 6 };

typedef struct int_sum {
    int64_t count;
    uint64_t total;
} int_sum;

typedef struct real_sum {
    int64_t count;
    double total;
} real_sum;

/* Wraps at 128 bits and counts the wraps, so that a total which overflows and is then reduced again
 * is still right. */
typedef struct wide_sum {
    int64_t count, wraps;
    int128 total;
} wide_sum;

/* Adds every weight, even 0, since a branch on a FILTER would often be mispredicted. */
static void count_update(const accumulation *work)
{
    const accumulation a = *work;

    if (a.one_group && !a.out) {
        int32_t total = 0;

        for (uint32_t i = 0; i < a.count; i++)
            total += a.weights[i];
        *(int64_t *)((char *)a.entries[0] + a.offset) += total;
        return;
    }
    for (uint32_t i = 0; i < a.count; i++) {
        int64_t *count = (int64_t *)((char *)a.entries[i] + a.offset);
        *count += a.weights[i];
        if (a.out)
            a.out->ints[a.out_first + i] = *count;
    }
}

static void count_merge(const accumulation *a, void *into, const void *from)
{
    *(int64_t *)into += *(const int64_t *)from;
}

static void int_step(const accumulation *a, void *accumulator, uint32_t row, int weight)
{
    int_sum *sum = accumulator;

    sum->count += weight;
    sum->total += (uint64_t)a->args[0].ints[row] * (uint64_t)weight;
}

static void int_merge(const accumulation *a, void *into, const void *from)
{
    ((int_sum *)into)->count += ((const int_sum *)from)->count;
    ((int_sum *)into)->total += ((const int_sum *)from)->total;
}

static void int_total(const accumulation *a, const void *accumulator, uint32_t out)
{
    const int_sum *sum = accumulator;

    if (sum->count)
        a->out->ints[out] = integer_wrap(sum->total, type_integer_bits(a->call->type));
    else
        vector_set_null(a->out, a->scratch, out);
}

static void int_mean(const accumulation *a, const void *accumulator, uint32_t out)
{
    const int_sum *sum = accumulator;

    if (sum->count > 0)
        a->out->ints[out] = (int64_t)sum->total / sum->count;
    else
        vector_set_null(a->out, a->scratch, out);
}

static double rounded_as(const data_type *type, double value)
{
    return type->id == TYPE_FLOAT ? (double)(float)value : value;
}

/* With no rows left, what remains of the total is only rounding error. */
static void real_step(const accumulation *a, void *accumulator, uint32_t row, int weight)
{
    real_sum *sum = accumulator;

    sum->count += weight;
    sum->total = sum->count ? sum->total + a->args[0].reals[row] * weight : 0;
}

/* SUM keeps a FLOAT total in single precision, as Flink does; AVG does not. */
static void real_total_step(const accumulation *a, void *accumulator, uint32_t row, int weight)
{
    real_step(a, accumulator, row, weight);
    ((real_sum *)accumulator)->total = rounded_as(a->call->type, ((real_sum *)accumulator)->total);
}

static void real_merge(const accumulation *a, void *into, const void *from)
{
    ((real_sum *)into)->count += ((const real_sum *)from)->count;
    ((real_sum *)into)->total += ((const real_sum *)from)->total;
}

static void real_result(const accumulation *a, const real_sum *sum, double divisor, uint32_t out)
{
    if (sum->count)
        a->out->reals[out] = rounded_as(a->call->type, sum->total / divisor);
    else
        vector_set_null(a->out, a->scratch, out);
}

static void real_total(const accumulation *a, const void *accumulator, uint32_t out)
{
    real_result(a, accumulator, 1, out);
}

static void real_mean(const accumulation *a, const void *accumulator, uint32_t out)
{
    real_result(a, accumulator, (double)((const real_sum *)accumulator)->count, out);
}

static void wide_add(wide_sum *sum, int128 value)
{
    __int128 total;

    if (__builtin_add_overflow(sum->total, value, &total))
        sum->wraps += value < 0 ? -1 : 1;
    sum->total = total;
}

static void wide_step(const accumulation *a, void *accumulator, uint32_t row, int weight)
{
    ((wide_sum *)accumulator)->count += weight;
    wide_add(accumulator, a->args[0].wides[row] * weight);
}

static void wide_merge(const accumulation *a, void *into, const void *from)
{
    const wide_sum *other = from;

    ((wide_sum *)into)->count += other->count;
    ((wide_sum *)into)->wraps += other->wraps;
    wide_add(into, other->total);
}

static bool wide_is_valid(const wide_sum *sum)
{
    return sum->count && !sum->wraps && decimal_fits(sum->total, DECIMAL_MAX_PRECISION);
}

static void wide_total(const accumulation *a, const void *accumulator, uint32_t out)
{
    if (wide_is_valid(accumulator))
        a->out->wides[out] = ((const wide_sum *)accumulator)->total;
    else
        vector_set_null(a->out, a->scratch, out);
}

static void wide_mean(const accumulation *a, const void *accumulator, uint32_t out)
{
    const wide_sum *sum = accumulator;

    if (!wide_is_valid(sum) ||
        !decimal_divide(sum->total, a->call->args.items[0]->type->scale, sum->count, 0,
                        a->call->type->scale, &a->out->wides[out]))
        vector_set_null(a->out, a->scratch, out);
}

static void sum_ints(const accumulation *a)
{
    accumulate(a, int_step, int_total);
}

static void sum_reals(const accumulation *a)
{
    accumulate(a, real_total_step, real_total);
}

static void sum_wides(const accumulation *a)
{
    accumulate(a, wide_step, wide_total);
}

static void average_ints(const accumulation *a)
{
    accumulate(a, int_step, int_mean);
}

static void average_reals(const accumulation *a)
{
    accumulate(a, real_step, real_mean);
}

static void average_wides(const accumulation *a)
{
    accumulate(a, wide_step, wide_mean);
}

static const accumulator_class count_class = {sizeof(int64_t), count_update, count_merge,
                                              .any_order = true};
static const accumulator_class sum_classes[] = {
    [LAYOUT_INT] = {sizeof(int_sum), sum_ints, int_merge, .any_order = true},
    [LAYOUT_REAL] = {sizeof(real_sum), sum_reals, real_merge, .any_order = true},
    [LAYOUT_WIDE] = {sizeof(wide_sum), sum_wides, wide_merge, .any_order = true},
};
static const accumulator_class mean_classes[] = {
    [LAYOUT_INT] = {sizeof(int_sum), average_ints, int_merge, .any_order = true},
    [LAYOUT_REAL] = {sizeof(real_sum), average_reals, real_merge, .any_order = true},
    [LAYOUT_WIDE] = {sizeof(wide_sum), average_wides, wide_merge, .any_order = true},
};

static bool bind_numeric(const expr_env *env, aggregate_call *call,
                         const accumulator_class *classes, int32_t least_scale, weir_error *err)
{
    const data_type *type = call->args.items[0]->type;

    if (!type_is_numeric(type))
        return aggregate_refuse_args(env, call, err);
    if (type->id == TYPE_DECIMAL)
        type = type_decimal(env->arena, DECIMAL_MAX_PRECISION, MAX(type->scale, least_scale));
    call->type = type_with_nullable(env->arena, type, true);
    call->class = &classes[type->layout];
    return true;
}

bool aggregate_bind_count(const expr_env *env, aggregate_call *call, weir_error *err)
{
    call->type = type_with_nullable(env->arena, type_plain(TYPE_BIGINT), false);
    call->class = &count_class;
    return true;
}

bool aggregate_bind_count_distinct(const expr_env *env, aggregate_call *call, weir_error *err)
{
    call->distinct = true;
    return aggregate_bind_count(env, call, err);
}

bool aggregate_bind_sum(const expr_env *env, aggregate_call *call, weir_error *err)
{
    return bind_numeric(env, call, sum_classes, 0, err);
}

bool aggregate_bind_avg(const expr_env *env, aggregate_call *call, weir_error *err)
{
    return bind_numeric(env, call, mean_classes, LEAST_MEAN_SCALE, err);
}
