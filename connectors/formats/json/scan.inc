/* The JSON half of a scanner; see read/scan.inc and json/read.h. Each function takes the place
 * where something starts and returns the place after it, or NULL with the fault set. */
#include <ctype.h>

#include "connectors/formats/json/text.h"

static TARGET const char *read_object(json_reader *r, const json_target *t, uint32_t row,
                                      const char *p);
static TARGET const char *skip_object(json_reader *r, const json_target *t, const char *p);
static TARGET const char *read_any(json_reader *r, const json_target *t, uint32_t row,
                                   const char *p);

static ALWAYS_INLINE bool starts_with(const char *p, const char *word)
{
    return memcmp(p, word, strlen(word)) == 0;
}

/* Within a record. A key's spelling may hold a line end from now on, so lines stay uncounted. */
static ALWAYS_INLINE const char *skip_space(json_reader *r, const char *p)
{
    for (; json_is_space(*p); p++) {
        if (is_line_end(*p))
            r->base.counts_lines = false;
    }
    return p;
}

static ALWAYS_INLINE const char *skip_escape(json_reader *r, const char *p)
{
    if (p[1] != 'u')
        return json_escaped_byte(p[1]) ? p + 2 : json_expected(r, p + 1, "an escape such as \\n");
    for (int i = 2; i < 6; i++) {
        if (!isxdigit((unsigned char)p[i]))
            return json_expected(r, p + i, "four hexadecimal digits");
    }
    return p + 6;
}

/* Goes on from the first byte of a string that is not plain ASCII, and returns its closing quote.
 * As in Flink, control characters need no escape; but in a file, a string ends with its line. */
static TARGET const char *finish_string(json_reader *r, const char *p)
{
    r->escaped = false;
    for (; *p != '"'; p = find_special(p, '"', '\\')) {
        if (*p == '\\') {
            r->escaped = true;
            if (!(p = skip_escape(r, p)))
                return NULL;
        } else if (*p & 0x80) {
            do {
                const char *character = p;
                if (!pass_utf8(&p))
                    return json_not_utf8(r, character, p);
            } while (*p & 0x80);
        } else if (p == r->in->end || (is_line_end(*p) && !r->in->message)) {
            return json_expected(r, p, "a closing quote");
        } else {
            p++;
        }
    }
    return p;
}

static TARGET ALWAYS_INLINE const char *skip_string(json_reader *r, const char *p)
{
    p = find_special(p + 1, '"', '\\');
    if (LIKELY(*p == '"'))
        return p + 1;
    p = finish_string(r, p);
    return p ? p + 1 : NULL;
}

static TARGET ALWAYS_INLINE const char *read_string(json_reader *r, const char *p, str *out)
{
    const char *end = find_special(++p, '"', '\\');

    if (LIKELY(*end == '"')) {
        *out = str_between(p, end);
        return end + 1;
    }
    if (!(end = finish_string(r, end)))
        return NULL;
    *out = r->escaped ? json_unescape(r->base.scratch, str_between(p, end)) : str_between(p, end);
    return end + 1;
}

static ALWAYS_INLINE const char *skip_digits(json_reader *r, const char *p)
{
    uint64_t others;

    if (UNLIKELY(!is_digit(*p)))
        return json_expected(r, p, "a digit");
    while (!(others = word_non_digits(load_word(p) ^ EACH_BYTE('0'))))
        p += 8;
    return p + (unsigned)__builtin_ctzll(others) / 8;
}

static ALWAYS_INLINE const char *skip_number(json_reader *r, const char *p)
{
    if (UNLIKELY(*p == '-'))
        p++;
    p = *p == '0' ? p + 1 : skip_digits(r, p);
    if (p && *p == '.')
        p = skip_digits(r, p + 1);
    if (p && UNLIKELY((*p | 0x20) == 'e'))
        p = skip_digits(r, p + 1 + (p[1] == '+' || p[1] == '-'));
    return p;
}

static const char *skip_word(json_reader *r, const char *p)
{
    const char *word = *p == 't' ? "true" : *p == 'f' ? "false" : *p == 'n' ? "null" : NULL;

    if (!word)
        return json_expected(r, p, "a value");
    for (const char *letter = word; *letter; letter++, p++) {
        if (*p != *letter)
            return json_expected(r, p, word);
    }
    return p;
}

