/* Reading JSON by its schema.
 *
 * Each ROW has a shape, which remembers the keys that its objects have had, each with its spelling
 * (`"price": `, spaces included) and the key that came next. So the usual key costs one comparison,
 * and a key out of order one look-up in a hash table. */
#pragma once

#include "connectors/formats/read/decoder.h"

typedef enum json_action {
    JSON_SKIP,
    JSON_SKIP_ROW, /* a ROW that is not wanted, whose keys are still foreseen */
    JSON_INTEGER,
    JSON_STRING,
    JSON_TIMESTAMP,
    JSON_ROW,
    JSON_OTHER_CASE, /* a key that is a field's name in another letter case */
    JSON_SCALAR,     /* any other type that is not nested */
    JSON_ARRAY,
    JSON_ARRAY_OR_OBJECT, /* an array, for which a lone object may stand */
    JSON_MAP,
} json_action;

/* What becomes of a value. */
typedef struct json_target {
    json_action action;
    uint32_t depth; /* the arrays and objects round it */
    column *column;
    union {
        struct json_shape *shape;
        struct json_target *inner; /* of a list's elements, or of the field that a key resembles */
    };
} json_target;

enum { JSON_SPELLING_MAX = 32 };
/* A mask that no comparison of a spelling satisfies. */
#define JSON_NO_SPELLING (UINT64_C(1) << JSON_SPELLING_MAX)

typedef struct json_key {
    char spelling[JSON_SPELLING_MAX]; /* from the comma or brace before it to its value */
    size_t size;
    uint64_t mask; /* a bit for each byte of the spelling */
    struct json_key *next;
    json_target target;

    uint64_t hash;
    bool plain;             /* its name has no control characters */
    str name;               /* as written, with its escapes */
    struct json_key *chain; /* in its bucket */
} json_key;

typedef struct json_shape {
    json_key start; /* stands before the first key, and matches nothing */
    json_key **buckets;
    uint32_t bucket_shift;
    arena *keys;

    const data_type *declared; /* the ROW with the fields that are not wanted too */
    json_target *targets;      /* for each of its fields */
    uint32_t depth;            /* of its values */
} json_shape;

typedef struct json_reader json_reader;

struct json_reader {
    decoder base;
    json_target root;
    /* Optional: turns the record that fills slot base.rows of the root into rows. */
    bool (*accept)(json_reader *r, str record);
    bool all_fields_needed; /* fail-on-missing-field */
    uint32_t max_depth;

    const input *in;
    bool escaped;         /* the last string that was not plain ASCII has escapes */
    const column *lacked; /* the first field that the record lacks, if all are needed */
    buffer closers;       /* of the arrays and objects that are being skipped */
};

/* format_stream.state: where reading stands in a top-level array. */
enum { JSON_OUTSIDE, JSON_OPENED, JSON_AFTER_ELEMENT, JSON_AFTER_COMMA };

/* Makes a reader of `size` bytes with columns for `wanted`. Once they are as the caller wants them,
 * json_reader_bind says what the records hold. */
void *json_reader_alloc(const format *f, size_t size, const data_type *wanted);
void json_reader_bind(json_reader *r, const data_type *declared);

/* The rest is for the scanner. */

/* Adds a key that the shape does not know. That may make it forget all others, so *previous, the
 * key that is to lead to this one, may change. */
COLD json_key *json_learn_key(json_reader *r, json_shape *shape, str name, uint64_t hash,
                              json_key **previous);
/* Passes the brackets and commas of a top-level array. On success in->at is at a value or at the
 * end. */
bool json_find_record(json_reader *r, input *in);
void json_note_lacking(json_reader *r, const column *c, uint32_t row);
COLD bool json_refuse_lacking(json_reader *r, str record);

/* These set the fault and return NULL. At the end of the input, it is that the record is cut off.
 */
COLD const char *json_expected(json_reader *r, const char *p, const char *what);
COLD const char *json_not_utf8(json_reader *r, const char *character, const char *p);
COLD const char *json_too_deep(json_reader *r, const char *p);

static inline bool json_is_space(char c)
{
    return (unsigned char)c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}
