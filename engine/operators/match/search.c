/* Offers rows to attempts, and decides which of them are matches.
 *
 * Each attempt, and a new one, tries the row on every variable that could take it. Of the attempts
 * with one first row, the first to be complete wins. It is emitted once no attempt that began
 * earlier is left, since a match of that one might skip it. */
#include "engine/operators/match/search.h"

/* What goes with each attempt in search.trials. */
typedef struct trial {
    const lane *lane;
    bool opens; /* it is the first trial of its attempt */
    bool fits;  /* its variable had room; otherwise it is tried only to see if it bars the row */
    bool met;
} trial;

static uint32_t attempts_in(const search *s, const buffer *attempts)
{
    return (uint32_t)(attempts->size / s->attempt_shape.size);
}

static attempt *add_attempt(const search *s, buffer *attempts, const attempt *a)
{
    attempt *copy =
        memcpy(buffer_reserve(attempts, s->attempt_shape.size), a, s->attempt_shape.size);

    attempts->size += s->attempt_shape.size;
    return copy;
}

static bool emit_found(search *s, weir_error *err)
{
    const match_config *config = s->config;
    arena *scratch = s->self->scratch;
    arena_mark mark = arena_here(scratch);
    uint32_t count = attempts_in(s, &s->found), width = config->keys.count;
    subject *subjects = (subject *)(void *)s->finders.data;
    void **entries = ARENA_ARRAY(scratch, void *, count);
    batch measures;

    if (count == 0)
        return true;
    for (uint32_t i = 0; i < count; i++) {
        subjects[i].attempt = attempt_at(s, &s->found, i);
        entries[i] = subjects[i].lane->partition;
    }
    if (!terms_evaluate(s, &config->measures, subjects, count, &measures, err))
        return false;
    batch out = {ARENA_ARRAY(scratch, vector, width + measures.width), width + measures.width,
                 count};
    table_unpack_keys(&s->table, entries, count, config->key_row, out.columns, scratch);
    for (uint32_t k = 0; k < measures.width; k++)
        out.columns[width + k] = measures.columns[k];
    if (!op_emit(s->self, &out, err))
        return false;
    s->found.size = s->finders.size = 0;
    arena_rewind(scratch, mark);
    return true;
}

/* Finds the row, counted from the match's first, at which the next match may begin. */
static bool find_resumption(const search *s, const attempt *match, uint32_t *row, weir_error *err)
{
    const match_pattern *pattern = &s->config->pattern;

    if (pattern->skip == SKIP_TO_NEXT || pattern->skip == SKIP_PAST_LAST) {
        *row = pattern->skip == SKIP_TO_NEXT ? 1 : attempt_length(s, match);
        return true;
    }
    span run = attempt_rows(s, match, pattern->skip_variable);
    *row = pattern->skip == SKIP_TO_FIRST ? run.first : run.first + run.count - 1;
    if (run.count && *row)
        return true;
    error_set(err, WEIR_E_DATA, pattern->skip_pos, "cannot skip to %s, which %s",
              pattern->variables.items[pattern->skip_variable].name,
              run.count ? "is the first row of a match" : "has no row in a match");
    error_hint(err, "use SKIP TO NEXT ROW, or a variable that always has a later row");
    return false;
}

/* Takes from the front of the lane the attempts that have run out of time by `now_ms`, the matches
 * that nothing holds back, and what those skip. */
static bool settle(search *s, lane *l, int64_t now_ms, weir_error *err)
{
    int64_t within_ms = s->config->pattern.within_ms, resume = INT64_MIN, time_ms = now_ms;

    for (const attempt *a; (a = crowd_front(s, l)); crowd_pop(s, l)) {
        uint32_t skipped;

        if (a->first < resume)
            continue;
        if (!a->complete) {
            time_ms = saturating_add(a->first_ms, within_ms);
            if (within_ms == 0 || time_ms > now_ms)
                break;
            continue;
        }
        if (!find_resumption(s, a, &skipped, err))
            return false;
        resume = a->first + skipped;
        add_attempt(s, &s->found, a);
        buffer_add(&s->finders, (str){(const char *)&(subject){l, NULL, time_ms}, sizeof(subject)});
        if (s->finders.size >= s->self->batch_rows * sizeof(subject) && !emit_found(s, err))
            return false;
    }
    return true;
}