static TARGET ALWAYS_INLINE const char *skip_scalar(json_reader *r, const char *p)
{
    if (*p == '"')
        return skip_string(r, p);
    if (is_digit(*p) || *p == '-')
        return skip_number(r, p);
    return starts_with(p, "null") || starts_with(p, "true") ? p + 4 : skip_word(r, p);
}

static ALWAYS_INLINE const char *skip_colon(json_reader *r, const char *p)
{
    if (UNLIKELY(*p != ':') && *(p = skip_space(r, p)) != ':')
        return json_expected(r, p, "a colon");
    return skip_space(r, p + 1);
}

static TARGET ALWAYS_INLINE const char *skip_key(json_reader *r, const char *p)
{
    if (UNLIKELY(*p != '"'))
        return json_expected(r, p, "a key in quotes");
    p = skip_string(r, p);
    return p ? skip_colon(r, p) : NULL;
}

static COLD const char *expected_comma(json_reader *r, const char *p, char closer)
{
    return json_expected(r, p, closer == '}' ? "a comma or }" : "a comma or ]");
}

/* Checks an array or object without building it, and without recursion. */
static TARGET const char *skip_nested(json_reader *r, const char *p, uint32_t depth)
{
    char closer = '\0';

    for (r->closers.size = 0; p;) {
        if (*p == '{' || *p == '[') {
            if (UNLIKELY(depth + r->closers.size >= r->max_depth))
                return json_too_deep(r, p);
            buffer_add_byte(&r->closers, closer);
            closer = *p == '{' ? '}' : ']';
            p = skip_space(r, p + 1);
            if (*p != closer) {
                p = closer == '}' ? skip_key(r, p) : p;
                continue;
            }
        } else if (!(p = skip_scalar(r, p))) {
            return NULL;
        }
        while (*p != ',' && *(p = skip_space(r, p)) != ',') {
            if (UNLIKELY(*p != closer))
                return expected_comma(r, p, closer);
            closer = r->closers.data[--r->closers.size];
            p++;
            if (!closer)
                return p;
        }
        p = skip_space(r, p + 1);
        p = closer == '}' ? skip_key(r, p) : p;
    }
    return NULL;
}

static TARGET ALWAYS_INLINE const char *skip_value(json_reader *r, const char *p, uint32_t depth)
{
    return *p == '{' || *p == '[' ? skip_nested(r, p, depth) : skip_scalar(r, p);
}

/* Reads any value as text, and makes of that what the column wants. */
static TARGET const char *read_as_text(json_reader *r, const json_target *t, uint32_t row,
                                       const char *p)
{
    column *c = t->column;
    bool quoted = *p == '"', nested = *p == '{' || *p == '[';
    str text = {0};
    const char *end = quoted ? read_string(r, p, &text) : skip_value(r, p, t->depth);

    if (!end)
        return NULL;
    str place = str_between(p, end);
    if (!quoted)
        text = nested && type_is_text(c->type) ? json_compact(r->base.scratch, place) : place;
    if (!quoted && type_is_binary(c->type))
        decoder_bad_field(&r->base, c, row, text, place);
    else
        convert_text(&r->base, c, row, text, place);
    return end;
}

static TARGET const char *read_element(json_reader *r, const json_target *t, const char *p)
{
    uint32_t element = column_add_element(t->column);

    if (t->action == JSON_MAP) {
        column *keys = &t->column->children[0];
        if (*p != '"')
            return json_expected(r, p, "a key in quotes");
        if (!(p = read_string(r, p, &keys->strs[element])) || !(p = skip_colon(r, p)))
            return NULL;
        keys->states[element] = 0;
    }
    return read_any(r, t->inner, element, p);
}

static TARGET const char *read_elements(json_reader *r, const json_target *t, const char *p)
{
    char closer = *p == '{' ? '}' : ']';

    if (*(p = skip_space(r, p + 1)) == closer)
        return p + 1;
    while ((p = read_element(r, t, p))) {
        if (*(p = skip_space(r, p)) != ',')
            return *p == closer ? p + 1 : expected_comma(r, p, closer);
        p = skip_space(r, p + 1);
    }
    return NULL;
}

static TARGET const char *read_list(json_reader *r, const json_target *t, uint32_t row,
                                    const char *p)
{
    column *c = t->column;
    uint32_t first = c->children[0].used;

    p = *p == '{' && t->action != JSON_MAP ? read_element(r, t, p) : read_elements(r, t, p);
    c->spans[row] = (span){first, c->children[0].used - first};
    c->states[row] = 0;
    if (p && t->action == JSON_MAP)
        column_drop_repeated_keys(c, row, r->base.scratch);
    return p;
}

