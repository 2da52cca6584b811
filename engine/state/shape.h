/* The layout of an entry: bytes without pointers, some of which are members that refer to further
 * blocks. With it, whole entries are freed and copied without knowing what they mean. */
#pragma once

#include "engine/base/buffer.h"
#include "engine/state/list.h"
#include "engine/state/set.h"

typedef enum member_kind { MEMBER_NONE, MEMBER_BLOB, MEMBER_LIST, MEMBER_SET } member_kind;

typedef struct state_shape state_shape;

typedef struct state_member {
    member_kind kind;
    uint32_t offset;
    uint32_t value_size;      /* of a set's entries, which have no members themselves */
    const state_shape *items; /* of a list's values, if they have members */
} state_member;

/* Nothing but a member may refer to a block, since a copy's blocks have other numbers. */
struct state_shape {
    uint32_t size;
    LIST(state_member) members;
};

/* Adds `size` bytes with these members, whose offsets count from their start, and returns where
 * they lie in the entry. The members end with MEMBER_NONE, or are NULL. */
uint32_t shape_add(state_shape *shape, arena *a, size_t size, const state_member *members);
/* Adds an array of lists. */
void shape_add_lists(state_shape *shape, arena *a, uint32_t count);
/* Releases what an entry's members hold, and clears its value. */
void shape_clear(const state_shape *shape, state_store *store, void *entry);

/* Appends an entry's value and all that its members hold. */
void shape_save(const state_shape *shape, const state_store *store, const void *entry, buffer *out);
/* Makes a copy of a saved entry in `entry`, which holds nothing, and returns the end of it. */
const char *shape_load(const state_shape *shape, state_store *store, const char *saved,
                       void *entry);
