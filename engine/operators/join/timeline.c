#include "engine/operators/join/timeline.h"

void timelines_open(timelines *t, op *self, uint32_t more_lists)
{
    static const state_member sides[] = {{MEMBER_LIST, offsetof(timeline, rows[0])},
                                         {MEMBER_LIST, offsetof(timeline, rows[1])},
                                         {0}};

    shape_add(&t->shape, self->arena, sizeof(timeline), sides);
    shape_add_lists(&t->shape, self->arena, more_lists);
    table_init(&t->table, op_store(self), &t->shape);
    timers_init(&t->timers, op_store(self));
}

arrivals arrivals_of(op *self, const join_config *join, uint32_t port, const batch *in,
                     selection rows)
{
    const join_side *side = &join->sides[port];
    arena *scratch = self->scratch;

    return (arrivals){
        join,
        port,
        join_kept(side, in, scratch),
        state_keys_of(batch_pick(in, scratch, side->keys), side->keys.count, in->count, scratch),
        rows,
        arena_zalloc(scratch, in->count * sizeof(void *))};
}

state_item **arrivals_keep(op *self, const arrivals *a, const int64_t *times, size_t header)
{
    arena *scratch = self->scratch;
    state_store *store = op_store(self);
    state_item **items = ARENA_ARRAY(scratch, state_item *, a->kept.count);
    char **places = ARENA_ARRAY(scratch, char *, a->rows.count);
    batch stored;

    batch_gather(&stored, scratch, &a->kept, a->rows);
    const size_t *sizes =
        rows_measure(stored.columns, stored.width, stored.count, PACK_PLAIN, scratch);
    for (uint32_t i = 0; i < stored.count; i++) {
        uint32_t row = selection_at(a->rows, i);
        state_list *list = &((timeline *)a->entries[row])->rows[a->port];
        char time[SORTED_INT_BYTES];
        str key = times ? sorted_int(time, times[row]) : (str){0};

        if (a->join->indexed.count)
            key = index_new_key(self, list, key);
        items[row] = list_insert(store, list, key, header + sizes[i]);
        places[i] = (char *)memset(item_value(items[row]), 0, header) + header;
    }
    rows_write(stored.columns, stored.width, stored.count, PACK_PLAIN, places);
    return items;
}

state_item *timeline_seek(const state_store *store, const state_list *rows, int64_t time_ms)
{
    char time[SORTED_INT_BYTES];
    return list_seek(store, rows, sorted_int(time, time_ms));
}

/* A later timer is left where it is, and passed over when its time comes. */
void timeline_wake(timelines *t, timeline *entry, state_timer timer, arena *scratch)
{
    if (entry->has_timer && entry->due_ms <= timer.at_ms)
        return;
    entry->has_timer = true;
    entry->due_ms = timer.at_ms;
    timers_add(&t->timers, timer, scratch);
}

timeline *timelines_take_due(timelines *t, int64_t now_ms, state_timer *timer, arena *scratch)
{
    while (timers_take_due(&t->timers, now_ms, timer, scratch)) {
        timeline *entry = table_find(&t->table, table_space(&t->table, 0), timer->key, timer->hash);

        if (entry && entry->has_timer && entry->due_ms == timer->at_ms) {
            entry->has_timer = false;
            return entry;
        }
    }
    return NULL;
}

void timelines_remove(timelines *t, timeline *entry, uint32_t hash)
{
    table_remove(&t->table, table_space(&t->table, 0), entry, hash);
}
