/* An operator: one copy of a graph node. Its class is a set of hooks, all optional, which the
 * runtime calls from one task, never one inside another. `scratch` is reset after each.
 *
 * A hook hands rows on with op_emit, which runs the rest of the chain and may suspend the task
 * while a queue is full. So an operator with much to emit simply loops, a batch at a time. */
#pragma once

#include <stdatomic.h>

#include "engine/expr/eval.h"
#include "engine/runtime/task.h"

typedef struct op op;
typedef struct state_store state_store;

/* What an operator does with the -U that comes before each +U. */
typedef enum before_use {
    BEFORE_NEEDED,
    BEFORE_PASSED, /* it treats each row by itself, so its consumers decide */
    BEFORE_IGNORED,
} before_use;

typedef struct op_class {
    const char *name;
    size_t state_size; /* of the cleared memory at op.state */

    /* After a restore, self->mark is already set; keyed state is loaded afterwards, and if there is
     * any, `alarm` is rung once. A mark of WATERMARK_END says that all input had been dealt with.
     */
    bool (*open)(op *self, weir_error *err);
    /* Sources have this in place of `push`; it returns when the input has ended. */
    bool (*run)(op *self, weir_error *err);
    /* `in` has at least one row; `port` is the index of the node's input that it came from. */
    bool (*push)(op *self, uint32_t port, const batch *in, weir_error *err);
    /* self->mark has risen. Emit what is due; the runtime then passes the watermark on, less
     * `mark_delay_ms`. WATERMARK_END comes once all input has been read, in batch mode too, and
     * does not come when a job is stopped early. */
    bool (*watermark)(op *self, weir_error *err);
    /* The clock has reached the time given to op_set_alarm. */
    bool (*alarm)(op *self, weir_error *err);
    /* No more input is at hand for now: a sink sends what it has buffered. */
    bool (*pause)(op *self, weir_error *err);
    /* No more input will come, and the job has not failed: a sink completes its output. With
     * checkpoints a last `snapshot` and `commit` follow, and the job may resume from there unless
     * self->mark is WATERMARK_END. */
    bool (*finish)(op *self, weir_error *err);
    /* These two are for what lies outside keyed state, in a job that takes checkpoints. They emit
     * nothing, and go on being called after `finish`.
     *
     * A barrier has come: fill in self->checkpoints. A sink must then have delivered every row so
     * far, or be able to from the bytes that it saves. */
    bool (*snapshot)(op *self, weir_error *err);
    /* The last snapshot is part of a complete checkpoint, so its output may be published. A crash
     * can come first, so `open` must publish what it finds restored. */
    bool (*commit)(op *self, weir_error *err);
    /* Always called if `open` was, even if that failed. It may use task_offload. */
    void (*close)(op *self);

    /* Makes op.shared before any copy opens, anew for each attempt, whose arena this is. */
    void *(*share)(const void *config, arena *a);
    /* Whether an output column repeats an input's column in every row. If so, sets the port and
     * turns the slot into that input's. Rows that already lie by a key then need no exchange. */
    bool (*repeats)(const void *config, uint32_t *port, uint32_t *slot);
    before_use before;
    bool saves_in_savepoints; /* for a sink that can tell another job's bytes from its own */
    /* It makes marks, or takes a row's mark to say that all earlier rows have come. In a job with
     * such an operator, no mark runs ahead of any other way that rows may take. */
    bool steps_by_marks;
} op_class;

typedef enum op_counter {
    COUNT_ROWS_IN,
    COUNT_ROWS_OUT,
    COUNT_LATE,     /* rows dropped for being behind the watermark */
    COUNT_REJECTED, /* records that a source could not read and dropped */
    COUNT_REPAIRED, /* rows in which a source set a bad field to NULL */
    COUNT_BYTES_READ,
    COUNT_BYTES_TOTAL, /* the size of a source's input, where it is known */
    COUNT_STATE_BYTES,
    OP_COUNTERS,
} op_counter;

/* What an operator may tell the people who ask why a job has no output. Each note's text is a
 * clause that follows the operator's label. */
typedef enum op_note_kind {
    NOTE_TROUBLE,     /* it is failing, and may recover: "cannot reach Kafka at ..." */
    NOTE_WAITING,     /* what it waits for when it does: "waits for new files in ..." */
    NOTE_WITHHOLDING, /* when a sink's rows come to be seen: "publishes at each checkpoint" */
    OP_NOTES,
} op_note_kind;

typedef struct op_checkpoints {
    /* Of this operator in this job. It stays through restarts, and changes with a savepoint. */
    const char *id;
    const char *folder; /* for files of its own, shared by its copies; it is not made beforehand */
    bool durable;       /* or else checkpoints go with the process, and nothing need be synced */
    /* What each copy saved in the checkpoint that the job goes on from; there may now be more or
     * fewer. A savepoint keeps none for a sink, since it is made after all has been published,
     * unless its class says so. */
    LIST(str) restored;

    /* For `snapshot`. */
    buffer saving;
    bool has_output; /* it stands for output that is yet to be published */
    /* For `commit`: the job ends with this one, so wait until all has been published. */
    bool is_last;
} op_checkpoints;

