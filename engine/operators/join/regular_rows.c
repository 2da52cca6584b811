#include "engine/operators/join/regular_rows.h"

#include "engine/data/pack.h"

/* Until a new row's partners have been counted, its count is this plus its place in the batch. */
#define UNCOUNTED 0x80000000U

/* Inputs often end together. Freeing a side waits until enough rows have come since to show that
 * the job goes on. */
enum { BYTES_FOR_AN_ARRIVAL = 1024 };
/* Expired rows are freed a little at a time, in one round of the keys for each TTL. */
enum { ALARMS_IN_A_ROUND = 16, SHORTEST_PERIOD_MS = 50 };

enum { AHEAD = 8 };

typedef struct hashed_entry {
    join_entry *entry;
    uint32_t hash;
} hashed_entry;

static void add_to_index(const join_probe *p, uint32_t row, const state_item *item)
{
    if (p->index)
        index_add(p->index, join_entry_side(p->config, p->entries[row], p->port), row, item);
}

static void append_rows(const join_probe *p, selection rows)
{
    arena *scratch = p->self->scratch;
    size_t header = join_header_size(p->config, p->port);
    bool counts = join_counts_partners(p->config, p->port);
    char **places = ARENA_ARRAY(scratch, char *, rows.count);
    batch stored;

    batch_gather(&stored, scratch, &p->kept, rows);
    const size_t *sizes =
        rows_measure(stored.columns, stored.width, rows.count, PACK_TIGHT, scratch);
    for (uint32_t i = 0; i < rows.count; i++) {
        uint32_t row = selection_at(rows, i);
        state_list *list = probe_list(p, row, p->port);

        if (i + AHEAD < rows.count)
            __builtin_prefetch(
                list_last(p->store, probe_list(p, selection_at(rows, i + AHEAD), p->port)));
        bool ordered = p->places && (p->config->extremes ||
                                     join_is_ordered(p->config, list_last(p->store, list)));
        str key = ordered ? p->places[row].key : (str){0};
        state_item *item = list_insert(
            p->store, list, p->index ? index_new_key(p->self, list, key) : key, header + sizes[i]);

        places[i] = (char *)item_value(item) + header;
        add_to_index(p, row, item);
        join_row_renew(p->self, p->port, item);
        if (counts)
            p->items[row] = item;
    }
    rows_write(stored.columns, stored.width, rows.count, PACK_TIGHT, places);
}

static str sub_key_of(const join_probe *p, uint32_t row, str packed)
{
    return p->places ? arena_concat(p->self->scratch, p->places[row].key, packed) : packed;
}

static state_item *insert_row(const join_probe *p, uint32_t row, str key, str packed)
{
    size_t header = join_header_size(p->config, p->port);
    str value = p->places ? packed : (str){0};
    state_item *item = list_insert(p->store, probe_list(p, row, p->port), key, header + value.size);

    str_put((char *)item_value(item) + header, value);
    add_to_index(p, row, item);
    return item;
}

static void apply_change(const join_probe *p, uint32_t row, str packed)
{
    state_list *list = probe_list(p, row, p->port);
    str key = sub_key_of(p, row, packed);
    bool counts = join_counts_partners(p->config, p->port);

    if (!probe_retracts(p, row)) {
        state_item *item = insert_row(p, row, key, packed);

        join_row_renew(p->self, p->port, item);
        if (counts) {
            *probe_count(p, item) = UNCOUNTED + row;
            p->items[row] = item;
        }
        return;
    }
    state_item *item = list_find(p->store, list, key);
    if (!item && p->config->ttl_ms[p->port]) /* it has expired, and its pairs are still out there */
        return;
    if (!item) {
        p->ignored[row] = true;
        p->entries[row] = NULL;
        return;
    }
    if (counts && *probe_count(p, item) >= UNCOUNTED)
        p->items[*probe_count(p, item) - UNCOUNTED] = NULL;
    list_remove(p->store, list, item);
}

/* Returns whether the row can change an answer, which only the first of its kind to come or the
 * last to go can. */