static TARGET const char *read_other_case(json_reader *r, const json_target *t, uint32_t row,
                                          const char *p)
{
    if (!(t->column->states[row] & SLOT_OPEN))
        return skip_value(r, p, t->depth);
    p = read_any(r, t->inner, row, p);
    t->column->states[row] |= SLOT_OPEN;
    return p;
}

/* Whatever read_value has no quick way with. */
static TARGET const char *read_unusual(json_reader *r, const json_target *t, uint32_t row,
                                       const char *p)
{
    if (*p == '[' ? t->action == JSON_ARRAY || t->action == JSON_ARRAY_OR_OBJECT
                  : *p == '{' && (t->action == JSON_MAP || t->action == JSON_ARRAY_OR_OBJECT))
        return read_list(r, t, row, p);
    return read_as_text(r, t, row, p);
}

static ALWAYS_INLINE bool ends_number(char c)
{
    return c == ',' || (c | 0x20) == '}' || (unsigned char)c <= ' ';
}

/* Any of the quick scalars may stand in quotes, and a date must. */
static ALWAYS_INLINE const char *read_scalar(column *c, uint32_t row, const char *p)
{
    bool quoted = *p == '"';
    const char *end = quick_scalar(c, row, p + quoted);

    if (!end || (quoted ? *end != '"' : !ends_number(*end) || c->type->id == TYPE_DATE))
        return NULL;
    return end + quoted;
}

static TARGET ALWAYS_INLINE const char *read_value(json_reader *r, const json_target *t,
                                                   uint32_t row, const char *p)
{
    column *c = t->column;
    const char *end;
    int64_t number;

    switch (t->action) {
    case JSON_SKIP: return skip_value(r, p, t->depth);
    case JSON_SKIP_ROW: return *p == '{' ? skip_object(r, t, p) : skip_value(r, p, t->depth);
    case JSON_INTEGER:
        end = quick_integer(p, &number);
        if (UNLIKELY(!end || !ends_number(*end) || !column_takes_integer(c, number)))
            break;
        c->ints[row] = number;
        c->states[row] = 0;
        return end;
    case JSON_STRING:
        if (*p != '"')
            break;
        c->states[row] = 0;
        return read_string(r, p, &c->strs[row]);
    case JSON_TIMESTAMP:
        if (UNLIKELY(*p != '"' || !(end = quick_timestamp(c, row, p + 1)) || *end != '"'))
            break;
        c->states[row] = 0;
        return end + 1;
    case JSON_SCALAR:
        if (!(end = read_scalar(c, row, p)))
            break;
        c->states[row] = 0;
        return end;
    case JSON_ROW:
        if (*p != '{')
            break;
        return read_object(r, t, row, p);
    case JSON_OTHER_CASE: return read_other_case(r, t, row, p);
    default: break;
    }
    if (!starts_with(p, "null"))
        return read_unusual(r, t, row, p);
    column_set_null(c, row);
    return p + 4;
}

static TARGET const char *read_any(json_reader *r, const json_target *t, uint32_t row,
                                   const char *p)
{
    return read_value(r, t, row, p);
}

/* Names of one size, up to eight bytes, differ in their hashes. */
static ALWAYS_INLINE uint64_t hash_name(str name)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = 0;

    for (; name.size > 8; name = (str){name.data + 8, name.size - 8}) {
        hash = (hash ^ load_word(name.data)) * odd;
        hash ^= hash >> 32;
    }
    return (hash ^ (load_word(name.data) & ~(UINT64_MAX << 4 * name.size << 4 * name.size))) * odd;
}

/* Reads a key that was not foreseen, from the comma or brace before it to its value, and moves
 * *at past it. The key is foreseen after `previous` from now on. */
static TARGET ALWAYS_INLINE json_key *find_key(json_reader *r, json_shape *shape,
                                               json_key *previous, const char **at)
{
    const char *start = *at, *p = skip_space(r, start);

    if (UNLIKELY(*p != '"')) {
        json_expected(r, p, "a key in quotes");
        return NULL;
    }
    const char *end = skip_string(r, p);
    if (UNLIKELY(!end || !(*at = skip_colon(r, end))))
        return NULL;
    str name = str_between(p + 1, end - 1);
    uint64_t hash = hash_name(name);
    json_key *key = shape->buckets[hash >> shape->bucket_shift];

    while (key && (key->hash != hash || key->name.size != name.size ||
                   (name.size > 8 && !str_equal(key->name, name))))
        key = key->chain;
    if (UNLIKELY(!key))
        key = json_learn_key(r, shape, name, hash, &previous);
    previous->next = key;
    size_t size = (size_t)(*at - start);
    /* A spelling that holds a NUL or a line end could match where it should not. */
    if (size <= JSON_SPELLING_MAX && LIKELY(key->plain)) {
        memcpy(key->spelling, start, JSON_SPELLING_MAX);
        key->size = size;
        key->mask = (UINT64_C(1) << size) - 1;
    }
    return key;
}

