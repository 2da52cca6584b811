/* Rows that are kept just before their sort keys, and so leave out the columns that those hold.
 *
 *     [ the other kept columns, packed ][ sort key ] */
#pragma once

#include "engine/operators/order/order.h"

typedef struct keyed_form {
    const order_config *config;
    slot_list others;
    const data_type *other_row;
    uint32_t key_count; /* up to the last key that is a kept column */
    uint32_t *sources;  /* for each kept column, its place among all the keys and then the others */
} keyed_form;

keyed_form keyed_form_of(const order_config *config, arena *a);
/* Makes the kept columns. It moves the places, and strings may point into the rows. */
void keyed_unpack(const keyed_form *form, const char **places, uint32_t count, vector *columns,
                  arena *a);
