/* The values that conditions and measures see. */
#include "engine/operators/match/search.h"

enum { RUN_ROWS = 1024 }; /* that an aggregate is given at once */

/* How many rows before the one being tried a term of this variable's condition can see. */
static uint32_t rows_recalled(const match_term *term, uint32_t reader)
{
    match_anchor anchor = term->anchor;

    if (term->kind == TERM_AGGREGATE || anchor.from_first)
        return MATCH_UNBOUNDED;
    return anchor.offset + (anchor.variable != reader && anchor.variable != MATCH_WHOLE);
}

static void note_lookback(search *s, const match_formula *formula)
{
    for (uint32_t i = 0; i < formula->terms.count; i++)
        s->lookback = MAX(s->lookback, formula->terms.items[i].anchor.back);
}

void terms_init(search *s, state_shape *partition_shape)
{
    const match_config *config = s->config;
    uint32_t variables = config->pattern.variables.count;
    arena *a = s->self->arena;

    s->no_row = arena_zalloc(a, config->kept.count + 1);
    s->recalls = arena_zalloc(a, (variables + 1) * sizeof(recall));
    note_lookback(s, &config->measures);
    for (uint32_t v = 0; v < variables; v++) {
        const match_formula *condition = &config->pattern.variables.items[v].condition;

        note_lookback(s, condition);
        for (uint32_t i = 0; i < condition->terms.count; i++) {
            const match_term *term = &condition->terms.items[i];
            recall *r = &s->recalls[MIN(term->anchor.variable, variables)];

            *r = (recall){MAX(r->rows, rows_recalled(term, v)), v};
        }
    }

    shape_add(&s->attempt_shape, a, sizeof(attempt) + variables * sizeof(uint32_t), NULL);
    s->aggregates = arena_zalloc(a, config->aggregates.count * sizeof *s->aggregates);
    for (uint32_t i = 0; i < config->aggregates.count; i++) {
        const match_aggregate *given = &config->aggregates.items[i];
        search_aggregate *made = &s->aggregates[i];

        made->call = given->call;
        made->running = given->in_condition && !given->call.distinct &&
                        given->call.class->members[0].kind == MEMBER_NONE;
        if (!made->running || config->watches.count)
            summaries_init(s, given, made, partition_shape);
        aggregator_init(&made->aggregator, (aggregate_calls){&made->call, 1, 1},
                        made->running ? &s->attempt_shape : &made->shape, op_store(s->self),
                        &s->self->eval);
    }
    for (uint32_t i = 0; i < config->aggregates.count; i++) {
        if (s->aggregates[i].running)
            s->aggregates[i].shape = s->attempt_shape;
    }
}

/* NULL unless the row alone decides. A condition that fails on some row is not judged here either,
 * since that row may never be offered to it. */
static const uint8_t *judge_rows(search *s, uint32_t variable)
{
    const match_formula *condition = &s->config->pattern.variables.items[variable].condition;
    arena *scratch = s->self->scratch;
    batch in = {ARENA_ARRAY(scratch, vector, condition->terms.count), condition->terms.count,
                s->columns.count};
    weir_error unused;
    selection met;

    for (uint32_t i = 0; i < in.width; i++) {
        const match_term *term = &condition->terms.items[i];

        if (rows_recalled(term, variable) || term->anchor.back)
            return NULL;
        in.columns[i] = s->columns.columns[term->index];
    }
    if (!expr_select(condition->exprs.items[0], &s->self->eval, &in, selection_all(in.count), &met,
                     &unused))
        return NULL;
    uint8_t *verdicts = arena_zalloc(scratch, in.count + 1);
    for (uint32_t i = 0; i < met.count; i++)
        verdicts[selection_at(met, i)] = true;
    return verdicts;
}

void terms_judge_rows(search *s)
{
    uint32_t variables = s->config->pattern.variables.count;

    s->verdicts = ARENA_ARRAY(s->self->scratch, const uint8_t *, variables);
    for (uint32_t v = 0; v < variables; v++)
        s->verdicts[v] = judge_rows(s, v);
}

