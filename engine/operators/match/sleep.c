/* Puts aside attempts that differ in their past, for as long as each row merely adds to their loop.
 *
 * Each loop has a list of sleepers, and each watch that has a key lists them by that, or by their
 * entry into the loop if it looks at the ends. A sleeper that a watch picks for a row takes in the
 * rows that it has missed, and is offered this one like any other attempt. So a watch may wake too
 * many, but never too few. A party sleeps and wakes together.
 *
 *     name      [ the first row ][ the first row in the loop ]
 *     sleeper   sub-key [ name ]
 *               value [ attempt ][ for each watch, the size of its sub-key there and the bytes ]
 *     watched   sub-key [ the key's sort key, or the first row in the loop ][ name ] */
#include <math.h>
#include <stdlib.h>

#include "engine/operators/match/search.h"

enum { NAME_BYTES = 2 * SORTED_INT_BYTES };

typedef LIST(attempt *) attempt_list;

static state_list *sleepers_in(const search *s, const partition *p, uint32_t loop)
{
    return (state_list *)(void *)((char *)p + s->sleepers) + loop;
}

static state_list *watched_by(const search *s, const partition *p, uint32_t watch)
{
    return sleepers_in(s, p, s->config->pattern.variables.count) + watch;
}

static attempt *copy_of(const search *s, const state_item *sleeper)
{
    return arena_copy(s->self->scratch, item_value(sleeper), s->attempt_shape.size);
}

static void extend(const search *s, attempt *a, uint32_t variable, int64_t end)
{
    a->variable = variable;
    for (uint32_t v = variable; v < s->config->pattern.variables.count; v++)
        a->ends[v] = (uint32_t)(end - a->first);
}

static void remove_sleeper(const search *s, const lane *l, state_item *sleeper)
{
    state_store *store = s->table.store;
    const attempt *a = item_value(sleeper);
    const char *at = (const char *)a + s->attempt_shape.size;

    for (uint32_t w = 0; w < s->config->watches.count; w++) {
        state_list *watched = watched_by(s, l->partition, w);
        uint32_t size;

        memcpy(&size, at, sizeof size);
        if (size)
            list_remove(store, watched, list_find(store, watched, (str){at + sizeof size, size}));
        at += sizeof size + size;
    }
    list_remove(store, sleepers_in(s, l->partition, a->variable), sleeper);
}

static str name_of(const search *s, const attempt *a)
{
    char *name = arena_alloc(s->self->scratch, NAME_BYTES);

    sorted_int(name, a->first);
    sorted_int(name + SORTED_INT_BYTES, a->first + attempt_rows(s, a, a->variable).first);
    return (str){name, NAME_BYTES};
}

/* The attempt's sub-key for each watch, or NULL if it cannot sleep. A key that is NULL meets no
 * condition, and so need not be watched. */
static str *find_keys(search *s, const lane *l, attempt *a)
{
    const match_config *config = s->config;
    str *keys = arena_zalloc(s->self->scratch, config->watches.count * sizeof *keys);
    str name = name_of(s, a);
    bool is_watched = false;
    weir_error unused;
    batch key;

    for (uint32_t w = 0; w < config->watches.count; w++) {
        const match_watch *watch = &config->watches.items[w];

        if (watch->loop != a->variable)
            continue;
        if (attempt_rows(s, a, a->variable).count < MAX(watch->settled, (uint32_t)CROWD) ||
            !terms_evaluate(s, &watch->key, &(subject){l, a}, 1, &key, &unused))
            return NULL;
        is_watched = true;
        if (watch->ends.exprs.count)
            keys[w] = (str){name.data + SORTED_INT_BYTES, SORTED_INT_BYTES};
        else if (watch->orders && !vector_is_null(key.columns, 0))
            keys[w] = *comparison_keys(key.columns, false, s->self->scratch);
        if (keys[w].size)
            keys[w] = arena_concat(s->self->scratch, keys[w], name);
    }
    return is_watched ? keys : NULL;
}

static void add_sleeper(const search *s, const lane *l, const attempt *a, const str *keys)
{
    buffer value = buffer_in(s->self->scratch);

    buffer_add(&value, (str){(const char *)a, s->attempt_shape.size});
    for (uint32_t w = 0; w < s->config->watches.count; w++) {
        buffer_add(&value,
                   (str){(const char *)&(uint32_t){(uint32_t)keys[w].size}, sizeof(uint32_t)});
        buffer_add(&value, keys[w]);
        if (keys[w].size)
            list_insert(s->table.store, watched_by(s, l->partition, w), keys[w], 0);
    }
    memcpy(item_value(list_insert(s->table.store, sleepers_in(s, l->partition, a->variable),
                                  name_of(s, a), value.size)),
           value.data, value.size);
}

