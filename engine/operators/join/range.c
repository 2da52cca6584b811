#include "engine/operators/join/range.h"

#include <math.h>

#include "engine/data/pack.h"

/* A sort key starts with a tag, which is the same for all values but NULL. */
enum { TAG_BYTES = 1, NUMBER_BYTES = sizeof(uint128), NUMBER_BITS = 8 * NUMBER_BYTES };

/* The sub-key of a wild row. No group or tag is as high. */
#define WILD STR("\xFF")

static bool is_wild(str key)
{
    return key.size && key.data[0] == WILD.data[0];
}

static uint128 number_of(str sort_key)
{
    uint128 number = 0;

    for (size_t i = TAG_BYTES; i < TAG_BYTES + NUMBER_BYTES; i++)
        number = number << 8 | (i < sort_key.size ? (uint8_t)sort_key.data[i] : 0);
    return number;
}

/* The number of bits in the interval's width. */
static uint8_t group_of(uint128 start, uint128 end)
{
    uint128 width = end > start ? end - start : 0;
    uint64_t high = (uint64_t)(width >> 64);

    if (width == 0)
        return 0;
    return (uint8_t)(high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)width));
}

/* Gives the values' sort keys in the order of each side. */
static void sort_keys_of(const join_range *range, const vector *values, const str *keys[2],
                         arena *a)
{
    for (uint32_t port = 0; port < 2; port++)
        keys[port] = comparison_keys(values, port != range->lower, a);
}

static bool matches_nothing(const vector *values, uint32_t i)
{
    return vector_is_null(values, i) ||
           (values->type->layout == LAYOUT_REAL && isnan(values->reals[i]));
}

static bool evaluate(const join_range *range, uint32_t port, expr_context *eval, const batch *kept,
                     selection rows, vector *values, vector *ends, weir_error *err)
{
    vector interval[2];

    if (!expr_eval(range->values[port], eval, kept, rows, values, err))
        return false;
    if (!range->distance)
        return !range->is_band || expr_eval(range->ends[port], eval, kept, rows, ends, err);
    if (!distance_intervals(range->distance, port, values, eval, kept, rows, interval, err))
        return false;
    *values = interval[port != range->lower];
    *ends = interval[port == range->lower];
    return true;
}

static bool is_in_range(const join_range *range, const range_place *place, const state_item *item)
{
    size_t start = range->is_band;
    int order = memcmp(item_key(item).data + start, place->bound.data,
                       MIN(item->key_size - start, place->bound.size));

    return order < 0 || (order == 0 && range->inclusive);
}

static uint8_t group_in(const state_item *item)
{
    return (uint8_t)item_key(item).data[0];
}

/* The first row, in this group or a later one, whose interval can reach the place's end. */
static state_item *seek_in_group(const state_store *store, const state_list *rows,
                                 const range_place *place, uint8_t group)
{
    uint128 widest = group ? ~(uint128)0 >> (NUMBER_BITS - group) : 0;
    char key[1 + TAG_BYTES + NUMBER_BYTES] = {(char)group, place->bound.data[0]};
    size_t size = 1 + TAG_BYTES;

    for (uint128 rest = place->end - MIN(place->end, widest); rest; rest <<= 8)
        key[size++] = (char)(rest >> (NUMBER_BITS - 8));
    return list_seek(store, rows, (str){key, size});
}

/* The first row from `next` on that is in the band, or wild. */
static state_item *next_in_band(const join_range *range, const state_store *store,
                                const state_list *rows, const range_place *place, int entered,
                                state_item *next)
{
    while (next && !is_wild(item_key(next))) {
        if (group_in(next) != entered) {
            entered = group_in(next);
            next = seek_in_group(store, rows, place, (uint8_t)entered);
        } else if (is_in_range(range, place, next)) {
            break;
        } else {
            next = list_seek(store, rows, (str){(const char[]){(char)(entered + 1)}, 1});
        }
    }
    return next;
}

bool range_exact_places(const join_range *range, uint32_t port, expr_context *eval,
                        const batch *kept, selection rows, range_place *places, weir_error *err)
{
    const str *value_keys[2], *end_keys[2];
    vector values, ends;

    if (!evaluate(range, port, eval, kept, rows, &values, &ends, err))
        return false;
    sort_keys_of(range, &values, value_keys, eval->scratch);
    if (range->is_band)
        sort_keys_of(range, &ends, end_keys, eval->scratch);
    for (uint32_t i = 0; i < rows.count; i++) {
        range_place *place = &places[selection_at(rows, i)];
        str own = value_keys[port][i];

        if (matches_nothing(&values, i) || (range->is_band && matches_nothing(&ends, i))) {
            *place = (range_place){0};
        } else if (range->is_band) {
            char *key = arena_alloc(eval->scratch, 1 + own.size);

            key[0] = (char)group_of(number_of(own), number_of(end_keys[port][i]));
            str_put(key + 1, own);
            *place = (range_place){
                {key, 1 + own.size}, value_keys[!port][i], number_of(end_keys[!port][i])};
        } else {
            *place = (range_place){own, value_keys[!port][i]};
            place->from = range->is_point ? place->bound : place->from;
        }
    }
    return true;
}

void range_places(const join_range *range, uint32_t port, expr_context *eval, const batch *kept,
                  selection rows, range_place *places)
{
    weir_error unused;

    if (range_exact_places(range, port, eval, kept, rows, places, &unused))
        return;
    for (uint32_t i = 0; i < rows.count; i++) {
        uint32_t row = selection_at(rows, i);

        if (!range_exact_places(range, port, eval, kept, (selection){&row, 1}, places, &unused))
            places[row] = (range_place){WILD};
    }
}

const range_place *range_places_in(const join_range *range, uint32_t port, op *self,
                                   const data_type *row, size_t header, const state_list *list)
{
    const state_store *store = op_store(self);
    arena *scratch = self->scratch;
    batch kept = {ARENA_ARRAY(scratch, vector, row->field_count), row->field_count, list->count};
    const char **packed = ARENA_ARRAY(scratch, const char *, kept.count);
    range_place *places = ARENA_ARRAY(scratch, range_place, kept.count);
    const state_item *item = list_first(store, list);

    for (uint32_t i = 0; item; item = list_next(store, item))
        packed[i++] = (const char *)item_value(item) + header;
    rows_unpack(packed, kept.count, row, kept.columns, scratch);
    range_places(range, port, &self->eval, &kept, selection_all(kept.count), places);
    return places;
}

str range_reversed(str key, arena *a)
{
    char *bytes = arena_copy(a, key.data, key.size);

    for (size_t i = TAG_BYTES; i < key.size; i++)
        bytes[i] = (char)~bytes[i];
    return (str){bytes, key.size};
}

state_item *range_next(const join_range *range, const state_store *store, const state_list *rows,
                       const range_place *place, const state_item *item)
{
    state_item *next = item ? list_next(store, item) : list_first(store, rows);

    if (!next || place->key.size == 0)
        return NULL;
    if (!item && (place->from.size || next->key_size == 0))
        next = list_seek(store, rows, place->from.size ? place->from : STR("\0"));
    if (!next || is_wild(place->key) || is_wild(item_key(next)))
        return next;
    if (range->is_band)
        return next_in_band(range, store, rows, place, item ? group_in(item) : -1, next);
    if (is_in_range(range, place, next))
        return next;
    return is_wild(item_key(list_last(store, rows))) ? list_seek(store, rows, WILD) : NULL;
}
