#include "engine/state/list.h"

enum { LEFT, RIGHT };

static uint32_t priority(state_ref item)
{
    uint64_t bits = item * 0x9E3779B97F4A7C15ULL;
    return (uint32_t)((bits ^ bits >> 29) * 0xBF58476D1CE4E5B9ULL >> 32);
}

static state_item *at(const state_store *store, state_ref item)
{
    return state_at(store, item);
}

static size_t item_size(const state_item *item)
{
    return sizeof *item + item->value_size + item->key_size;
}

/* Most sub-keys differ in their first eight bytes, which saves a call to memcmp. */
static int compare_keys(str a, str b)
{
    uint64_t left, right;

    if (a.size >= 8 && b.size >= 8) {
        memcpy(&left, a.data, 8);
        memcpy(&right, b.data, 8);
        if (left != right)
            return __builtin_bswap64(left) < __builtin_bswap64(right) ? -1 : 1;
    }
    return str_compare(a, b);
}

/* For a search. Both children are sent for while the item's sub-key is still on its way. */
static ALWAYS_INLINE state_item *visit(const state_store *store, state_ref next)
{
    state_item *item = at(store, next);

    for (int side = LEFT; side <= RIGHT; side++) {
        const state_item *child = at(store, item->child[side] ? item->child[side] : next);

        __builtin_prefetch(child);
        __builtin_prefetch((const char *)(child + 1) + item->value_size + 7);
    }
    return item;
}

/* The place that refers to this item. */
static state_ref *link_to(const state_store *store, state_list *list, const state_item *item)
{
    if (!item->parent)
        return &list->root;
    state_item *parent = at(store, item->parent);
    return &parent->child[parent->child[RIGHT] == item->self];
}

static void rotate_above_parent(const state_store *store, state_list *list, state_item *item)
{
    state_item *parent = at(store, item->parent);
    int side = parent->child[RIGHT] == item->self;
    state_ref between = item->child[!side];

    *link_to(store, list, parent) = item->self;
    item->parent = parent->parent;
    item->child[!side] = parent->self;
    parent->parent = item->self;
    parent->child[side] = between;
    if (between)
        at(store, between)->parent = parent->self;
}

static state_item *neighbour(const state_store *store, const state_item *item, int side)
{
    if (item->child[side]) {
        state_item *found = at(store, item->child[side]);
        while (found->child[!side])
            found = at(store, found->child[!side]);
        return found;
    }
    while (item->parent) {
        state_item *parent = at(store, item->parent);
        if (parent->child[side] != item->self)
            return parent;
        item = parent;
    }
    return NULL;
}

static state_ref number_of(const state_item *item)
{
    return item ? item->self : 0;
}

/* `key` is the item's own, which need not be read back. */
static ALWAYS_INLINE void link_item(const state_store *store, state_list *list, state_item *item,
                                    str key)
{
    state_ref self = item->self;
    state_item *parent = list_last(store, list);
    int side = RIGHT;

    if (parent && key.size + parent->key_size && compare_keys(key, item_key(parent)) < 0) {
        for (state_ref next = list->root; next; next = parent->child[side]) {
            parent = visit(store, next);
            side = compare_keys(key, item_key(parent)) >= 0;
        }
    }
    item->parent = number_of(parent);
    item->child[LEFT] = item->child[RIGHT] = 0;
    *(parent ? &parent->child[side] : &list->root) = self;
    if (!parent || (side == LEFT && item->parent == list->first))
        list->first = self;
    if (!parent || (side == RIGHT && item->parent == list->last))
        list->last = self;
    list->count++;

    while (key.size && item->parent && priority(self) > priority(item->parent))
        rotate_above_parent(store, list, item);
}

state_item *list_insert(state_store *store, state_list *list, str key, size_t value_size)
{
    state_ref self = state_alloc(store, sizeof(state_item) + value_size + key.size);
    state_item *item = at(store, self);

    *item = (state_item){self, .key_size = (uint32_t)key.size, (uint32_t)value_size};
    str_put((char *)item_value(item) + value_size, key);
    link_item(store, list, item, key);
    return item;
}

void list_detach(const state_store *store, state_list *list, state_item *item)
{
    if (list->first == item->self)
        list->first = number_of(neighbour(store, item, RIGHT));
    if (list->last == item->self)
        list->last = number_of(neighbour(store, item, LEFT));
    while (item->child[LEFT] && item->child[RIGHT]) {
        int side = priority(item->child[RIGHT]) > priority(item->child[LEFT]);
        rotate_above_parent(store, list, at(store, item->child[side]));
    }
    state_ref heir = item->child[LEFT] | item->child[RIGHT];
    *link_to(store, list, item) = heir;
    if (heir)
        at(store, heir)->parent = item->parent;
    list->count--;
}

void item_release(state_store *store, const state_item *item)
{
    state_release(store, item->self, item_size(item));
}

void list_remove(state_store *store, state_list *list, state_item *item)
{
    list_detach(store, list, item);
    item_release(store, item);
}

void list_move(const state_store *store, state_list *from, state_list *to, state_item *item)
{
    list_detach(store, from, item);
    link_item(store, to, item, item_key(item));
}

void list_clear(state_store *store, state_list *list)
{
    for (state_ref next = list->root; next;) {
        state_item *item = at(store, next);
        state_ref *below = &item->child[!item->child[LEFT]];

        if (*below) {
            next = *below;
            *below = 0;
        } else {
            next = item->parent;
            item_release(store, item);
        }
    }
    *list = (state_list){0};
}

state_item *list_seek(const state_store *store, const state_list *list, str key)
{
    state_item *found = NULL;

    for (state_ref next = list->root; next;) {
        state_item *item = visit(store, next);
        bool below = compare_keys(item_key(item), key) < 0;

        found = below ? found : item;
        next = item->child[below];
    }
    return found;
}

state_item *list_find(const state_store *store, const state_list *list, str key)
{
    state_item *item = list_seek(store, list, key);
    return item && str_equal(item_key(item), key) ? item : NULL;
}

state_item *list_next(const state_store *store, const state_item *item)
{
    return neighbour(store, item, RIGHT);
}

state_item *list_previous(const state_store *store, const state_item *item)
{
    return neighbour(store, item, LEFT);
}