static bool fall_asleep(search *s, const lane *l, party p)
{
    if (s->config->watches.count == 0 || p.first->complete || p.first->next_follower)
        return false;
    str **keys = ARENA_ARRAY(s->self->scratch, str *, p.count);

    for (uint32_t i = 0; i < p.count; i++) {
        if (!(keys[i] = find_keys(s, l, party_member(s, p, i))))
            return false;
    }
    for (uint32_t i = 0; i < p.count; i++)
        add_sleeper(s, l, party_member(s, p, i), keys[i]);
    return true;
}

static bool catch_up(const search *s, const lane *l, attempt *a, weir_error *err)
{
    int64_t missed = a->first + attempt_length(s, a);

    extend(s, a, a->variable, l->offered);
    for (uint32_t i = 0; i < s->config->aggregates.count; i++) {
        uint32_t variable = s->config->aggregates.items[i].variable;

        if (s->aggregates[i].running && (variable == a->variable || variable == MATCH_WHOLE) &&
            !summaries_add(s, &s->aggregates[i], l, a, missed, l->offered, err))
            return false;
    }
    return true;
}

/* These two take a sleeper's item, or a watched one. */
static str name_in(const state_item *item)
{
    return (str){item_key(item).data + item->key_size - NAME_BYTES, NAME_BYTES};
}

static int64_t first_of(const state_item *item)
{
    return sorted_int_value(name_in(item).data);
}

/* Removes the party with that first row, and adds it to `woken` if that is given. */
static void wake(const search *s, const lane *l, int64_t first, attempt_list *woken)
{
    char key[SORTED_INT_BYTES];

    for (uint32_t v = 0; v < s->config->pattern.variables.count; v++) {
        const state_list *sleepers = sleepers_in(s, l->partition, v);

        for (state_item *item;
             (item = list_seek(s->table.store, sleepers, sorted_int(key, first))) &&
             first_of(item) == first;
             remove_sleeper(s, l, item)) {
            if (woken)
                LIST_PUSH(s->self->scratch, *woken, copy_of(s, item));
        }
    }
}

/* Wakes those whose keys are below the bound, equal to it or above it, as the watch says. */
static void wake_by_key(const search *s, const lane *l, uint32_t w, str bound, attempt_list *woken)
{
    const match_watch *watch = &s->config->watches.items[w];
    const state_store *store = s->table.store;
    const state_list *watched = watched_by(s, l->partition, w);
    const str starts[] = {{0}, bound, arena_concat(s->self->scratch, bound, STR("\xFF"))};

    for (uint32_t order = 0; order < COUNT_OF(starts); order++) {
        for (const state_item *item;
             (watch->orders >> order & 1) && (item = list_seek(store, watched, starts[order])) &&
             (order + 1 == COUNT_OF(starts) || str_compare(item_key(item), starts[order + 1]) < 0);)
            wake(s, l, first_of(item), woken);
    }
}

/* Whether the lane's next row leaves all the terms true for a sleeper that has caught up. */
static bool holds_for(search *s, const lane *l, const match_formula *terms,
                      const state_item *sleeper)
{
    subject trial = {l, copy_of(s, sleeper)};
    weir_error unused;
    batch results;

    extend(s, trial.attempt, trial.attempt->variable, l->offered + 1);
    bool holds = terms_accumulate(s, &trial, 1, &unused) &&
                 terms_evaluate(s, terms, &trial, 1, &results, &unused);
    for (uint32_t i = 0; holds && i < results.width; i++)
        holds = condition_is_met(&results.columns[i], 0);
    return holds;
}

/* Wakes the first and the last to enter the loop, until the row merely adds to both. */
static bool wake_at_ends(search *s, const lane *l, uint32_t w, attempt_list *woken, weir_error *err)
{
    const match_watch *watch = &s->config->watches.items[w];
    const state_store *store = s->table.store;
    const state_list *watched = watched_by(s, l->partition, w);

    for (uint32_t end = 0; end < 2 && watched->count;) {
        str name = name_in((end ? list_last : list_first)(store, watched));
        state_item *sleeper = list_find(store, sleepers_in(s, l->partition, watch->loop), name);

        if (!catch_up(s, l, item_value(sleeper), err))
            return false;
        if (holds_for(s, l, &watch->ends, sleeper))
            end++;
        else
            wake(s, l, first_of(sleeper), woken);
    }
    return true;
}

