#include "engine/operators/group.h"

#include "engine/data/compare.h"

/* The versions of the groups that one batch touches. Version g is group g before the batch; the
 * later ones follow, and `results` has a row for each. A step goes from one version to the next. */
typedef struct history {
    entry_groups groups;
    vector *results;
    uint8_t *exists;            /* by version: whether the group has rows */
    uint32_t *from, *to, *rows; /* by step: its versions, and an input row with its key */
    uint32_t steps;
} history;

static bool group_open(op *self, weir_error *err)
{
    group_table_init(self->state, self, self->config);
    return true;
}

/* Counts each group's rows, and notes whether it has any after each. A retraction from an empty
 * group is left out, as in Flink. */
static void count_rows(void *const *entries, int8_t *weights, uint32_t count, uint8_t *exists)
{
    for (uint32_t i = 0; i < count; i++) {
        int64_t *rows = entries[i];

        if (*rows == 0 && weights[i] < 0)
            weights[i] = 0;
        *rows += weights[i];
        exists[i] = *rows > 0;
    }
}

static void step_for_each_row(history *h, uint32_t count, arena *a)
{
    uint32_t *latest = ARENA_ARRAY(a, uint32_t, h->groups.count);

    for (uint32_t g = 0; g < h->groups.count; g++)
        latest[g] = g;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *version = &latest[h->groups.of_row[i]];
        h->from[i] = *version;
        h->to[i] = *version = h->groups.count + i;
        h->rows[i] = i;
    }
    h->steps = count;
}

static void step_for_each_group(history *h, const group_config *config)
{
    for (uint32_t g = 0; g < h->groups.count; g++) {
        h->from[g] = g;
        h->to[g] = h->groups.count + g;
        h->rows[g] = h->groups.first_rows[g];
        h->exists[h->to[g]] = group_has_rows(config, h->groups.entries[g]);
    }
    h->steps = h->groups.count;
}

static bool emit_changes(op *self, const vector *keys, const history *h, weir_error *err)
{
    const group_config *config = self->config;
    arena *scratch = self->scratch;
    /* Under a TTL even an equal row is sent again, to keep it from expiring further on. */
    uint8_t *differs = memset(arena_alloc(scratch, h->steps), self->ttl_ms != 0, h->steps);
    uint8_t *kinds = ARENA_ARRAY(scratch, uint8_t, 2 * h->steps + 1);
    uint32_t *versions = ARENA_ARRAY(scratch, uint32_t, 2 * h->steps + 1);
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, 2 * h->steps + 1);
    uint32_t count = 0;

    for (uint32_t k = 0; k < config->calls.count; k++)
        vector_mark_differences(&h->results[k], h->from, &h->results[k], h->to, h->steps, differs);
    for (uint32_t i = 0; i < h->steps; i++) {
        bool was = h->exists[h->from[i]], is = h->exists[h->to[i]],
             changed = differs[i] || was != is;

        kinds[count] = is ? CHANGE_UPDATE_BEFORE : CHANGE_DELETE;
        versions[count] = h->from[i];
        rows[count] = h->rows[i];
        count += was && changed && !(is && self->omits_before);
        kinds[count] = was ? CHANGE_UPDATE_AFTER : CHANGE_INSERT;
        versions[count] = h->to[i];
        rows[count] = h->rows[i];
        count += is && changed;
    }

    uint32_t width = config->keys.count + config->calls.count;
    batch out = {ARENA_ARRAY(scratch, vector, width), width, count, kinds};
    for (uint32_t k = 0; k < config->keys.count; k++)
        vector_gather(&out.columns[k], scratch, &keys[k], (selection){rows, count});
    for (uint32_t k = 0; k < config->calls.count; k++)
        vector_gather(&out.columns[config->keys.count + k], scratch, &h->results[k],
                      (selection){versions, count});
    if (config->calls.count == 0 && !config->retracts && !self->ttl_ms)
        out.kinds = NULL;
    return op_emit(self, &out, err);
}

static bool group_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    const group_config *config = self->config;
    group_table *s = self->state;
    arena *scratch = self->scratch;
    uint32_t count = in->count;
    const vector *key_columns = batch_pick(in, scratch, config->keys);
    state_keys keys = state_keys_of(key_columns, config->keys.count, count, scratch);
    state_space *space = table_space(&s->table, 0);
    void **entries = ARENA_ARRAY(scratch, void *, count);
    uint8_t *added = ARENA_ARRAY(scratch, uint8_t, count);
    int8_t *weights = aggregator_weights(in, scratch);

    table_insert_all(&s->table, space, keys, selection_all(count), entries, added);
    history h = {entry_groups_of(entries, count, scratch),
                 ARENA_ARRAY(scratch, vector, config->calls.count),
                 memset(arena_alloc(scratch, 2 * (size_t)count), true, 2 * (size_t)count),
                 ARENA_ARRAY(scratch, uint32_t, count),
                 ARENA_ARRAY(scratch, uint32_t, count),
                 ARENA_ARRAY(scratch, uint32_t, count)};
    for (uint32_t g = 0; g < h.groups.count; g++)
        h.exists[g] = !added[h.groups.first_rows[g]];
    if (config->retracts)
        count_rows(entries, weights, count, h.exists + h.groups.count);

    aggregator_init_results(&s->aggregator, h.results);
    if (config->output != GROUP_AT_END &&
        !aggregator_results(&s->aggregator, h.groups.entries, h.groups.count, h.results, err))
        return false;
    group_table_merge_partials(s, in, entries, weights);
    if (!aggregator_update(&s->aggregator, in, entries, weights,
                           config->output == GROUP_EVERY_CHANGE ? h.results : NULL, err))
        return false;
    if (config->output == GROUP_EVERY_CHANGE) {
        step_for_each_row(&h, count, scratch);
    } else if (config->output == GROUP_EACH_BATCH) {
        if (!aggregator_results(&s->aggregator, h.groups.entries, h.groups.count, h.results, err))
            return false;
        step_for_each_group(&h, config);
    }

    for (uint32_t g = 0; config->retracts && g < h.groups.count; g++) {
        if (!group_has_rows(config, h.groups.entries[g]))
            table_remove(&s->table, space, h.groups.entries[g],
                         keys.hashes[h.groups.first_rows[g]]);
    }
    return emit_changes(self, key_columns, &h, err);
}

static bool group_watermark(op *self, weir_error *err)
{
    const group_config *config = self->config;
    group_table *s = self->state;

    if (config->output != GROUP_AT_END || self->mark != WATERMARK_END)
        return true;
    state_space *space = table_space(&s->table, 0);
    if (config->keys.count == 0 && table_space_size(space) == 0)
        table_insert(&s->table, space, (str){0}, 0);
    return group_table_emit(s, &s->table, space, &(batch){0}, err);
}

const op_class op_group = {"aggregate", sizeof(group_table), group_open, .push = group_push,
                           .watermark = group_watermark};
