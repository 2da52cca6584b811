/* Aggregates over long runs of rows that overlap, without reading each run whole. A summary is the
 * accumulator of a range of a partition's rows.
 *
 * Small accumulators are merged. A run is covered by aligned blocks of 8 rows, 64 rows and so on,
 * whose summaries are made when first needed. One that holds a collection would cost as much to
 * merge as to fill, so a single summary slides from run to run. */
#include <stdlib.h>

#include "engine/operators/match/search.h"

enum { FAN = 8 };

/* Followed by the accumulator. In the list, the sub-key is `first` and then `end`. */
typedef struct summary {
    int64_t first, end;
} summary;

_Static_assert(sizeof(summary) <= sizeof(attempt), "a running accumulator follows either");

/* One aggregate in one partition. */
typedef struct summarizer {
    const search *search;
    const search_aggregate *aggregate;
    const lane *lane;
    state_list *list;
    state_store *store;
} summarizer;

static state_list *list_of(const search_aggregate *aggregate, const partition *p)
{
    return (state_list *)(void *)((char *)p + aggregate->summaries);
}

static void discard(const summarizer *z, state_item *item)
{
    shape_clear(&z->aggregate->shape, z->store, item_value(item));
    list_remove(z->store, z->list, item);
}

static summary *add_summary(const summarizer *z, str key, summary range)
{
    size_t size = z->aggregate->shape.size;
    summary *made = memset(item_value(list_insert(z->store, z->list, key, size)), 0, size);

    *made = range;
    return made;
}

static bool weigh(const summarizer *z, void *entry, int64_t first, int64_t end, int8_t weight,
                  weir_error *err)
{
    return terms_weigh_rows(z->search, z->aggregate, z->lane, entry, first, end, weight, err);
}

static bool cover(const summarizer *z, void *entry, summary rows, int64_t widest, weir_error *err);

static bool merge_block(const summarizer *z, void *entry, summary rows, weir_error *err)
{
    char bytes[2 * SORTED_INT_BYTES];
    str key = {bytes, sizeof bytes};

    sorted_int(bytes, rows.first);
    sorted_int(bytes + SORTED_INT_BYTES, rows.end);
    state_item *item = list_find(z->store, z->list, key);
    summary *block = item ? item_value(item) : add_summary(z, key, rows);

    if (!item && !cover(z, block, rows, (rows.end - rows.first) / FAN, err))
        return false;
    aggregator_merge(&z->aggregate->aggregator, entry, block);
    return true;
}

/* Adds the rows in their order, by blocks of at most `widest`. */
static bool cover(const summarizer *z, void *entry, summary rows, int64_t widest, weir_error *err)
{
    for (int64_t first = rows.first, end; first < rows.end; first = end) {
        int64_t width = 1;

        while (width * FAN <= MIN(widest, rows.end - first) && first % (width * FAN) == 0)
            width *= FAN;
        end = width > 1 ? first + width : MIN(rows.end, first - first % FAN + FAN);
        if (width > 1 ? !merge_block(z, entry, (summary){first, end}, err)
                      : !weigh(z, entry, first, end, 1, err))
            return false;
    }
    return true;
}

/* Rows leave before others come, so that the accumulator holds no two that share no run. */
static bool slide(const summarizer *z, summary to, summary **out, weir_error *err)
{
    state_item *item = list_first(z->store, z->list);
    summary from = item ? *(summary *)item_value(item) : (summary){0};

    if (!item || llabs(to.first - from.first) + llabs(to.end - from.end) >= to.end - to.first) {
        if (item)
            discard(z, item);
        *out = add_summary(z, (str){0}, to);
        return weigh(z, *out, to.first, to.end, 1, err);
    }
    *out = item_value(item);
    **out = to;
    return weigh(z, *out, from.first, to.first, -1, err) &&
           weigh(z, *out, to.end, from.end, -1, err) &&
           weigh(z, *out, to.first, from.first, 1, err) && weigh(z, *out, from.end, to.end, 1, err);
}

static bool can_merge(const aggregate_call *call)
{
    for (const state_member *m = call->class->members; m->kind != MEMBER_NONE; m++) {
        if (m->kind != MEMBER_BLOB)
            return false;
    }
    return !call->distinct;
}

/* A row must be taken away with the values that it came with. And an aggregate may take its second
 * argument from the first row alone, as PERCENTILE does. */
static bool can_slide(const aggregate_call *call)
{
    return call->class->any_order && !aggregate_is_volatile(call) &&
           (call->args.count < 2 || call->args.items[1]->kind == EXPR_CONSTANT);
}

static bool has_long_overlaps(const match_pattern *pattern, const match_aggregate *aggregate)
{
    uint64_t longest = 0;

    for (uint32_t v = 0; v < pattern->variables.count; v++) {
        if (aggregate->variable == v || aggregate->variable == MATCH_WHOLE)
            longest += pattern->variables.items[v].max;
    }
    return longest >= LONG_RUN && (aggregate->in_condition || pattern->skip != SKIP_PAST_LAST);
}

void summaries_init(const search *s, const match_aggregate *given, search_aggregate *aggregate,
                    state_shape *partition_shape)
{
    arena *a = s->self->arena;

    aggregate->slides = !can_merge(&given->call);
    if (!has_long_overlaps(&s->config->pattern, given) ||
        (aggregate->slides && !can_slide(&given->call)))
        return;
    aggregate->call.retracts = aggregate->slides;
    shape_add(&aggregate->shape, a, sizeof(summary), NULL);
    aggregate->summaries =
        shape_add(partition_shape, a, sizeof(state_list),
                  (state_member[]){{MEMBER_LIST, .items = &aggregate->shape}, {0}});
}

bool summaries_add(const search *s, const search_aggregate *aggregate, const lane *l, void *entry,
                   int64_t first, int64_t end, weir_error *err)
{
    summarizer z = {s, aggregate, l, list_of(aggregate, l->partition), s->table.store};

    return end - first < LONG_RUN ? weigh(&z, entry, first, end, 1, err)
                                  : cover(&z, entry, (summary){first, end}, end - first, err);
}

bool summaries_result(const search *s, const search_aggregate *aggregate, const lane *l,
                      int64_t first, int64_t end, vector *out, weir_error *err)
{
    summarizer z = {s, aggregate, l, list_of(aggregate, l->partition), s->table.store};
    summary rows = {first, end}, *entry = NULL;

    if (aggregate->slides)
        return slide(&z, rows, &entry, err) &&
               aggregator_results(&aggregate->aggregator, &(void *){entry}, 1, out, err);
    entry = arena_zalloc(s->self->scratch, aggregate->shape.size);
    bool good = cover(&z, entry, rows, end - first, err) &&
                aggregator_results(&aggregate->aggregator, &(void *){entry}, 1, out, err);
    shape_clear(&aggregate->shape, z.store, entry);
    return good;
}

int64_t summaries_forget(const search *s, const lane *l, int64_t needed)
{
    int64_t kept = needed;

    for (uint32_t i = 0; i < s->config->aggregates.count; i++) {
        const search_aggregate *aggregate = &s->aggregates[i];
        summarizer z = {s, aggregate, l, list_of(aggregate, l->partition), s->table.store};

        for (state_item *item; aggregate->summaries && (item = list_first(z.store, z.list));
             discard(&z, item)) {
            const summary *oldest = item_value(item);

            if (aggregate->slides ? oldest->end > needed : oldest->first >= needed) {
                kept = MIN(kept, oldest->first);
                break;
            }
        }
    }
    return kept;
}
