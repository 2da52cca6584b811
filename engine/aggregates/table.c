#include "engine/aggregates/families.h"

const aggregate_function aggregate_functions[] = {
    {"COUNT", 0, UINT32_MAX, aggregate_bind_count, "COUNT(*), COUNT(x, ...)",
     "The number of rows, or of those in which no argument is NULL.", .drift = DRIFT_ONE_WAY},
    {"SUM", 1, 1, aggregate_bind_sum, "SUM(n)", "The total. Integers wrap at their own width."},
    {"AVG", 1, 1, aggregate_bind_avg, "AVG(n)", "The mean. That of integers is truncated.",
     .drift = DRIFT_TOWARD},
    {"MIN", 1, 1, aggregate_bind_min, "MIN(x)", "The least value.", .drift = DRIFT_ONE_WAY},
    {"MAX", 1, 1, aggregate_bind_max, "MAX(x)", "The greatest value.", .drift = DRIFT_ONE_WAY},
    {"$SUM0", 1, 1, aggregate_bind_sum0, "$SUM0(n)", "The total, and 0 where SUM is NULL."},
    {"VAR_POP", 1, 1, aggregate_bind_var_pop, "VAR_POP(n)",
     "The population variance, in the type that AVG has."},
    {"VAR_SAMP", 1, 1, aggregate_bind_var_samp, "VAR_SAMP(n)",
     "The sample variance; NULL for one value."},
    {"VARIANCE", 1, 1, aggregate_bind_var_samp, "VARIANCE(n)", "The same as VAR_SAMP."},
    {"STDDEV_POP", 1, 1, aggregate_bind_stddev_pop, "STDDEV_POP(n)", "The square root of VAR_POP."},
    {"STDDEV_SAMP", 1, 1, aggregate_bind_stddev_samp, "STDDEV_SAMP(n)",
     "The square root of VAR_SAMP."},
    {"STDDEV", 1, 1, aggregate_bind_stddev_samp, "STDDEV(n)", "The same as STDDEV_SAMP."},
    {"PERCENTILE", 2, 3, aggregate_bind_percentile, "PERCENTILE(n, fraction[, frequency])",
     "The exact percentile, interpolated, for a fraction from 0 to 1 or an array of them."},
    {"APPROX_COUNT_DISTINCT", 1, 1, aggregate_bind_count_distinct, "APPROX_COUNT_DISTINCT(x)",
     "The number of different values. It is exact, and keeps them all."},
    {"FIRST_VALUE", 1, 1, aggregate_bind_first, "FIRST_VALUE(x) [RESPECT NULLS]",
     "The first value to arrive that is not NULL.", .has_null_rule = true},
    {"LAST_VALUE", 1, 1, aggregate_bind_last, "LAST_VALUE(x) [RESPECT NULLS]",
     "The last value to arrive that is not NULL.", .has_null_rule = true},
    {"SINGLE_VALUE", 1, 1, aggregate_bind_single, "SINGLE_VALUE(x)",
     "The value of the only row. A second row is an error."},
    {"LISTAGG", 1, 2, aggregate_bind_listagg, "LISTAGG(s[, separator])",
     "The strings in order of arrival, by default with commas between."},
    {"ARRAY_AGG", 1, 1, aggregate_bind_array, "ARRAY_AGG(x [IGNORE NULLS])",
     "The values in order of arrival, NULLs included.", .has_null_rule = true},
    {"COLLECT", 1, 1, aggregate_bind_collect, "COLLECT(x)", "A multiset of the values."},
    {"JSON_ARRAYAGG", 1, 2, aggregate_bind_json_array, "JSON_ARRAYAGG(x [NULL ON NULL])",
     "A JSON array of the values in order of arrival."},
    {"JSON_OBJECTAGG", 2, 3, aggregate_bind_json_object,
     "JSON_OBJECTAGG([KEY] key VALUE x [ABSENT ON NULL])",
     "A JSON object, with its keys sorted. A repeated or NULL key is an error."},
    {0},
};

const aggregate_function *aggregate_find(const char *name)
{
    for (const aggregate_function *f = aggregate_functions; f->name; f++) {
        if (strcmp(f->name, name) == 0)
            return f;
    }
    return NULL;
}

bool aggregate_bind(const expr_env *env, aggregate_call *call, weir_error *err)
{
    const aggregate_function *f = call->function;

    if (call->args.count < f->least_args || call->args.count > f->most_args)
        return aggregate_refuse_args(env, call, err);
    if ((call->ignore_nulls || call->respect_nulls) && !f->has_null_rule)
        return FAIL(err, WEIR_E_QUERY, call->pos, "%s takes neither IGNORE NULLS nor RESPECT NULLS",
                    f->name);
    call->args = expr_list_of(env->arena, call->args.items, call->args.count);
    return f->bind(env, call, err);
}

bool aggregate_is_volatile(const aggregate_call *call)
{
    for (uint32_t i = 0; i < call->args.count; i++) {
        if (call->args.items[i]->is_volatile)
            return true;
    }
    return call->filter && call->filter->is_volatile;
}

bool aggregate_refuse_args(const expr_env *env, const aggregate_call *call, weir_error *err)
{
    buffer given = buffer_in(env->arena);

    for (uint32_t i = 0; i < MIN(call->args.count, 12U); i++)
        buffer_printf(&given, "%s%s", i ? ", " : "",
                      type_name(call->args.items[i]->type, env->arena));
    error_set(err, WEIR_E_TYPE, call->pos, "%s cannot take (%s)", call->function->name,
              buffer_cstr(&given));
    error_hint(err, "write %s; CAST changes an argument's type", call->function->usage);
    return false;
}
