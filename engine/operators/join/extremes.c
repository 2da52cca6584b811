/* An existence join whose one condition compares a value of each side. The right side's extremes
 * then decide every answer, so a left row counts one partner at most, and a right row is tried only
 * against the left rows for which it is the only one. */
#include "engine/operators/join/regular_rows.h"

/* That of a right row, from its sub-key. */
static str bound_of(const join_probe *p, const state_item *item)
{
    size_t packed_size = item->value_size - join_header_size(p->config, 1);

    return range_reversed((str){item_key(item).data, item->key_size - packed_size},
                          p->self->scratch);
}

/* The least key past all that start with this one. */
static str key_after(str key, arena *a)
{
    while (key.data[key.size - 1] == (char)0xFF)
        key.size--;
    uint8_t *bytes = arena_copy(a, key.data, key.size);

    bytes[key.size - 1]++;
    return (str){(const char *)bytes, key.size};
}

bool extremes_narrow(const join_probe *p, uint32_t row, const state_list *others)
{
    range_place *place = &p->places[row];
    bool differs = p->config->extremes == EXTREMES_BOTH;

    if (others->count == 0) {
        place->bound.size = differs ? 0 : place->bound.size;
        return true;
    }
    str best = bound_of(p, list_first(p->store, others));

    if (!differs) {
        place->from = p->config->range.inclusive ? key_after(best, p->self->scratch) : best;
        return true;
    }
    if (str_equal(best, place->bound) || !str_equal(best, bound_of(p, list_last(p->store, others))))
        return false;
    place->from = place->bound = best;
    return true;
}

state_item *extremes_next(const join_probe *p, const state_list *rights, const state_item *item)
{
    if (!item)
        return list_first(p->store, rights);
    state_item *last = list_last(p->store, rights);

    return p->config->extremes == EXTREMES_BOTH && item != last ? last : NULL;
}