static bool count_copy(const join_probe *p, uint32_t row, str packed)
{
    state_list *list = probe_list(p, row, p->port);
    str key = sub_key_of(p, row, packed);
    state_item *item = list_find(p->store, list, key);

    if (probe_retracts(p, row)) {
        if (!item || --*probe_count(p, item) > 0)
            return false;
        list_remove(p->store, list, item);
        return !p->config->extremes || extremes_narrow(p, row, list);
    }
    bool matters = item || !p->config->extremes || extremes_narrow(p, row, list);
    bool is_first = !item || join_row_has_expired(p->self, p->port, item);
    if (!item)
        item = insert_row(p, row, key, packed);
    if (is_first)
        *probe_count(p, item) = 1;
    else
        *probe_count(p, item) += p->config->join.sides[p->port].retracts; /* else none will go */
    join_row_renew(p->self, p->port, item);
    return is_first && matters;
}

static void apply_changes(const join_probe *p)
{
    const str *packed = rows_pack(p->kept.columns, p->kept.width, p->kept.count, p->self->scratch);
    bool distinct = join_counts_copies(p->config, p->port);

    for (uint32_t row = 0; row < p->kept.count; row++) {
        if (!p->entries[row])
            continue;
        if (!distinct)
            apply_change(p, row, packed[row]);
        else if (!count_copy(p, row, packed[row]))
            p->entries[row] = NULL;
    }
}

/* Rows that can match nothing are dropped on the way. */
static void order_list(const join_probe *p, uint32_t port, state_list *list)
{
    arena_mark mark = arena_here(p->self->scratch);
    const range_place *place =
        range_places_in(&p->config->range, port, p->self, p->config->join.sides[port].row,
                        join_header_size(p->config, port), list);
    state_list ordered = {0};

    for (const state_item *item = list_first(p->store, list); item;
         item = list_next(p->store, item), place++) {
        if (place->key.size)
            memcpy(item_value(list_insert(p->store, &ordered, place->key, item->value_size)),
                   item_value(item), item->value_size);
    }
    list_clear(p->store, list);
    *list = ordered;
    ((join_rows *)p->self->state)->may_have_order = true;
    arena_rewind(p->self->scratch, mark);
}

bool join_rows_open(op *self, weir_error *err)
{
    static const state_member members[] = {{MEMBER_LIST, offsetof(join_entry, rows[0])},
                                           {MEMBER_LIST, offsetof(join_entry, rows[1])},
                                           {0}};
    const regular_join_config *config = self->config;
    join_rows *s = self->state;

    shape_add(&s->shape, self->arena, sizeof(join_entry), members);
    shape_add_lists(&s->shape, self->arena, index_list_count(&config->join));
    table_init(&s->table, op_store(self), &s->shape);
    return true;
}

/* The length of a side's own list says how many of its rows have searched, if it keeps them all. */
bool join_rows_place(join_probe *p, selection *rows, weir_error *err)
{
    const regular_join_config *config = p->config;
    const join_rows *s = p->self->state;
    bool always = join_finds_rows(config, 0) || join_finds_rows(config, 1);
    bool keeps_all = !always && !p->other_ended;
    uint32_t *index = ARENA_ARRAY(p->self->scratch, uint32_t, rows->count), count = 0;

    for (uint32_t i = 0; i < rows->count; i++) {
        uint32_t row = selection_at(*rows, i);

        if (!p->entries[row])
            continue;
        state_list *own = probe_list(p, row, p->port), *other = probe_list(p, row, !p->port);
        if (other->count > SHORT_LIST && (!keeps_all || own->count > FEW_SEARCHES) &&
            !join_is_ordered(config, list_first(p->store, other)))
            order_list(p, !p->port, other);
        index[count] = row;
        count +=
            always || (s->may_have_order && (join_is_ordered(config, list_first(p->store, other)) ||
                                             join_is_ordered(config, list_last(p->store, own))));
    }
    if (count == 0)
        return true;
    p->places = ARENA_ARRAY(p->self->scratch, range_place, p->kept.count);
    if (!config->extremes)
        range_places(&config->range, p->port, &p->self->eval, &p->kept, (selection){index, count},
                     p->places);
    else if (!range_exact_places(&config->range, p->port, &p->self->eval, &p->kept,
                                 (selection){index, count}, p->places, err))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (p->places[index[i]].key.size == 0)
            p->entries[index[i]] = NULL;
    }
    count = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        index[count] = selection_at(*rows, i);
        count += p->entries[index[count]] != NULL;
    }
    *rows = (selection){index, count};
    return true;
}

