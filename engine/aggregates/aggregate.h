/* Aggregate functions. Each is a row in table.c that binds a call to an accumulator class. The
 * aggregator (aggregator.h) sees to NULLs, FILTER and DISTINCT, so a class only adds and takes
 * away values. */
#pragma once

#include "engine/expr/eval.h"
#include "engine/state/table.h"

typedef struct aggregate_call aggregate_call;

/* One call's work on one batch. */
typedef struct accumulation {
    const aggregate_call *call;
    state_store *store;
    arena *scratch;
    void *const *entries; /* each row's group; the accumulator lies at `offset` in it */
    uint32_t offset, count;
    bool one_group;        /* all the entries are the same */
    const vector *args;    /* absent when only results are wanted, and all weights are 0 */
    const int8_t *weights; /* 1 adds the row, -1 takes it away, 0 leaves it out */
    /* If set, gets the result as it stands after each row, from row `out_first` on. Its strings
     * must not point into state, which the next row may change. */
    vector *out;
    uint32_t out_first;
    expr_context *eval;
    weir_error *err; /* see accumulation_fault */
    bool *failed;
} accumulation;

/* An accumulator of all zeros has seen no rows. */
typedef struct accumulator_class {
    size_t size;
    void (*update)(const accumulation *a);
    /* Adds all that `from` has seen, as rows that came later. Only the call, the store and the
     * scratch of `a` are set. */
    void (*merge)(const accumulation *a, void *into, const void *from);
    state_member members[3]; /* its blobs and collections; the last stays empty */
    bool any_order;          /* the result does not depend on the order of the rows */
} accumulator_class;

/* How a result moves when more rows are added. */
typedef enum aggregate_drift {
    DRIFT_ANYWHERE,
    DRIFT_ONE_WAY, /* only up, or only down */
    DRIFT_TOWARD,  /* toward the result of those rows alone, and not past it */
} aggregate_drift;

typedef struct aggregate_function {
    const char *name; /* in upper case */
    uint32_t least_args, most_args;
    /* Checks and casts call->args, sets call->type, and chooses call->class for the case that
     * call->retracts says. It is called again once that is known. */
    bool (*bind)(const expr_env *env, aggregate_call *call, weir_error *err);
    const char *usage, *summary;
    bool has_null_rule; /* it takes IGNORE NULLS and RESPECT NULLS */
    const char *layout; /* of its accumulator, where its name and arguments do not settle that */
    aggregate_drift drift;
} aggregate_function;

struct aggregate_call {
    const aggregate_function *function;
    position pos;
    expr_list args;     /* over the operator's input */
    const expr *filter; /* or NULL */
    bool distinct;
    bool ignore_nulls, respect_nulls; /* as written */
    bool retracts;                    /* rows may be taken away again */

    /* Set by `bind`. */
    const data_type *type;
    const accumulator_class *class;
    bool keeps_nulls; /* otherwise a row with a NULL argument is left out */
    const void *prepared;
};

/* Ends with a NULL name. */
extern const aggregate_function aggregate_functions[];

/* NULL if there is none. `name` is in upper case. */
const aggregate_function *aggregate_find(const char *name);
/* Checks the number of arguments and calls the function's `bind`. */
MUST_CHECK bool aggregate_bind(const expr_env *env, aggregate_call *call, weir_error *err);
/* Whether a row may give it other values when it is offered again. */
bool aggregate_is_volatile(const aggregate_call *call);
/* For `bind`: fails with "SUM cannot take (STRING)". */
MUST_CHECK bool aggregate_refuse_args(const expr_env *env, const aggregate_call *call,
                                      weir_error *err);

/* For an `update` that has no result to give: the error to fill in. It may then leave a->out unset.
 */
static inline weir_error *accumulation_fault(const accumulation *a)
{
    *a->failed = true;
    return a->err;
}

/* For an `update` whose results grow with the group: faults once they are past the batch's limit.
 */
MUST_CHECK bool accumulation_fits(const accumulation *a);

/* For an `update` that finds its results packed (engine/data/pack.h): sets them in a->out. */
void accumulation_unpack(const accumulation *a, const char **results);

/* The body of an `update`. Given constant functions, it compiles to loops with no calls. */
typedef void accumulator_step(const accumulation *a, void *accumulator, uint32_t row, int weight);
typedef void accumulator_result(const accumulation *a, const void *accumulator, uint32_t out_row);

static ALWAYS_INLINE void accumulate(const accumulation *work, accumulator_step *step,
                                     accumulator_result *result)
{
    const accumulation a = *work; /* a copy cannot alias the accumulators */

    for (uint32_t i = 0; i < a.count; i++) {
        void *accumulator = (char *)a.entries[i] + a.offset;
        if (a.weights[i])
            step(&a, accumulator, i, a.weights[i]);
        if (a.out)
            result(&a, accumulator, a.out_first + i);
    }
}