static const char *row_numbered(const search *s, const lane *l, int64_t number)
{
    const partition *p = l->partition;
    char key[SORTED_INT_BYTES];

    if (number >= p->offered)
        return s->rows[l->rows.first + (number - p->offered)]->packed;
    if (number < p->offered - p->history.count)
        return s->no_row;
    return item_value(number == p->offered - 1
                          ? list_last(s->table.store, &p->history)
                          : list_find(s->table.store, &p->history, sorted_int(key, number)));
}

static vector *unpack(const search *s, const char **rows, uint32_t count)
{
    vector *columns = ARENA_ARRAY(s->self->scratch, vector, s->config->kept.count);

    rows_unpack(rows, count, s->config->kept_row, columns, s->self->scratch);
    return columns;
}

static vector *rows_at(const search *s, match_anchor anchor, const subject *subjects,
                       uint32_t count)
{
    const char **rows = ARENA_ARRAY(s->self->scratch, const char *, count);

    for (uint32_t i = 0; i < count; i++) {
        const attempt *a = subjects[i].attempt;
        span run = attempt_rows(s, a, anchor.variable);
        int64_t place = anchor.from_first ? anchor.offset : (int64_t)run.count - 1 - anchor.offset;

        rows[i] =
            anchor.offset < run.count
                ? row_numbered(s, subjects[i].lane, a->first + run.first + place - anchor.back)
                : s->no_row;
    }
    return unpack(s, rows, count);
}

static bool add_rows(const search *s, const aggregator *g, const char **rows, void *const *entries,
                     uint32_t count, int8_t weight, weir_error *err)
{
    arena *scratch = s->self->scratch;
    arena_mark mark = arena_here(scratch);
    batch in = {unpack(s, rows, count), s->config->kept.count, count};
    const int8_t *weights = memset(arena_alloc(scratch, count), weight, count);
    bool good = aggregator_update(g, &in, entries, weights, NULL, err);

    arena_rewind(scratch, mark);
    return good;
}

bool terms_weigh_rows(const search *s, const search_aggregate *aggregate, const lane *l,
                      void *entry, int64_t first, int64_t end, int8_t weight, weir_error *err)
{
    const char *rows[LONG_RUN];
    void *entries[LONG_RUN];

    while (first < end) {
        uint32_t count = 0;

        for (; count < LONG_RUN && first < end; count++) {
            rows[count] = row_numbered(s, l, first++);
            entries[count] = entry;
        }
        if (!add_rows(s, &aggregate->aggregator, rows, entries, count, weight, err))
            return false;
    }
    return true;
}

/* Adds to each entry the rows that its subject has for the aggregate's variable: all of them, or
 * for a running one just its last, if that is among them. */
static bool add_subjects(const search *s, uint32_t index, const subject *subjects,
                         void *const *entries, uint32_t count, weir_error *err)
{
    const search_aggregate *aggregate = &s->aggregates[index];
    uint32_t variable = s->config->aggregates.items[index].variable, filled = 0;
    arena_mark mark = arena_here(s->self->scratch);
    const char **rows = ARENA_ARRAY(s->self->scratch, const char *, RUN_ROWS);
    void **targets = ARENA_ARRAY(s->self->scratch, void *, RUN_ROWS);

    for (uint32_t i = 0; i < count; i++) {
        const attempt *a = subjects[i].attempt;
        span run = attempt_rows(s, a, variable);

        for (uint32_t k = aggregate->running ? attempt_length(s, a) - 1 : run.first;
             k >= run.first && k < run.first + run.count; k++) {
            rows[filled] = row_numbered(s, subjects[i].lane, a->first + k);
            targets[filled] = entries[i];
            filled = (filled + 1) % RUN_ROWS;
            if (filled == 0 &&
                !add_rows(s, &aggregate->aggregator, rows, targets, RUN_ROWS, 1, err))
                return false;
        }
    }
    bool good = filled == 0 || add_rows(s, &aggregate->aggregator, rows, targets, filled, 1, err);
    arena_rewind(s->self->scratch, mark);
    return good;
}

