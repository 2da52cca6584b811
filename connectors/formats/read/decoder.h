/* What all decoders share. A format reads records into columns until one is cut off or bad; what
 * happens then, and the counting of lines, are the same for all and are done here. */
#pragma once

#include "connectors/formats/class.h"
#include "connectors/formats/read/column.h"

/* The bytes at hand. *end is a NUL, so scanners need no bounds, and padding follows it. */
typedef struct input {
    format_stream *stream;
    const char *at, *end;
    bool last;
    bool message; /* the bytes are one whole message */
} input;

typedef enum fault_kind {
    FAULT_CUT,    /* the record goes on past the bytes at hand */
    FAULT_SYNTAX, /* where the record ends is not known */
    FAULT_RECORD, /* the record ends at `resume` but cannot be used */
    FAULT_FIELD,  /* `text` is no value for `column`; the record ends at `resume` */
    FAULT_FATAL,  /* not even ignore-parse-errors goes on */
} fault_kind;

/* It is put into words only if it stops the job. */
typedef struct fault {
    fault_kind kind;
    bool past_limit;
    str place; /* in the input */
    const char *problem, *hint;
    const char *resume;
    const column *column;
    uint32_t row;
    str text;
} fault;

/* Enough of a format's syntax to guess where a long record ends without decoding it. */
typedef struct framing {
    char quote, escape; /* or NUL */
    bool brackets;      /* a record ends with its outer bracket, and not with its line */
} framing;

/* The start of each format's own decoder, which lives in `arena`. */
struct decoder {
    /* Reads records, moving in->at past each, until there are `max_rows` rows or the bytes end.
     * When it returns false, `fault` tells what is wrong with the record at in->at. */
    bool (*read)(decoder *d, input *in);
    /* Optional: makes the batch, if that is not simply the fields of `root`. */
    void (*finish)(decoder *d, batch *out);
    /* Optional: as decoder_await. */
    bool (*await)(decoder *d, source *s, const str *messages, uint32_t *count, weir_error *err);
    framing framing;
    /* The input is no text: errors show none of it, `read` keeps the stream's `lines`, and a record
     * tells its own size. */
    bool lineless;
    bool counts_lines; /* `read` adds to `lines` the line ends that it moves past */
    bool binary;       /* a byte-order mark is data */
    bool lenient;      /* ignore-parse-errors */
    bool keeps_rejects;
    bool has_layouts;       /* the start of a stream gives it a `layout` */
    bool verbatim_messages; /* a message is one value, whatever it holds, and a tombstone is NULL */
    bool decimal_comma;     /* 1,5 is a number in the input at hand */

    const format *format;
    const struct scanner *scanner;
    size_t max_record_bytes;
    arena *arena;
    arena *scratch; /* lasts as long as the batch */

    column root;                 /* a ROW with a slot for each record */
    LIST(const column *) needed; /* the fields that may not be NULL */
    uint32_t rows, max_rows, rejected, repaired;
    uint64_t lines;
    fault fault;
    LIST(fault) bad_fields; /* of the record being read */
    LIST(bad_record) rejects;
    /* The stream as it stands at `counted_to`, so that each reject's line is found in one pass. */
    format_stream counted;
    const char *counted_to;
};

/* `size` cleared bytes in a new arena, with columns for the ROW `root`. */
void *decoder_alloc(const format *f, size_t size, const data_type *root);
/* Makes a NULL in one of root's NOT NULL fields a bad record. */
void decoder_enforce_not_null(decoder *d);

/* Returns the slot of `root` that the next record fills. */
static inline uint32_t decoder_begin_record(decoder *d)
{
    column_reach(&d->root, d->rows);
    d->bad_fields.count = 0;
    return d->rows;
}

/* These set the fault and return false. */
COLD bool decoder_cut_off(decoder *d);
COLD bool decoder_too_large(decoder *d, const char *record);
COLD bool decoder_bad_record(decoder *d, str record, const char *problem, const char *hint);

/* Sets the slot to NULL and notes why. The record is read on, since a later key may set the slot
 * again. `place` is where the text, which may be an unescaped copy, stands in the input. */
COLD void decoder_bad_field(decoder *d, column *c, uint32_t row, str text, str place);

bool decoder_settle_fields(decoder *d, str record);
COLD bool decoder_refuse_null(decoder *d, const column *c, str record);

/* Decides whether a record that was read to its end stands. */
static inline bool decoder_end_record(decoder *d, str record)
{
    if (UNLIKELY(record.size > d->max_record_bytes))
        return decoder_too_large(d, record.data);
    if (UNLIKELY(d->bad_fields.count) && !d->lenient && !decoder_settle_fields(d, record))
        return false;
    for (uint32_t i = 0; i < d->needed.count; i++) {
        if (UNLIKELY(d->needed.items[i]->states[d->rows] & SLOT_NULL))
            return decoder_refuse_null(d, d->needed.items[i], record);
    }
    return LIKELY(!d->bad_fields.count) || decoder_settle_fields(d, record);
}

static inline str str_between(const char *start, const char *end)
{
    return (str){start, (size_t)(end - start)};
}

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* The first CR or LF, or `end`. */
const char *find_line_end(const char *p, const char *end);

extern const char not_utf8_problem[], not_utf8_hint[];
