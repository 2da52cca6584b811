/* Flink's rules for moving between types. */
#pragma once

#include "engine/expr/expr.h"

/* The narrowest type that holds both, as for the branches of CASE or the sides of UNION; nullable
 * if either is. NULL if there is none. */
const data_type *type_common(arena *a, const data_type *left, const data_type *right);
/* Whether INSERT casts a value of this type to a column of that one without being asked. */
bool type_assignable(const data_type *from, const data_type *to);

/* CAST(e AS to). The result is nullable if `e` is, whatever `to` says. Returns `e` itself when
 * there is nothing to do. */
MUST_CHECK bool expr_cast(const expr_env *env, const expr *e, const data_type *to, position pos,
                          const expr **out, weir_error *err);
MUST_CHECK bool expr_try_cast(const expr_env *env, const expr *e, const data_type *to, position pos,
                              const expr **out, weir_error *err);
/* Looks through the casts that keep a number, but for the rounding of a FLOAT. */
const expr *expr_uncast(const expr *e);
/* Looks through the casts that keep any two values apart. */
const expr *expr_unwiden(const expr *e);

/* Casts the items, in place, to their common type, and returns that type. `what` names the
 * construct in the error when there is none. Strings are not padded. */
MUST_CHECK bool expr_unify(const expr_env *env, const expr **items, uint32_t count,
                           const char *what, const data_type **common, weir_error *err);