static void add_trial(search *s, const attempt *a, uint32_t variable, trial t)
{
    attempt *copy = add_attempt(s, &s->trials, a);
    uint32_t length = attempt_length(s, a) + 1;

    if (!a->complete) {
        copy->variable = variable;
        for (uint32_t v = variable; v < s->config->pattern.variables.count; v++)
            copy->ends[v] = length;
    }
    buffer_add(&s->tried, (str){(const char *)&t, sizeof t});
}

/* A complete attempt is passed along as one trial that is met. */
static void propose(search *s, const lane *l, const attempt *a, uint32_t row)
{
    const match_pattern *pattern = &s->config->pattern;
    bool opens = true;

    if (a->complete) {
        add_trial(s, a, a->variable, (trial){l, true, true, true});
        return;
    }
    for (uint32_t v = a->variable; v < pattern->variables.count; v++) {
        const match_variable *variable = &pattern->variables.items[v];
        uint32_t taken = attempt_rows(s, a, v).count;
        bool fits = taken < variable->max, known = s->verdicts[v];

        if ((fits || variable->greedy) && (!known || s->verdicts[v][row])) {
            add_trial(s, a, v, (trial){l, opens, fits, known});
            opens = false;
        }
        if (taken < variable->min)
            break;
    }
}

/* Lists the open trials of one variable, or with MATCH_WHOLE of all. */
static uint32_t list_trials(const search *s, uint32_t variable, subject *subjects, uint32_t *places)
{
    const trial *tried = (const trial *)(const void *)s->tried.data;
    uint32_t count = 0;

    for (uint32_t i = 0; i < s->tried.size / sizeof *tried; i++) {
        attempt *a = attempt_at(s, &s->trials, i);

        subjects[count] = (subject){tried[i].lane, a};
        places[count] = i;
        count += !a->complete && (variable == MATCH_WHOLE || a->variable == variable);
    }
    return count;
}

static bool judge_trials(search *s, weir_error *err)
{
    const match_config *config = s->config;
    arena *scratch = s->self->scratch;
    trial *tried = (trial *)(void *)s->tried.data;
    subject *subjects = ARENA_ARRAY(scratch, subject, s->tried.size / sizeof *tried);
    uint32_t *places = ARENA_ARRAY(scratch, uint32_t, s->tried.size / sizeof *tried);

    if (config->aggregates.count &&
        !terms_accumulate(s, subjects, list_trials(s, MATCH_WHOLE, subjects, places), err))
        return false;
    for (uint32_t v = 0; v < config->pattern.variables.count; v++) {
        uint32_t count = s->verdicts[v] ? 0 : list_trials(s, v, subjects, places);
        batch out;

        if (count && !terms_evaluate(s, &config->pattern.variables.items[v].condition, subjects,
                                     count, &out, err))
            return false;
        for (uint32_t i = 0; i < count; i++)
            tried[places[i]].met = condition_is_met(out.columns, i);
    }
    return true;
}

static bool is_complete(const search *s, const attempt *a)
{
    const match_pattern *pattern = &s->config->pattern;

    for (uint32_t v = pattern->variables.count; v-- > a->variable;) {
        if (attempt_rows(s, a, v).count < pattern->variables.items[v].min)
            return false;
    }
    return true;
}

/* Makes the lane's trials that have succeeded its attempts, and returns the next lane's first
 * trial. One is dropped if an earlier one shares its fate and would then win over it or skip it.
 * `latest` has room for an attempt for each variable. */
