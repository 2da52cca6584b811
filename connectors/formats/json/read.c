#include "connectors/formats/json/read.h"

#include "connectors/formats/json/text.h"
#include "connectors/formats/read/convert.h"
#include "connectors/formats/read/scanner.h"
#include "engine/settings.h"

enum {
    FEWEST_BUCKET_BITS = 8,
    /* Keys that are data, such as ids, never repeat. A shape forgets its keys when they take this
     * much for each bucket, which bounds both its memory and its chains. */
    BYTES_PER_BUCKET = 512,
};

static void release_arena(void *a)
{
    arena_free(a);
}

static size_t bucket_count(const json_shape *shape)
{
    return (size_t)1 << (64 - shape->bucket_shift);
}

static void forget_keys(json_shape *shape)
{
    arena_reset(shape->keys);
    memset(shape->buckets, 0, bucket_count(shape) * sizeof(json_key *));
    shape->start.next = &shape->start;
}

static json_target make_target(json_reader *r, column *c, const data_type *declared,
                               uint32_t depth);

static json_shape *make_shape(json_reader *r, column *c, const data_type *declared, uint32_t depth);

static json_target make_skip(json_reader *r, const data_type *declared, uint32_t depth)
{
    static const data_type no_fields = {TYPE_ROW, LAYOUT_ROW};

    if (declared->id != TYPE_ROW || depth >= r->max_depth)
        return (json_target){JSON_SKIP, depth};
    return (json_target){JSON_SKIP_ROW, depth, .shape = make_shape(r, NULL, &no_fields, depth + 1)};
}

static json_shape *make_shape(json_reader *r, column *c, const data_type *declared, uint32_t depth)
{
    arena *a = r->base.arena;
    json_shape *shape = ARENA_NEW(a, json_shape);

    shape->bucket_shift = 64 - FEWEST_BUCKET_BITS;
    while (bucket_count(shape) < 2 * (size_t)declared->field_count)
        shape->bucket_shift--;
    shape->buckets = ARENA_ARRAY(a, json_key *, bucket_count(shape));
    shape->keys = arena_new();
    arena_defer(a, release_arena, shape->keys);
    forget_keys(shape);
    shape->start.mask = JSON_NO_SPELLING;
    shape->declared = declared;
    shape->depth = depth;
    shape->targets = ARENA_ARRAY(a, json_target, declared->field_count);
    for (uint32_t i = 0; i < declared->field_count; i++) {
        const field *f = &declared->fields[i];
        int32_t slot = type_find_field(c->type, f->name);
        shape->targets[i] = slot < 0 ? make_skip(r, f->type, depth)
                                     : make_target(r, &c->children[slot], f->type, depth);
    }
    return shape;
}

static json_target make_target(json_reader *r, column *c, const data_type *declared, uint32_t depth)
{
    const data_type *t = c->type;
    json_target target = {JSON_SCALAR, depth, c};

    if (type_is_integer(t))
        target.action = JSON_INTEGER;
    if (type_is_text(t))
        target.action = JSON_STRING;
    if (type_is_timestamp(t))
        target.action = JSON_TIMESTAMP;
    /* Past the limit, an array or object is met as a scalar would meet it, and refused there. */
    if (!type_is_nested(t) || depth >= r->max_depth)
        return target;
    if (t->id == TYPE_ROW) {
        target.action = JSON_ROW;
        target.shape = make_shape(r, c, declared, depth + 1);
        return target;
    }
    uint32_t last = t->field_count - 1;
    target.action = t->id != TYPE_ARRAY        ? JSON_MAP
                    : declared->id == TYPE_ROW ? JSON_ARRAY_OR_OBJECT
                                               : JSON_ARRAY;
    target.inner = ARENA_NEW(r->base.arena, json_target);
    *target.inner =
        make_target(r, &c->children[last],
                    declared->id == TYPE_ROW ? declared : declared->fields[last].type, depth + 1);
    return target;
}

void *json_reader_alloc(const format *f, size_t size, const data_type *wanted)
{
    json_reader *r = decoder_alloc(f, size, wanted);
    int64_t max_depth = settings_number(f->env->settings, "weir.nesting.max-depth");

    r->base.read = r->base.scanner->read_json;
    r->base.counts_lines = true;
    r->base.framing = (framing){'"', '\\', .brackets = true};
    r->base.lenient = format_number(f, "ignore-parse-errors");
    r->max_depth = (uint32_t)MIN(max_depth, INT32_MAX);
    r->closers = buffer_in(r->base.arena);
    return r;
}

void json_reader_bind(json_reader *r, const data_type *declared)
{
    r->root = make_target(r, &r->base.root, declared, 0);
}

