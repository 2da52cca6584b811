/* An ordered collection, as a member of an entry: items sorted by their sub-key's bytes, and among
 * equal sub-keys in the order added. With empty sub-keys it is a plain queue, whose
 * items simply hang in a row.
 *
 * It is a treap whose priorities are hashes of the items' own numbers. Adding at the end, removing
 * an item and stepping to a neighbour take constant expected time; a search takes logarithmic.
 * An item stays where it is until it is removed.
 *
 *     item   [ state_item ][ value ][ sub-key ] */
#pragma once

#include "engine/state/store.h"

/* All zeros is empty. */
typedef struct state_list {
    state_ref root, first, last;
    uint32_t count;
} state_list;

typedef struct state_item {
    state_ref self, parent, child[2];
    uint32_t key_size, value_size;
} state_item;

/* Aligned to 8 bytes. */
static inline void *item_value(const state_item *item)
{
    return (void *)(item + 1);
}

static inline str item_key(const state_item *item)
{
    return (str){(const char *)(item + 1) + item->value_size, item->key_size};
}

/* Adds an item after those with the same sub-key. Its value is for the caller to fill. */
state_item *list_insert(state_store *store, state_list *list, str key, size_t value_size);
void list_remove(state_store *store, state_list *list, state_item *item);
void list_clear(state_store *store, state_list *list);
/* Between two lists of one entry. The item stays where it is. */
void list_move(const state_store *store, state_list *from, state_list *to, state_item *item);
/* The two halves of list_remove, between which the item can still be read. */
void list_detach(const state_store *store, state_list *list, state_item *item);
void item_release(state_store *store, const state_item *item);

/* These return NULL where there is no such item. */

/* The first item whose sub-key is not below `key`. */
state_item *list_seek(const state_store *store, const state_list *list, str key);
/* The first item with this sub-key. */
state_item *list_find(const state_store *store, const state_list *list, str key);
state_item *list_next(const state_store *store, const state_item *item);
state_item *list_previous(const state_store *store, const state_item *item);

static inline state_item *list_first(const state_store *store, const state_list *list)
{
    return list->first ? state_at(store, list->first) : NULL;
}

static inline state_item *list_last(const state_store *store, const state_list *list)
{
    return list->last ? state_at(store, list->last) : NULL;
}