static uint32_t keep_survivors(search *s, lane *l, uint32_t next, const attempt **latest)
{
    const match_pattern *pattern = &s->config->pattern;
    const trial *tried = (const trial *)(const void *)s->tried.data;
    bool skips_all = pattern->skip == SKIP_PAST_LAST && pattern->within_ms == 0 &&
                     l->partition->held_matches.count == 0;
    bool barred = false;
    int64_t won = INT64_MIN;

    memset(latest, 0, pattern->variables.count * sizeof(const attempt *));
    l->attempts.first = attempts_in(s, &s->attempts);
    for (; next < s->tried.size / sizeof *tried && tried[next].lane == l; next++) {
        attempt *a = attempt_at(s, &s->trials, next);
        const attempt *rival = latest[a->variable];

        barred &= !tried[next].opens;
        if (barred || !tried[next].met || a->first == won)
            continue;
        barred = pattern->variables.items[a->variable].greedy;
        if (!tried[next].fits)
            continue;
        a->complete = is_complete(s, a);
        if (a->complete) {
            won = a->first;
            skips_all = false; /* this match may skip a rival, and stop short of a later attempt */
            while (attempts_in(s, &s->attempts) > l->attempts.first &&
                   attempt_at(s, &s->attempts, attempts_in(s, &s->attempts) - 1)->first == won)
                s->attempts.size -= s->attempt_shape.size;
        } else if (rival && (skips_all || rival->first == a->first) &&
                   attempts_share_fate(s, rival, a)) {
            continue;
        }
        latest[a->variable] = a;
        add_attempt(s, &s->attempts, a);
    }
    l->attempts.count = attempts_in(s, &s->attempts) - l->attempts.first;
    return next;
}

static bool run_round(search *s, lane *const *lanes, uint32_t count, uint32_t round,
                      weir_error *err)
{
    arena *scratch = s->self->scratch;
    arena_mark mark = arena_here(scratch);
    attempt *fresh = arena_zalloc(scratch, s->attempt_shape.size);
    const attempt **latest =
        ARENA_ARRAY(scratch, const attempt *, s->config->pattern.variables.count);

    s->trials.size = s->tried.size = 0;
    for (uint32_t i = 0; i < count; i++) {
        lane *l = lanes[i];
        uint32_t row = l->rows.first + round;

        fresh->first = l->offered;
        fresh->first_ms = s->rows[row]->time_ms;
        if (!settle(s, l, fresh->first_ms, err) || !sleep_wake(s, l, err))
            return false;
        for (uint32_t k = 0; k < l->attempts.count; k++)
            propose(s, l, attempt_at(s, &s->attempts, l->attempts.first + k), row);
        propose(s, l, fresh, row);
    }
    if (!judge_trials(s, err))
        return false;
    s->attempts.size = 0;
    for (uint32_t i = 0, next = 0; i < count; i++) {
        next = keep_survivors(s, lanes[i], next, latest);
        if (!settle(s, lanes[i], s->rows[lanes[i]->rows.first + round]->time_ms, err))
            return false;
        if (++lanes[i]->offered % CROWD == 0 && lanes[i]->attempts.count > CROWD) {
            crowd_thin(s, lanes[i]);
            sleep_thin(s, lanes[i]);
        }
    }
    arena_rewind(scratch, mark);
    return true;
}

static void load_attempts(search *s, lane *l)
{
    const state_list *list = &l->partition->attempts;

    l->offered = l->partition->offered;
    l->attempts = (span){attempts_in(s, &s->attempts), list->count};
    for (const state_item *item = list_first(s->table.store, list); item;
         item = list_next(s->table.store, item))
        add_attempt(s, &s->attempts, item_value(item));
}

static void store_attempts(search *s, lane *l)
{
    state_store *store = s->table.store;
    state_list *list = &l->partition->attempts;
    uint32_t next = l->attempts.first;

    crowd_forget(s, l);
    while (list->count > l->attempts.count)
        list_remove(store, list, list_last(store, list));
    while (list->count < l->attempts.count)
        list_insert(store, list, (str){0}, s->attempt_shape.size);
    for (const state_item *item = list_first(store, list); item; item = list_next(store, item))
        memcpy(item_value(item), attempt_at(s, &s->attempts, next++), s->attempt_shape.size);
}

bool search_run(search *s, lane *lanes, uint32_t count, weir_error *err)
{
    lane **active = ARENA_ARRAY(s->self->scratch, lane *, count);

    terms_judge_rows(s);
    s->attempts.size = 0;
    for (uint32_t i = 0; i < count; i++)
        load_attempts(s, active[i] = &lanes[i]);
    for (uint32_t round = 0; count; round++) {
        uint32_t left = 0;

        for (uint32_t i = 0; i < count; i++) {
            if (round < active[i]->rows.count)
                active[left++] = active[i];
            else if (settle(s, active[i], active[i]->horizon_ms, err))
                store_attempts(s, active[i]);
            else
                return false;
        }
        count = left;
        if (!run_round(s, active, count, round, err))
            return false;
    }
    return emit_found(s, err);
}
