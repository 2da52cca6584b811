/* OVER in order of time. Each row is worked out once, from what its partition has kept of the rows
 * before it. */
#include "engine/operators/order/held.h"
#include "engine/operators/over/calls.h"
#include "engine/state/timers.h"

/* A queue of packed values for each positional call follows it, and then the accumulators. */
typedef struct partition {
    int64_t rows, rank, dense_rank; /* of the latest row */
    int64_t latest_ms;
    int64_t forget_ms; /* if `expires` */
    bool expires;
    state_list frame; /* of framed_rows, unless it is unbounded */
} partition;

typedef struct framed_row {
    int64_t place; /* its number, or for a RANGE its time */
    char operands[];
} framed_row;

typedef struct running_state {
    held held;
    state_shape shape;
    state_table table;
    state_timers forgetting;
    aggregator aggregator;
    int64_t released_ms; /* the watermark at the last release */
} running_state;

/* Rows in order, of any partitions. */
typedef struct procession {
    batch rows; /* with room for the results */
    void **partitions;
    int64_t *times;
    uint8_t *ties; /* the row is a peer of the one before it */
} procession;

static bool is_timed_range(const over_config *config)
{
    return config->frame.is_range && !config->frame.start.unbounded;
}

/* Takes out the rows that this one leaves behind, and puts it in. */
static void slide(op *self, partition *p, int64_t place, str operands, frame_moves *moves,
                  released *moved)
{
    const over_config *config = self->config;
    state_store *store = op_store(self);
    int64_t start = saturating_add(place, config->frame.start.offset);

    for (state_item *oldest; (oldest = list_first(store, &p->frame));) {
        const framed_row *row = item_value(oldest);

        if (row->place >= start)
            break;
        frame_move(moves, self->scratch, p, -1);
        LIST_PUSH(self->scratch, moved->rows,
                  arena_copy(self->scratch, row->operands, oldest->value_size - sizeof *row));
        list_remove(store, &p->frame, oldest);
    }
    framed_row *added =
        item_value(list_insert(store, &p->frame, (str){0}, sizeof *added + operands.size));
    added->place = place;
    str_put(added->operands, operands);
    LIST_PUSH(self->scratch, moved->rows, operands.data);
}

static bool run_aggregates(op *self, const procession *in, batch operands, const int64_t *numbers,
                           vector *results, weir_error *err)
{
    const over_config *config = self->config;
    arena *scratch = self->scratch;
    uint32_t count = operands.count, *read = ARENA_ARRAY(scratch, uint32_t, count);
    bool slides = !config->frame.start.unbounded;
    const str *packed = slides ? rows_pack(operands.columns, operands.width, count, scratch) : NULL;
    frame_moves moves = {0};
    released moved = {0};

    for (uint32_t i = 0; i < count; i++) {
        if (slides)
            slide(self, in->partitions[i], config->frame.is_range ? in->times[i] : numbers[i],
                  packed[i], &moves, &moved);
        read[i] = moves.entries.count;
        frame_move(&moves, scratch, in->partitions[i], 1);
    }
    for (uint32_t i = count; config->frame.is_range && i-- > 1;)
        read[i - 1] = read[in->ties[i] ? i : i - 1];
    if (slides) {
        operands =
            (batch){ARENA_ARRAY(scratch, vector, operands.width), operands.width, moved.rows.count};
        rows_unpack(moved.rows.items, operands.count, config->operand_row, operands.columns,
                    scratch);
    }
    return frame_moves_make(&moves, &((running_state *)self->state)->aggregator, &operands,
                            (selection){read, count}, results, err);
}

static bool run_lag(op *self, uint32_t index, const procession *in, const batch *operands,
                    vector *result, weir_error *err)
{
    const positional_call *call = &((const over_config *)self->config)->positionals.items[index];
    arena *scratch = self->scratch;
    state_store *store = op_store(self);
    uint32_t count = operands->count;
    const char **found = ARENA_ARRAY(scratch, const char *, count);
    slot_list missing = {0};
    int64_t reach;
    vector values;

    ASSERT(positional_reach(call, &reach));
    if (!expr_eval(call->args.items[SHIFT_VALUE], &self->eval, operands, selection_all(count),
                   &values, err))
        return false;
    const str *packed = rows_pack(&values, 1, count, scratch);
    for (uint32_t i = 0; i < count; i++) {
        state_list *queue = (state_list *)((partition *)in->partitions[i] + 1) + index;

        str_put(item_value(list_insert(store, queue, (str){0}, packed[i].size)), packed[i]);
        if (queue->count > -reach) {
            state_item *oldest = list_first(store, queue);
            found[i] = arena_copy(scratch, item_value(oldest), oldest->value_size);
            list_remove(store, queue, oldest);
        } else {
            found[i] = ""; /* its zero unpacks as NULL */
            LIST_PUSH(scratch, missing, i);
        }
    }
    rows_unpack(found, count, type_row(scratch, &(field){"", call->type}, 1), result, scratch);
    return positional_use_default(call, &self->eval, operands,
                                  (selection){missing.items, missing.count}, result, err);
}