static json_target find_target(json_reader *r, json_shape *shape, str name)
{
    const data_type *row = shape->declared;

    if (memchr(name.data, '\\', name.size))
        name = json_unescape(r->base.scratch, name);
    for (uint32_t i = 0; i < row->field_count; i++) {
        if (str_equal(name, str_of(row->fields[i].name)))
            return shape->targets[i];
    }
    for (uint32_t i = 0; i < row->field_count; i++) {
        json_target *target = &shape->targets[i];
        if (!names_alike(name, str_of(row->fields[i].name), false))
            continue;
        if (target->column)
            return (json_target){JSON_OTHER_CASE, shape->depth, target->column, .inner = target};
        break;
    }
    return (json_target){JSON_SKIP, shape->depth};
}

json_key *json_learn_key(json_reader *r, json_shape *shape, str name, uint64_t hash,
                         json_key **previous)
{
    json_key **bucket = &shape->buckets[hash >> shape->bucket_shift];

    if (arena_bytes(shape->keys) > bucket_count(shape) * BYTES_PER_BUCKET) {
        forget_keys(shape);
        *previous = &shape->start;
    }
    json_key *key = ARENA_NEW(shape->keys, json_key);
    key->mask = JSON_NO_SPELLING;
    key->next = &shape->start;
    key->target = find_target(r, shape, name);
    key->hash = hash;
    key->plain = true;
    for (size_t i = 0; i < name.size; i++)
        key->plain &= (unsigned char)name.data[i] >= ' ';
    key->name = (str){arena_copy(shape->keys, name.data, name.size), name.size};
    key->chain = *bucket;
    *bucket = key;
    return key;
}

bool json_find_record(json_reader *r, input *in)
{
    format_stream *stream = in->stream;

    for (;; in->at++) {
        if (json_is_space(*in->at))
            continue;
        const char *p = in->at;
        uint8_t state = stream->state;
        /* A skipped line may have opened or closed the array, or held a comma. */
        bool any = stream->astray && state != JSON_OUTSIDE;

        if (p == in->end) {
            if (!in->last || state == JSON_OUTSIDE || any)
                return true;
            stream->astray = r->base.lenient || r->base.keeps_rejects;
            return decoder_bad_record(&r->base, (str){p, 0},
                                      "the input ends inside the top-level array",
                                      "it has been cut off, or lacks its closing ]");
        }
        if (*p == '[' && (state == JSON_OUTSIDE || any))
            stream->state = JSON_OPENED;
        else if (*p == ']' && (state == JSON_OPENED || state == JSON_AFTER_ELEMENT || any))
            stream->state = JSON_OUTSIDE;
        else if (*p == ',' && (state == JSON_AFTER_ELEMENT || any))
            stream->state = JSON_AFTER_COMMA;
        else
            return state != JSON_AFTER_ELEMENT || any || json_expected(r, p, "a comma or ]");
        stream->astray = stream->astray && *p == ',';
    }
}

void json_note_lacking(json_reader *r, const column *c, uint32_t row)
{
    for (uint32_t i = 0; i < c->type->field_count && !r->lacked; i++) {
        if (c->children[i].states[row] & SLOT_ABSENT)
            r->lacked = &c->children[i];
    }
}

bool json_refuse_lacking(json_reader *r, str record)
{
    return decoder_bad_record(
        &r->base, record,
        arena_printf(r->base.scratch, "the record has no field \"%s\"", r->lacked->name),
        "without 'json.fail-on-missing-field', a missing field is NULL");
}

static const char *refuse(json_reader *r, const char *p, const char *problem, const char *hint)
{
    r->base.fault = (fault){FAULT_SYNTAX, .place = {p, 1}, .problem = problem, .hint = hint};
    return NULL;
}

static const char *ends_early(json_reader *r)
{
    if (r->in->last)
        return refuse(r, r->in->at, "the record is cut off: the input ends inside it", NULL);
    decoder_cut_off(&r->base);
    return NULL;
}

const char *json_expected(json_reader *r, const char *p, const char *what)
{
    const char *after = p + 1;

    if (p == r->in->end)
        return ends_early(r);
    if (*p & 0x80 && (after = p, !pass_utf8(&after)))
        return json_not_utf8(r, p, after);
    return refuse(r, p,
                  arena_printf(r->base.scratch, "bad JSON: expected %s but found \"%.*s\"", what,
                               STR_ARGS(*p ? str_between(p, after) : STR("\\x00"))),
                  NULL);
}

const char *json_not_utf8(json_reader *r, const char *character, const char *p)
{
    return p == r->in->end ? ends_early(r) : refuse(r, character, not_utf8_problem, not_utf8_hint);
}

const char *json_too_deep(json_reader *r, const char *p)
{
    refuse(r, p,
           arena_printf(r->base.scratch,
                        "the record is nested more deeply than 'weir.nesting.max-depth' (%u)",
                        r->max_depth),
           "raise the setting if the record is sound");
    r->base.fault.past_limit = true;
    return NULL;
}
