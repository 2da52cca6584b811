/* Keeps down the number of attempts that each row is offered to. A pattern with a loop opens one at
 * every row of a long run, and most of them differ only in their past.
 *
 * A party whose attempts share their fates with those of the party before it becomes that one's
 * follower, and is put aside as it is. If the leader fails, so do its followers. If it matches, is
 * skipped or runs out of time, the next follower takes its place, with its own past up to the row
 * at which it was put aside and the leader's from there on:
 *
 *     leader     A A A A B B B C
 *     follower       A A B            as put aside
 *                    A A B B B C      in the leader's place
 *
 * A match that waits for earlier attempts is put aside too. */
#include "engine/operators/match/search.h"

static party party_in(const search *s, const state_item *item)
{
    return (party){item_value(item), item->value_size / s->attempt_shape.size};
}

static void put_aside(const search *s, state_list *list, party p)
{
    size_t size = (size_t)p.count * s->attempt_shape.size;
    char key[SORTED_INT_BYTES];

    memcpy(item_value(list_insert(s->table.store, list, sorted_int(key, p.first->first), size)),
           p.first, size);
}

static state_item *find_follower(const search *s, const lane *l, int64_t first)
{
    char key[SORTED_INT_BYTES];

    return list_find(s->table.store, &l->partition->followers, sorted_int(key, first));
}

/* A sleeper must not wake up between a leader and its follower. */
static bool can_follow(const search *s, const lane *l, party leader, party p)
{
    for (uint32_t i = 0; leader.count == p.count && i < p.count; i++) {
        if (!attempts_share_fate(s, party_member(s, leader, i), party_member(s, p, i)))
            return false;
    }
    return leader.count == p.count &&
           attempt_earlier(p.first, sleep_first_from(s, l->partition, leader.first->first)) ==
               p.first;
}

/* The party brings its own followers. */
static void follow(const search *s, const lane *l, party leader, party p)
{
    int64_t next = leader.first->next_follower, last = leader.first->last_follower;

    if (next)
        party_in(s, find_follower(s, l, last)).first->next_follower = p.first->first;
    for (uint32_t i = 0; i < leader.count; i++) {
        party_member(s, leader, i)->next_follower = next ? next : p.first->first;
        party_member(s, leader, i)->last_follower = MAX(p.first->first, p.first->last_follower);
    }
    put_aside(s, &l->partition->followers, p);
}

/* The one of the follower's attempts that goes with what `a` was when they were put aside. */
static const attempt *counterpart(const search *s, const attempt *a, party follower)
{
    attempt *was = arena_copy(s->self->scratch, a, s->attempt_shape.size);
    uint32_t length =
        (uint32_t)(follower.first->first - a->first) + attempt_length(s, follower.first);

    for (uint32_t v = s->config->pattern.variables.count; v-- > 0 && a->ends[v] >= length;) {
        was->ends[v] = length;
        was->variable = v;
    }
    for (uint32_t i = 0; i < follower.count; i++) {
        if (attempts_share_fate(s, was, party_member(s, follower, i)))
            return party_member(s, follower, i);
    }
    UNREACHABLE();
}

/* Makes the party that of its next follower. The accumulators that still matter are the same. */
static void promote(const search *s, const lane *l, party leader)
{
    state_item *item = find_follower(s, l, leader.first->next_follower);
    party follower = party_in(s, item);
    arena_mark mark = arena_here(s->self->scratch);

    for (uint32_t i = 0; i < leader.count; i++) {
        attempt *a = party_member(s, leader, i);
        const attempt *past = counterpart(s, a, follower);

        for (uint32_t v = 0; v < s->config->pattern.variables.count; v++)
            a->ends[v] = v < past->variable ? past->ends[v]
                                            : a->ends[v] - (uint32_t)(past->first - a->first);
        a->first = past->first;
        a->first_ms = past->first_ms;
        a->next_follower = follower.first->next_follower;
        a->last_follower = a->next_follower ? a->last_follower : 0;
    }
    arena_rewind(s->self->scratch, mark);
    list_remove(s->table.store, &l->partition->followers, item);
}

/* The first held match, if it began before the lane's first attempt. */
static state_item *held_in_front(const search *s, const lane *l)
{
    state_item *held = list_first(s->table.store, &l->partition->held_matches);

    return held && (l->attempts.count == 0 ||
                    party_in(s, held).first->first < party_at(s, l, 0).first->first)
               ? held
               : NULL;
}

bool attempts_share_fate(const search *s, const attempt *a, const attempt *b)
{
    const match_pattern *pattern = &s->config->pattern;
    const match_variable *current = &pattern->variables.items[a->variable];
    uint32_t counted = current->max == MATCH_UNBOUNDED ? current->min : current->max;

    if (a->variable != b->variable || MIN(attempt_rows(s, a, a->variable).count, counted) !=
                                          MIN(attempt_rows(s, b, a->variable).count, counted))
        return false;
    for (uint32_t v = 0; v <= pattern->variables.count; v++) {
        uint32_t variable = v < pattern->variables.count ? v : MATCH_WHOLE;
        span x = attempt_rows(s, a, variable), y = attempt_rows(s, b, variable);
        recall r = s->recalls[v];

        if (r.rows && r.last_reader >= a->variable &&
            (MIN(x.count, r.rows) != MIN(y.count, r.rows) ||
             (x.count && a->first + x.first + x.count != b->first + y.first + y.count)))
            return false;
    }
    return true;
}

void crowd_thin(const search *s, lane *l)
{
    party leader = {0};
    uint32_t kept = 0;

    for (uint32_t n = 0; n < l->attempts.count;) {
        party p = party_at(s, l, n);

        n += p.count;
        if (p.first->complete) {
            put_aside(s, &l->partition->held_matches, p);
        } else if (leader.first && can_follow(s, l, leader, p)) {
            follow(s, l, leader, p);
        } else {
            leader = party_keep(s, l, p, &kept);
        }
    }
    l->attempts.count = kept;
}

const attempt *crowd_front(const search *s, const lane *l)
{
    const state_item *held = held_in_front(s, l);
    const attempt *awake = held                ? item_value(held)
                           : l->attempts.count ? attempt_at(s, &s->attempts, l->attempts.first)
                                               : NULL;

    return attempt_earlier(awake, sleep_first_from(s, l->partition, 0));
}

void crowd_pop(const search *s, lane *l)
{
    const attempt *sleeper = sleep_first_from(s, l->partition, 0);

    if (sleeper && sleeper == crowd_front(s, l)) {
        sleep_drop(s, l, sleeper->first);
        return;
    }
    state_item *held = held_in_front(s, l);
    party p = held ? party_in(s, held) : party_at(s, l, 0);
    bool is_followed = p.first->next_follower;

    if (is_followed)
        promote(s, l, p);
    if (is_followed && held)
        put_aside(s, &l->partition->held_matches, p);
    if (held)
        list_remove(s->table.store, &l->partition->held_matches, held);
    else if (!is_followed)
        l->attempts = (span){l->attempts.first + p.count, l->attempts.count - p.count};
}

void crowd_forget(const search *s, const lane *l)
{
    state_list *followers = &l->partition->followers;
    const attempt *front = crowd_front(s, l);

    for (state_item *item; (item = list_first(s->table.store, followers)) &&
                           (!front || party_in(s, item).first->first < front->first);)
        list_remove(s->table.store, followers, item);
}