static bool run_calls(op *self, const procession *in, weir_error *err)
{
    const over_config *config = self->config;
    batch operands = over_operands(config, &in->rows, self->scratch);
    vector *results = in->rows.columns + config->order.kept.count;
    vector ranks[POSITIONAL_DENSE_RANK + 1];

    for (uint32_t k = 0; k < COUNT_OF(ranks); k++)
        vector_init(&ranks[k], self->scratch, type_plain(TYPE_BIGINT), operands.count);
    for (uint32_t i = 0; i < operands.count; i++) {
        partition *p = in->partitions[i];

        p->latest_ms = in->times[i];
        ranks[POSITIONAL_ROW_NUMBER].ints[i] = ++p->rows;
        ranks[POSITIONAL_RANK].ints[i] = p->rank = in->ties[i] ? p->rank : p->rows;
        ranks[POSITIONAL_DENSE_RANK].ints[i] = p->dense_rank += !in->ties[i];
    }
    if (config->aggregates.count &&
        !run_aggregates(self, in, operands, ranks[POSITIONAL_ROW_NUMBER].ints, results, err))
        return false;
    results += config->aggregates.count;
    for (uint32_t k = 0; k < config->positionals.count; k++) {
        positional_kind kind = config->positionals.items[k].kind;

        if (kind <= POSITIONAL_DENSE_RANK)
            results[k] = ranks[kind];
        else if (!run_lag(self, k, in, &operands, &results[k], err))
            return false;
    }
    return op_emit(self, &in->rows, err);
}

static procession procession_of(batch rows, arena *a)
{
    return (procession){rows, ARENA_ARRAY(a, void *, rows.count),
                        ARENA_ARRAY(a, int64_t, rows.count), arena_zalloc(a, rows.count)};
}

static bool take_due(op *self, const released *due, weir_error *err)
{
    running_state *s = self->state;
    arena *scratch = self->scratch;
    state_space *space = table_space(&s->table, 0);
    procession in = procession_of(
        over_unpack(self->config, due->rows.items, due->rows.count, scratch), scratch);

    for (const held_run *run = due->runs.items; run < due->runs.items + due->runs.count; run++) {
        void *entry = table_insert(&s->table, space, run->partition, run->hash);

        for (uint32_t i = run->rows.first; i < run->rows.first + run->rows.count; i++) {
            in.partitions[i] = entry;
            in.times[i] = run->due_ms;
            in.ties[i] = i > run->rows.first &&
                         str_equal(due->sort_keys.items[i], due->sort_keys.items[i - 1]);
        }
    }
    if (in.times[0] <= s->released_ms) { /* stragglers stay behind the watermark further on */
        int64_t *marks = ARENA_ARRAY(scratch, int64_t, in.rows.count);
        for (uint32_t i = 0; i < in.rows.count; i++)
            marks[i] = s->released_ms;
        in.rows.marks = marks;
    }
    return run_calls(self, &in, err);
}

/* Keeps a RANGE's partition until a row of this time is out of every frame. Half the range is
 * added, so that the timer seldom moves. */
static void put_off_forgetting(op *self, partition *p, state_timer timer)
{
    running_state *s = self->state;
    int64_t range_ms = -((const over_config *)self->config)->frame.start.offset;
    int64_t needed_ms = saturating_add(saturating_add(timer.at_ms, range_ms), 1);

    if (p->expires && p->forget_ms >= needed_ms)
        return;
    if (p->expires)
        timers_cancel(&s->forgetting, (state_timer){p->forget_ms, timer.key, timer.hash},
                      self->scratch);
    p->expires = true;
    p->forget_ms = timer.at_ms = saturating_add(needed_ms, range_ms / 2);
    timers_add(&s->forgetting, timer, self->scratch);
}

static bool forget(op *self, int64_t now_ms, weir_error *err)
{
    running_state *s = self->state;
    state_space *space = table_space(&s->table, 0);
    arena_mark mark = arena_here(self->scratch);

    for (state_timer due; timers_take_due(&s->forgetting, now_ms, &due, self->scratch);) {
        void *entry = table_find(&s->table, space, due.key, due.hash);
        if (entry)
            table_remove(&s->table, space, entry, due.hash);
        arena_rewind(self->scratch, mark);
        if (op_should_unpin(self) && !op_unpin(self, err))
            return false;
    }
    return true;
}

