/* The first index starts with a tally, whose sub-key is empty. Any other item is
 *
 *     [ state_item ][ the size of the name ][ the range's sub-key ][ name ] */
#include "engine/operators/join/index.h"

#include <stdlib.h>

#include "engine/data/pack.h"

/* An index is given up for a row once it has named this small a share of the rows that would else
 * be tried. A name costs several tries, so this bounds what is wasted. */
enum { SHARE = 32 };

static uint32_t *number_in(const state_item *item)
{
    return item_value(item);
}

static str name_in(const state_item *item)
{
    return (str){item_key(item).data + item->key_size - *number_in(item), *number_in(item)};
}

/* The tally counts searches, up to the one that builds the indexes. */
static bool is_built(const state_store *store, indexed_rows side)
{
    return side.indexes->count && *number_in(list_first(store, side.indexes)) > FEW_SEARCHES;
}

static void insert(op *self, state_list *index, const range_place *place, const state_item *row)
{
    if (place->key.size == 0)
        return;
    arena_mark mark = arena_here(self->scratch);
    str key = arena_concat(self->scratch, place->key, item_key(row));

    if (!list_find(op_store(self), index, key))
        *number_in(list_insert(op_store(self), index, key, sizeof(uint32_t))) = row->key_size;
    arena_rewind(self->scratch, mark);
}

static void build(const index_probe *x, indexed_rows other)
{
    const state_store *store = op_store(x->self);
    arena_mark mark = arena_here(x->self->scratch);

    for (uint32_t i = 0; i < x->join->indexed.count; i++) {
        const range_place *place =
            range_places_in(&x->join->indexed.items[i], !x->port, x->self,
                            x->join->sides[!x->port].row, x->header, other.rows);

        for (state_item *row = list_first(store, other.rows); row; row = list_next(store, row))
            insert(x->self, &other.indexes[i], place++, row);
        arena_rewind(x->self->scratch, mark);
    }
}

static bool is_ready_for_search(const index_probe *x, indexed_rows other)
{
    state_store *store = op_store(x->self);

    if (x->join->indexed.count == 0 || other.rows->count <= SHORT_LIST)
        return false;
    if (other.indexes->count == 0)
        *number_in(list_insert(store, other.indexes, (str){0}, sizeof(uint32_t))) = 0;
    if (!is_built(store, other) && ++*number_in(list_first(store, other.indexes)) > FEW_SEARCHES)
        build(x, other);
    return is_built(store, other);
}

static const range_place *place_of(index_probe *x, uint32_t range, uint32_t row)
{
    arena *scratch = x->self->scratch;

    if (!x->places)
        x->places = arena_zalloc(scratch, x->join->indexed.count * sizeof(range_place *));
    if (!x->places[range]) {
        x->places[range] = ARENA_ARRAY(scratch, range_place, x->kept->count);
        range_places(&x->join->indexed.items[range], x->port, &x->self->eval, x->kept, x->rows,
                     x->places[range]);
    }
    return &x->places[range][row];
}

/* Lists the first row of each name, up to `limit`, and says if that is all. */
static bool list_named(index_probe *x, indexed_rows other, uint32_t row, uint32_t limit)
{
    state_store *store = op_store(x->self);

    x->named.count = 0;
    for (uint32_t i = 0; i < x->join->indexed.count; i++) {
        const join_range *range = &x->join->indexed.items[i];
        const range_place *place = place_of(x, i, row);
        state_list *index = &other.indexes[i];

        for (state_item *item = range_next(range, store, index, place, NULL), *next; item;
             item = next) {
            state_item *named = list_find(store, other.rows, name_in(item));

            next = range_next(range, store, index, place, item);
            if (!named)
                list_remove(store, index, item);
            else if (x->named.count == limit)
                return false;
            else
                LIST_PUSH(x->self->scratch, x->named, named);
        }
    }
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return str_compare(item_key(*(state_item *const *)a), item_key(*(state_item *const *)b));
}

/* A row may be in several ranges, and equal rows may share a name. */
static void take_named(index_probe *x)
{
    state_item **named = x->named.items;

    x->found.count = x->taken = 0;
    if (x->named.count > 1)
        qsort((void *)named, x->named.count, sizeof(state_item *), compare_names);
    for (uint32_t i = 0; i < x->named.count; i++) {
        if (i && named[i] == named[i - 1])
            continue;
        for (state_item *row = named[i]; row && str_equal(item_key(row), item_key(named[i]));
             row = list_next(op_store(x->self), row))
            LIST_PUSH(x->self->scratch, x->found, row);
    }
}

str index_new_key(op *self, const state_list *rows, str start)
{
    const state_store *store = op_store(self);
    const state_item *before = list_last(store, rows);
    char serial[SORTED_INT_BYTES];
    str key = arena_concat(self->scratch, start, sorted_int(serial, INT64_MAX));

    if (before && str_compare(item_key(before), key) > 0)
        before = list_previous(store, list_seek(store, rows, key));
    bool follows = before && memcmp(item_key(before).data, key.data, start.size) == 0;
    sorted_int((char *)key.data + start.size,
               follows ? sorted_int_value(item_key(before).data + start.size) + 1 : 0);
    return key;
}

void index_add(index_probe *x, indexed_rows own, uint32_t row, const state_item *item)
{
    index_tidy(op_store(x->self), x->join, own);
    for (uint32_t i = 0; i < x->join->indexed.count && is_built(op_store(x->self), own); i++)
        insert(x->self, &own.indexes[i], place_of(x, i, row), item);
}

void index_tidy(state_store *store, const join_config *join, indexed_rows side)
{
    bool is_stale = false;

    for (uint32_t i = 0; i < join->indexed.count; i++)
        is_stale |= side.indexes[i].count / 2 > side.rows->count + SHORT_LIST;
    for (uint32_t i = 0; is_stale && i < join->indexed.count; i++)
        list_clear(store, &side.indexes[i]);
}

bool index_find(index_probe *x, indexed_rows other, uint32_t row, uint32_t limit)
{
    const state_store *store = op_store(x->self);
    uint32_t most = other.rows->count / SHARE;
    state_item *item = list_first(store, other.rows);

    if (is_ready_for_search(x, other)) {
        bool is_all = list_named(x, other, row, MIN(limit, most));

        if (is_all || limit < most) {
            take_named(x);
            return is_all;
        }
    }
    for (x->found.count = x->taken = 0; item && x->found.count < limit;
         item = list_next(store, item))
        LIST_PUSH(x->self->scratch, x->found, item);
    return !item;
}

bool index_find_few(index_probe *x, indexed_rows other, uint32_t row, uint32_t others)
{
    if (!is_ready_for_search(x, other) || !list_named(x, other, row, others / SHARE))
        return false;
    take_named(x);
    return true;
}