void join_rows_keep(const join_probe *p, selection rows)
{
    if (join_finds_rows(p->config, p->port))
        apply_changes(p);
    else if (!p->other_ended)
        append_rows(p, rows);
}

/* Removals would disturb a scan of what is in memory, so they wait as long as they can. */
bool join_rows_drop_side(op *self, uint32_t port, uint32_t arrivals, weir_error *err)
{
    const regular_join_config *config = self->config;
    join_rows *s = self->state;
    state_space *space = table_space(&s->table, 0);
    LIST(hashed_entry) empty = {0};
    arena_mark mark = arena_here(self->scratch);
    set_cursor cursor = {0};

    s->arrivals[port] += arrivals;
    if (s->arrivals[port] <
        state_store_bytes(s->table.store) / BYTES_FOR_AN_ARRIVAL + space->on_disk)
        return true;
    while (!s->dropped[port]) {
        void *found;

        s->dropped[port] = !table_scan(&s->table, space, &cursor, &found, 1);
        if (!s->dropped[port]) {
            list_clear(s->table.store, &((join_entry *)found)->rows[port]);
            index_tidy(s->table.store, &config->join, join_entry_side(config, found, port));
            if (join_entry_is_empty(found))
                LIST_PUSH(self->scratch, empty, (hashed_entry){found, cursor.hash});
            if (!op_should_unpin(self))
                continue;
        }
        for (uint32_t i = 0; i < empty.count; i++)
            table_remove(&s->table, space, empty.items[i].entry, empty.items[i].hash);
        empty.count = 0;
        if (!op_unpin(self, err))
            return false;
    }
    arena_rewind(self->scratch, mark);
    return true;
}

void join_rows_plan_expiry(op *self)
{
    const int64_t *ttl_ms = ((const regular_join_config *)self->config)->ttl_ms;

    for (uint32_t port = 0; port < 2; port++) {
        if (ttl_ms[port])
            op_set_alarm(self, op_now(self) + MAX(ttl_ms[port] / ALARMS_IN_A_ROUND,
                                                  (int64_t)SHORTEST_PERIOD_MS));
    }
}

static void remove_expired(op *self, uint32_t port, state_list *list)
{
    const regular_join_config *config = self->config;
    state_store *store = op_store(self);
    bool oldest_first =
        !join_finds_rows(config, port) && !join_is_ordered(config, list_first(store, list));

    for (state_item *item = list_first(store, list), *next; item; item = next) {
        next = list_next(store, item);
        if (join_row_has_expired(self, port, item))
            list_remove(store, list, item);
        else if (oldest_first)
            return;
    }
}

/* Removals move other entries, so a round may miss a few; the next one finds them. */
bool join_rows_expire(op *self, weir_error *err)
{
    const regular_join_config *config = self->config;
    join_rows *s = self->state;
    state_space *space = table_space(&s->table, 0);

    for (uint64_t left = table_space_size(space) / ALARMS_IN_A_ROUND + 1; left > 0;) {
        void *found;

        if (!table_scan(&s->table, space, &s->expiry, &found, 1)) {
            s->expiry = (set_cursor){0};
            break;
        }
        join_entry *entry = found;
        for (uint32_t port = 0; port < 2; port++) {
            if (config->ttl_ms[port])
                remove_expired(self, port, &entry->rows[port]);
        }
        if (join_entry_is_empty(entry))
            table_remove(&s->table, space, entry, s->expiry.hash);
        else
            left--;
        if (op_should_unpin(self) && !op_unpin(self, err))
            return false;
    }
    if (table_space_size(space))
        join_rows_plan_expiry(self);
    return true;
}