static bool release(op *self, int64_t mark, weir_error *err)
{
    running_state *s = self->state;

    if (!held_release(&s->held, mark, err) || !forget(self, mark, err))
        return false;
    s->released_ms = MAX(s->released_ms, mark);
    return true;
}

/* Whether a straggler counts depends on what has been emitted by its own watermark, so the rows
 * before it are first taken that far. */
static bool push_by_rowtime(op *self, const batch *in, weir_error *err)
{
    const over_config *config = self->config;
    running_state *s = self->state;
    const int64_t *times = in->columns[config->order.time].ints;
    uint32_t *index = ARENA_ARRAY(self->scratch, uint32_t, in->count), count = 0;
    bool expires = is_timed_range(config);
    state_keys keys = order_partitions(&config->order, in, self->scratch);
    state_space *space = table_space(&s->table, 0);

    table_prefetch(&s->table, space, keys);
    for (uint32_t i = 0; i < in->count; i++) {
        int64_t mark = op_row_mark(self, in, i);
        bool late = times[i] <= mark;

        if (config->admits_stragglers && (late || expires)) {
            const partition *p = table_find(&s->table, space, keys.bytes[i], keys.hashes[i]);

            if (mark > s->released_ms && (late || (p && p->forget_ms <= mark))) {
                held_add(&s->held, in, (selection){index, count}, times);
                count = 0;
                if (!release(self, mark, err))
                    return false;
                p = table_find(&s->table, space, keys.bytes[i], keys.hashes[i]);
            }
            late = p && p->rows && times[i] <= p->latest_ms;
        }
        if (late) {
            op_drop_late(self, i, mark);
            continue;
        }
        if (expires)
            put_off_forgetting(self, table_insert(&s->table, space, keys.bytes[i], keys.hashes[i]),
                               (state_timer){times[i], keys.bytes[i], keys.hashes[i]});
        index[count++] = i;
    }
    held_add(&s->held, in, (selection){index, count}, times);
    return true;
}

static bool running_alarm(op *self, weir_error *err)
{
    if (((const over_config *)self->config)->order.timing == ORDER_ON_ARRIVAL) {
        if (!forget(self, op_now(self), err))
            return false;
        op_set_alarm(self, timers_next_ms(&((running_state *)self->state)->forgetting));
    }
    return true;
}

static bool push_on_arrival(op *self, const batch *arrived, weir_error *err)
{
    const over_config *config = self->config;
    running_state *s = self->state;
    state_keys keys = order_partitions(&config->order, arrived, self->scratch);
    selection all = selection_all(arrived->count);
    batch rows;

    batch_init_like(&rows, self->scratch, arrived, all, config->out_row->field_count);
    for (uint32_t k = 0; k < config->order.kept.count; k++)
        rows.columns[k] = arrived->columns[config->order.kept.items[k]];
    procession in = procession_of(rows, self->scratch);

    table_insert_all(&s->table, table_space(&s->table, 0), keys, all, in.partitions, NULL);
    for (uint32_t i = 0; i < all.count; i++) {
        in.times[i] = op_now(self);
        if (is_timed_range(config))
            put_off_forgetting(self, in.partitions[i],
                               (state_timer){in.times[i], keys.bytes[i], keys.hashes[i]});
    }
    op_set_alarm(self, timers_next_ms(&s->forgetting));
    return run_calls(self, &in, err);
}

static bool running_open(op *self, weir_error *err)
{
    const over_config *config = self->config;
    running_state *s = self->state;

    held_init(&s->held, self, &config->order, take_due);
    shape_add(&s->shape, self->arena, sizeof(partition),
              (state_member[]){{MEMBER_LIST, offsetof(partition, frame)}, {0}});
    shape_add_lists(&s->shape, self->arena, config->positionals.count);
    aggregator_init(&s->aggregator, config->aggregates, &s->shape, op_store(self), &self->eval);
    table_init(&s->table, op_store(self), &s->shape);
    timers_init(&s->forgetting, op_store(self));
    s->released_ms = self->mark;
    return true;
}

static bool running_push(op *self, uint32_t port, const batch *in, weir_error *err)
{
    return ((const over_config *)self->config)->order.timing == ORDER_BY_ROWTIME
               ? push_by_rowtime(self, in, err)
               : push_on_arrival(self, in, err);
}

static bool running_watermark(op *self, weir_error *err)
{
    /* A row's own mark may have brought it this far. Stragglers since then wait for the next. */
    return ((const over_config *)self->config)->order.timing != ORDER_BY_ROWTIME ||
           self->mark <= ((const running_state *)self->state)->released_ms ||
           release(self, self->mark, err);
}

const op_class op_over_running = {"over",
                                  sizeof(running_state),
                                  running_open,
                                  .push = running_push,
                                  .watermark = running_watermark,
                                  .alarm = running_alarm};
