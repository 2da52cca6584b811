#include "engine/operators/order/order.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/operators/window/window.h"

static XXH128_hash_t identity_of(str sort_key, str row)
{
    return XXH3_128bits_withSeed(row.data, row.size, XXH3_64bits(sort_key.data, sort_key.size));
}

static str sub_key(arena *a, str sort_key, int64_t number)
{
    char *bytes = arena_alloc(a, sort_key.size + SORTED_INT_BYTES);

    sorted_int(str_put(bytes, sort_key), number);
    return (str){bytes, sort_key.size + SORTED_INT_BYTES};
}

state_keys order_partitions(const order_config *config, const batch *in, arena *a)
{
    return state_keys_of(batch_pick(in, a, config->partition), config->partition.count, in->count,
                         a);
}

const str *order_sort_keys(const order_config *config, const batch *in, arena *a)
{
    return rows_sort_keys(batch_pick(in, a, config->keys), config->orders, config->keys.count,
                          in->count, a);
}

const str *order_pack(slot_list slots, pack_form form, const batch *in, selection rows, arena *a)
{
    batch kept = {batch_pick(in, a, slots), slots.count, in->count}, chosen;

    batch_gather(&chosen, a, &kept, rows.count == in->count ? selection_all(rows.count) : rows);
    return rows_pack_as(form, chosen.columns, chosen.width, chosen.count, a);
}

const int64_t *order_due_times(op *self, const order_config *config, const batch *in, batch *open)
{
    int64_t *due = ARENA_ARRAY(self->scratch, int64_t, in->count);

    if (config->timing == ORDER_AT_END) {
        *open = *in;
        for (uint32_t i = 0; i < in->count; i++)
            due[i] = WATERMARK_END;
        return due;
    }
    batch_gather(open, self->scratch, in,
                 window_rows_in_time(self, &config->window, in, config->time));
    const int64_t *ends = open->columns[config->time].ints;
    for (uint32_t i = 0; i < open->count; i++)
        due[i] =
            i && ends[i] == ends[i - 1] ? due[i - 1] : window_closing_ms(&config->window, ends[i]);
    return due;
}

str arrivals_add(arrivals *all, op *self, const order_config *config, str sort_key, str row)
{
    int64_t number = config->newest_first ? -all->count++ : all->count++;

    if (config->retracts) {
        XXH128_hash_t identity = identity_of(sort_key, row);
        *(int64_t *)item_value(list_insert(op_store(self), &all->numbers,
                                           (str){(const char *)&identity, sizeof identity},
                                           sizeof number)) = number;
    }
    return sub_key(self->scratch, sort_key, number);
}

str arrivals_take(arrivals *all, op *self, str sort_key, str row)
{
    XXH128_hash_t identity = identity_of(sort_key, row);
    state_item *item =
        list_find(op_store(self), &all->numbers, (str){(const char *)&identity, sizeof identity});

    if (!item)
        return (str){0};
    int64_t number = *(const int64_t *)item_value(item);
    list_remove(op_store(self), &all->numbers, item);
    return sub_key(self->scratch, sort_key, number);
}