static void **entries_for(const search *s, const search_aggregate *aggregate,
                          const subject *subjects, uint32_t count)
{
    void **entries = ARENA_ARRAY(s->self->scratch, void *, count);

    for (uint32_t i = 0; i < count; i++)
        entries[i] = aggregate->running ? subjects[i].attempt
                                        : arena_zalloc(s->self->scratch, aggregate->shape.size);
    return entries;
}

bool terms_accumulate(search *s, const subject *subjects, uint32_t count, weir_error *err)
{
    for (uint32_t i = 0; i < s->config->aggregates.count; i++) {
        if (s->aggregates[i].running &&
            !add_subjects(s, i, subjects, entries_for(s, &s->aggregates[i], subjects, count), count,
                          err))
            return false;
    }
    return true;
}

static bool add_results(const search *s, uint32_t index, const subject *subjects, uint32_t count,
                        vector *out, weir_error *err)
{
    const search_aggregate *aggregate = &s->aggregates[index];
    void **entries = entries_for(s, aggregate, subjects, count);

    if ((!aggregate->running && !add_subjects(s, index, subjects, entries, count, err)) ||
        !aggregator_results(&aggregate->aggregator, entries, count, out, err))
        return false;
    for (uint32_t i = 0; !aggregate->running && i < count; i++)
        shape_clear(&aggregate->shape, s->table.store, entries[i]);
    return true;
}

static bool aggregate_of(const search *s, uint32_t index, const subject *subjects, uint32_t count,
                         vector *out, weir_error *err)
{
    const search_aggregate *aggregate = &s->aggregates[index];
    uint32_t done = 0;

    aggregator_init_results(&aggregate->aggregator, out);
    for (uint32_t i = 0; aggregate->summaries && !aggregate->running && i < count; i++) {
        const attempt *a = subjects[i].attempt;
        span run = attempt_rows(s, a, s->config->aggregates.items[index].variable);
        int64_t first = a->first + run.first;

        if (run.count < LONG_RUN)
            continue;
        if ((done < i && !add_results(s, index, subjects + done, i - done, out, err)) ||
            !summaries_result(s, aggregate, subjects[i].lane, first, first + run.count, out, err))
            return false;
        done = i + 1;
    }
    return add_results(s, index, subjects + done, count - done, out, err);
}

static bool same_row(const match_term *a, const match_term *b)
{
    return a->kind == b->kind && a->anchor.variable == b->anchor.variable &&
           a->anchor.offset == b->anchor.offset && a->anchor.back == b->anchor.back &&
           a->anchor.from_first == b->anchor.from_first;
}

bool terms_evaluate(search *s, const match_formula *formula, const subject *subjects,
                    uint32_t count, batch *out, weir_error *err)
{
    arena *scratch = s->self->scratch;
    const match_term *terms = formula->terms.items;
    batch in = {ARENA_ARRAY(scratch, vector, formula->terms.count), formula->terms.count, count};
    vector **rows = ARENA_ARRAY(scratch, vector *, in.width);

    for (uint32_t t = 0; t < in.width; t++) {
        uint32_t twin = 0;

        switch (terms[t].kind) {
        case TERM_COLUMN:
            while (!same_row(&terms[twin], &terms[t]))
                twin++;
            rows[t] = twin < t ? rows[twin] : rows_at(s, terms[t].anchor, subjects, count);
            in.columns[t] = rows[t][terms[t].index];
            break;
        case TERM_AGGREGATE:
            if (!aggregate_of(s, terms[t].index, subjects, count, &in.columns[t], err))
                return false;
            break;
        case TERM_ROWTIME:
            vector_init(&in.columns[t], scratch, type_sized(scratch, terms[t].index, 3), count);
            for (uint32_t i = 0; i < count; i++)
                in.columns[t].ints[i] = subjects[i].time_ms;
            break;
        }
    }
    return expr_eval_all(formula->exprs, &s->self->eval, &in, selection_all(count), out, err);
}