struct op {
    const op_class *class;
    const void *config; /* the node's, shared by all copies */
    void *state;
    void *shared; /* what `share` made for all copies */
    uint32_t copy, copies;
    uint32_t batch_rows; /* the most in a batch */
    bool omits_before;   /* no consumer has a use for a -U, so it need not emit any */

    arena *arena; /* freed after `close` */
    arena *scratch;
    expr_context eval;
    task *task;
    op_checkpoints *checkpoints; /* NULL unless the job takes them */

    int64_t ttl_ms;        /* the node's; its tables see to it */
    int64_t mark;          /* the lowest watermark of the inputs that are not idle */
    int64_t mark_delay_ms; /* for an operator that emits rows this far behind its watermark */

    _Atomic uint64_t counters[OP_COUNTERS];
    struct op_links *links; /* the runtime's own */
};

/* Hands rows to every consumer of this node, in batches of at most batch_rows. With none it just
 * lets other tasks run. */
MUST_CHECK bool op_emit(op *self, const batch *out, weir_error *err);

/* Its node's. */
const char *op_label(const op *self);

/* The same for a side output, whose edges get watermarks and barriers as the others do. The numbers
 * start at 1, and mean what the operator says. */
MUST_CHECK bool op_emit_aside(op *self, uint32_t aside, const batch *out, weir_error *err);
/* Whether any edge takes it. */
bool op_has_aside(const op *self, uint32_t aside);

/* For `push`: counts a row of its batch as dropped for being behind this watermark. When the hook
 * returns, such rows go to the side output below, with those watermarks as their marks. */
void op_drop_late(op *self, uint32_t row, int64_t mark);
/* The same for each of `rows` that is not among `kept`. Both rise. */
void op_drop_late_but(op *self, const batch *in, selection rows, selection kept);

static inline uint32_t aside_of_late(uint32_t port)
{
    return 1 + port;
}

/* The operator's keyed state, made on first use and freed after `close`. */
state_store *op_store(op *self);
/* Gives up all pointers to entries and timers, as the end of a hook does, so that they may leave
 * memory. A hook that goes through more than a batch of them calls it as it goes. */
MUST_CHECK bool op_unpin(op *self, weir_error *err);
/* Whether it is time to: for a hook that must first emit what it has gathered. */
bool op_should_unpin(op *self);
/* Says how much the operator now holds outside its state and scratch, for the job's budget. */
MUST_CHECK bool op_hold_memory(op *self, size_t bytes, weir_error *err);

/* For `snapshot`: takes the descriptor, and syncs it off the loop before the checkpoint counts. */
void op_sync_with_checkpoint(op *self, int descriptor);

/* The watermark of one input alone. */
int64_t op_port_mark(const op *self, uint32_t port);
/* Whether it will never bring another row, even after a restore. */
bool op_port_is_read(const op *self, uint32_t port);

/* For an operator that makes watermarks of its own: from the first call on, only the end of its
 * input is passed on. */
MUST_CHECK bool op_send_watermark(op *self, int64_t mark, weir_error *err);

/* Says that the operator needs no more rows, though some may still come. A source ends, as if it
 * had read everything, once all that it feeds has said so. */
void op_refuse_input(op *self);

/* Asks for `alarm` at this time by the job's clock, unless it is already due sooner. */
void op_set_alarm(op *self, int64_t at_ms);

/* Shows a note until it is withdrawn or replaced. It takes a lock, so it is not for every batch;
 * withdrawing one that is not posted costs nothing. */
void op_post(op *self, op_note_kind kind, const char *remedy, const char *format, ...)
    PRINTF_LIKE(4, 5);
void op_withdraw(op *self, op_note_kind kind);
/* Posts NOTE_WITHHOLDING for a sink that publishes when a checkpoint is complete. */
void op_withhold_until_checkpoints(op *self);
/* Shows that output is due when the watermark reaches this, unless some is due sooner. */
void op_await_mark(op *self, int64_t mark);
/* With NOTE_WITHHOLDING: the rows so far can be seen after the next `commit`; or can be now. */
void op_prepared(op *self);
void op_published(op *self);

/* The clock as it stood when the current hook began. */
static inline int64_t op_now(const op *self)
{
    return self->eval.now_ms;
}

/* The watermark that this row found, which decides whether it is late. */
static inline int64_t op_row_mark(const op *self, const batch *in, uint32_t row)
{
    return in->marks ? in->marks[row] : self->mark;
}

static inline void op_count(op *self, op_counter counter, uint64_t amount)
{
    uint64_t old = atomic_load_explicit(&self->counters[counter], memory_order_relaxed);
    atomic_store_explicit(&self->counters[counter], old + amount, memory_order_relaxed);
}
