/* Operators that change the form of a changelog and leave its meaning alone. */
#pragma once

#include "engine/runtime/op.h"

typedef struct changelog_config {
    const data_type *row;
    slot_list key;
} changelog_config;

/* Holds every change, and emits the final table as inserts once the input has ended. It takes no
 * key, since a row is always retracted by the copy that added it. */
extern const op_class op_settle;

/* Turns upserts, which may repeat and need not say what they replace, into a retract stream. */
extern const op_class op_normalize;

/* Drops each -U, for an input that never has two rows with one key. */
extern const op_class op_upsert;
/* The same where a -U may be the last that is heard of its key: it becomes a delete unless its
 * replacement follows at once. */
extern const op_class op_upsert_or_delete;

/* Turns any retract stream into upserts. A key may have several rows for a while, as when a
 * replacement overtakes a retraction; the newest of them is the one that counts. */
extern const op_class op_materialize;