static TARGET ALWAYS_INLINE const char *read_members(json_reader *r, json_shape *shape,
                                                     uint32_t row, const char *p, bool wanted)
{
    for (json_key *key = &shape->start;; p++) {
        json_key *next = key->next;

        fetch_ahead(p);
        if (LIKELY((next->mask & ~(uint64_t)block_same(p, next->spelling)) == 0 &&
                   p[next->size] > ' ')) {
            p += next->size;
        } else if (key == &shape->start && *skip_space(r, p) == '}') {
            return skip_space(r, p) + 1;
        } else if (!(next = find_key(r, shape, key, &p))) {
            return NULL;
        }
        key = next;
        p = wanted ? read_value(r, &key->target, row, p) : skip_value(r, p, shape->depth);
        if (UNLIKELY(!p))
            return NULL;
        if (LIKELY(*p == ','))
            continue;
        if (LIKELY(*p == '}') || *(p = skip_space(r, p)) == '}')
            return p + 1;
        if (*p != ',')
            return expected_comma(r, p, '}');
    }
}

static TARGET const char *skip_object(json_reader *r, const json_target *t, const char *p)
{
    return read_members(r, t->shape, 0, p + 1, false);
}

static TARGET const char *read_object(json_reader *r, const json_target *t, uint32_t row,
                                      const char *p)
{
    column *c = t->column;

    /* Of two keys with one name, the last wins whole. */
    if (UNLIKELY(!(c->states[row] & SLOT_NULL)))
        column_clear(c, row);
    c->states[row] = 0;
    p = read_members(r, t->shape, row, p + 1, true);
    if (UNLIKELY(r->all_fields_needed))
        json_note_lacking(r, c, row);
    return p;
}

/* A record that is not an object. A null is a tombstone, and gives no row. */
static TARGET COLD bool pass_stray_value(json_reader *r, input *in)
{
    const char *start = in->at, *end = skip_value(r, start, 0);

    if (!end)
        return false;
    if (end == in->end && !in->last)
        return decoder_cut_off(&r->base);
    if (*start == 'n' && r->accept) {
        in->at = end;
        return true;
    }
    decoder_bad_record(&r->base, str_between(start, end), "the record is not a JSON object", NULL);
    /* Outside an array it is more likely the start of a line that is not JSON at all. */
    if (in->stream->state == JSON_OUTSIDE)
        r->base.fault.resume = NULL;
    else
        in->stream->astray = true;
    return false;
}

static TARGET ALWAYS_INLINE bool read_json_record(json_reader *r, input *in)
{
    decoder *d = &r->base;
    const char *end;

    r->lacked = NULL;
    if (UNLIKELY(!(end = read_object(r, &r->root, decoder_begin_record(d), in->at))))
        return false;
    str record = str_between(in->at, end);
    bool sound = UNLIKELY(r->lacked) ? json_refuse_lacking(r, record)
                 : r->accept         ? r->accept(r, record)
                                     : decoder_end_record(d, record);
    if (UNLIKELY(!sound)) {
        in->stream->astray = true;
        return false;
    }
    d->rows += !r->accept;
    in->at = end;
    return true;
}

static TARGET bool read_json(decoder *d, input *in)
{
    json_reader *r = (json_reader *)d;
    format_stream *stream = in->stream;

    r->in = in;
    while (d->rows < d->max_rows) {
        if (LIKELY(stream->state == JSON_OUTSIDE && starts_with(in->at, "\n{"))) {
            in->at++;
            d->lines++;
        } else {
            const char *gap = in->at;
            bool found = json_find_record(r, in);

            d->lines += count_lines(str_between(gap, in->at));
            if (!found || in->at == in->end)
                return found;
        }
        if (UNLIKELY(*in->at != '{') ? !pass_stray_value(r, in) : !read_json_record(r, in))
            return false;
        if (stream->state != JSON_OUTSIDE)
            stream->state = JSON_AFTER_ELEMENT;
    }
    return true;
}
