/* Identity, order and hashing of values of any type. The vectors compared have the same layout at
 * every level, and decimals the same scale.
 *
 * This is the sameness of grouping and DISTINCT, not of `=`: NULL is NULL, NaN is NaN, and -0.0 is
 * not 0.0. Maps are compared entry by entry, in order. */
#pragma once

#include "engine/data/vector.h"

/* NULL is lowest and NaN highest. Lists and rows go by their first difference. */
int value_compare(const vector *a, uint32_t i, const vector *b, uint32_t j);

/* Sets differs[k] where a[left[k]] and b[right[k]] are not the same; clears none. */
void vector_mark_differences(const vector *a, const uint32_t *left, const vector *b,
                             const uint32_t *right, uint32_t count, uint8_t *differs);

/* A hash of each row of these columns. It decides a key's group, so it is part of the stored
 * format and must never change. */
uint32_t *rows_hash(const vector *columns, uint32_t width, uint32_t count, arena *a);
uint64_t value_hash(const vector *v, uint32_t row);

/* The bits of a double as an integer of the same order, with every NaN alike. */
static inline int64_t real_order(double value)
{
    int64_t bits = 0x7FF8000000000000;

    if (!__builtin_isnan(value))
        memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static inline double real_of_order(int64_t order)
{
    int64_t bits = order < 0 ? order ^ INT64_MAX : order;
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}