/* Any sleeper can stand for the rest. If the test fails, waking them shows whether that matters. */
static void keep_watch(search *s, const lane *l, uint32_t w, attempt_list *woken)
{
    const match_watch *watch = &s->config->watches.items[w];
    const state_list *sleepers = sleepers_in(s, l->partition, watch->loop);
    attempt *trial = copy_of(s, list_first(s->table.store, sleepers));
    weir_error unused;
    batch test;

    extend(s, trial, watch->loop, l->offered);
    extend(s, trial, watch->variable, l->offered + 1);
    if (terms_evaluate(s, &watch->test, &(subject){l, trial}, 1, &test, &unused)) {
        vector *gate = &test.columns[0], *bound = &test.columns[test.width - 1];
        bool may_hold = condition_is_met(gate, 0) && !vector_is_null(bound, 0);

        if (may_hold && watch->orders &&
            !(bound->type->layout == LAYOUT_REAL && isnan(bound->reals[0]))) {
            wake_by_key(s, l, w, *comparison_keys(bound, false, s->self->scratch), woken);
            return;
        }
        if (watch->variable == watch->loop ? may_hold && !watch->orders : !may_hold)
            return;
    }
    while (sleepers->count)
        wake(s, l, first_of(list_first(s->table.store, sleepers)), woken);
}

/* By first row, and then those first that give more rows to earlier variables. */
static int compare_preference(const void *left, const void *right, void *context)
{
    const attempt *a = *(attempt *const *)left, *b = *(attempt *const *)right;
    const search *s = context;
    uint32_t v = 0;

    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    while (v + 1 < s->config->pattern.variables.count && a->ends[v] == b->ends[v])
        v++;
    return (a->ends[v] < b->ends[v]) - (a->ends[v] > b->ends[v]);
}

void sleep_init(search *s, state_shape *partition_shape)
{
    s->sleepers = partition_shape->size;
    if (s->config->watches.count)
        shape_add_lists(partition_shape, s->self->arena,
                        s->config->pattern.variables.count + s->config->watches.count);
}

void sleep_thin(search *s, lane *l)
{
    uint32_t kept = 0;

    for (uint32_t n = 0; n < l->attempts.count;) {
        party p = party_at(s, l, n);

        n += p.count;
        if (!fall_asleep(s, l, p))
            party_keep(s, l, p, &kept);
    }
    l->attempts.count = kept;
}

bool sleep_wake(search *s, lane *l, weir_error *err)
{
    size_t size = s->attempt_shape.size;
    attempt_list woken = {0};
    span awake = l->attempts;

    for (uint32_t w = 0; w < s->config->watches.count; w++) {
        if (sleepers_in(s, l->partition, s->config->watches.items[w].loop)->count)
            keep_watch(s, l, w, &woken);
        if (s->config->watches.items[w].ends.exprs.count && !wake_at_ends(s, l, w, &woken, err))
            return false;
    }
    if (woken.count == 0)
        return true;
    for (uint32_t k = 0; k < woken.count; k++) {
        if (!catch_up(s, l, woken.items[k], err))
            return false;
    }
    qsort_r((void *)woken.items, woken.count, sizeof(attempt *), compare_preference, s);
    l->attempts = (span){(uint32_t)(s->attempts.size / size), awake.count + woken.count};
    char *to = buffer_reserve(&s->attempts, l->attempts.count * size);

    s->attempts.size += l->attempts.count * size;
    for (uint32_t i = 0, k = 0; i + k < l->attempts.count; to += size) {
        attempt *a = attempt_at(s, &s->attempts, awake.first + i);

        if (k == woken.count || (i < awake.count && a->first < woken.items[k]->first))
            i++;
        else
            a = woken.items[k++];
        memcpy(to, a, size);
    }
    return true;
}

const attempt *sleep_first_from(const search *s, const partition *p, int64_t first)
{
    const attempt *earliest = NULL;
    char key[SORTED_INT_BYTES];

    for (uint32_t v = 0; s->config->watches.count && v < s->config->pattern.variables.count; v++) {
        const state_list *sleepers = sleepers_in(s, p, v);
        const state_item *item = first ? list_seek(s->table.store, sleepers, sorted_int(key, first))
                                       : list_first(s->table.store, sleepers);

        earliest = attempt_earlier(earliest, item ? item_value(item) : NULL);
    }
    return earliest;
}

void sleep_drop(const search *s, const lane *l, int64_t first)
{
    wake(s, l, first, NULL);
}
