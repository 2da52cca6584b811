#include "engine/data/pack.h"

#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed numbers are stored as they lie");

enum { TAG_NULL, TAG_PRESENT, TAG_LONG = 255, LONGEST_SHORT = TAG_LONG - 2 };
enum { LEAST_TIGHT_BYTES = 3 };

/* Each of the three steps is written once, for one value. A column's loop passes its layout as a
 * constant, so that the switch is compiled away; nested values pass theirs as it comes. */

static size_t measure_nested(const vector *v, uint32_t row);
static char *write_nested(char *out, const vector *v, uint32_t row);
static const char *read_nested(const char *in, vector *v, uint32_t row, arena *a);

static span elements_of(const vector *v, uint32_t row)
{
    return v->type->layout == LAYOUT_LIST ? v->spans[row] : (span){row, 1};
}

static ALWAYS_INLINE size_t measure_value(layout l, const vector *v, uint32_t row)
{
    if (vector_is_null(v, row))
        return 1;
    switch (l) {
    case LAYOUT_BOOL: return 1;
    case LAYOUT_INT:
    case LAYOUT_REAL: return 1 + 8;
    case LAYOUT_WIDE: return 1 + 16;
    case LAYOUT_STR: return v->strs[row].size + (v->strs[row].size > LONGEST_SHORT ? 5 : 1);
    default: return measure_nested(v, row);
    }
}

static size_t measure_nested(const vector *v, uint32_t row)
{
    span elements = elements_of(v, row);
    size_t size = v->type->layout == LAYOUT_LIST ? 5 : 1;

    for (uint32_t i = 0; i < elements.count; i++) {
        for (const vector *c = v->children; c < v->children + v->type->field_count; c++)
            size += measure_value(c->type->layout, c, elements.first + i);
    }
    return size;
}

static ALWAYS_INLINE char *write_tagged(char *out, uint8_t tag, const void *bytes, size_t size)
{
    *out = (char)tag;
    return str_put(out + 1, (str){bytes, size});
}

static ALWAYS_INLINE char *write_value(layout l, char *out, const vector *v, uint32_t row)
{
    if (vector_is_null(v, row))
        return write_tagged(out, TAG_NULL, NULL, 0);
    switch (l) {
    case LAYOUT_BOOL: return write_tagged(out, 1 + v->bools[row], NULL, 0);
    case LAYOUT_INT: return write_tagged(out, TAG_PRESENT, &v->ints[row], 8);
    case LAYOUT_REAL:
        return write_tagged(out, TAG_PRESENT, &(double){isnan(v->reals[row]) ? NAN : v->reals[row]},
                            8);
    case LAYOUT_WIDE: return write_tagged(out, TAG_PRESENT, &v->wides[row], 16);
    case LAYOUT_STR: break;
    default: return write_nested(out, v, row);
    }
    str s = v->strs[row];
    if (s.size <= LONGEST_SHORT)
        return write_tagged(out, (uint8_t)(1 + s.size), s.data, s.size);
    return str_put(write_tagged(out, TAG_LONG, &(uint32_t){(uint32_t)s.size}, 4), s);
}

static char *write_nested(char *out, const vector *v, uint32_t row)
{
    span elements = elements_of(v, row);

    out = write_tagged(out, TAG_PRESENT, &elements.count, v->type->layout == LAYOUT_LIST ? 4 : 0);
    for (uint32_t i = 0; i < elements.count; i++) {
        for (const vector *c = v->children; c < v->children + v->type->field_count; c++)
            out = write_value(c->type->layout, out, c, elements.first + i);
    }
    return out;
}

static ALWAYS_INLINE const char *read_bytes(const char *in, void *out, size_t size)
{
    memcpy(out, in, size);
    return in + size;
}

/* `in` is past the tag, which is the size. See write_tight. */
static ALWAYS_INLINE const char *read_tight(const char *in, uint32_t size, int64_t *value)
{
    uint32_t low, high, skip = size - LEAST_TIGHT_BYTES;

    memcpy(&low, in - 1, 4);
    memcpy(&high, in - 1 + skip, 4);
    *value = (int64_t)((low | (uint64_t)high << 8 * skip) << 8 * (7 - size)) >> 8 * (8 - size);
    return in + size;
}

static ALWAYS_INLINE const char *read_value(layout l, const char *in, vector *v, uint32_t row,
                                            arena *a)
{
    uint8_t tag = (uint8_t)*in++;
    uint32_t size = tag - 1U;

    if (tag == TAG_NULL) {
        vector_set_null(v, a, row);
        return in;
    }
    switch (l) {
    case LAYOUT_BOOL: v->bools[row] = tag - 1; return in;
    case LAYOUT_INT:
        return tag == TAG_PRESENT ? read_bytes(in, &v->ints[row], 8)
                                  : read_tight(in, tag, &v->ints[row]);
    case LAYOUT_REAL: return read_bytes(in, &v->reals[row], 8);
    case LAYOUT_WIDE: return read_bytes(in, &v->wides[row], 16);
    case LAYOUT_STR: break;
    default: return read_nested(in, v, row, a);
    }
    if (tag == TAG_LONG)
        in = read_bytes(in, &size, 4);
    v->strs[row] = (str){in, size};
    return in + size;
}

static const char *read_nested(const char *in, vector *v, uint32_t row, arena *a)
{
    span elements = {row, 1};

    if (v->type->layout == LAYOUT_LIST) {
        in = read_bytes(in, &elements.count, 4);
        elements = vector_add_elements(v, a, row, elements.count);
    }
    for (uint32_t i = 0; i < elements.count; i++) {
        for (vector *c = v->children; c < v->children + v->type->field_count; c++)
            in = read_value(c->type->layout, in, c, elements.first + i, a);
    }
    return in;
}

static ALWAYS_INLINE void measure_column(layout l, vector v, uint32_t count, size_t *sizes)
{
    for (uint32_t i = 0; i < count; i++)
        sizes[i] += measure_value(l, &v, i);
}

static ALWAYS_INLINE void write_column(layout l, vector v, uint32_t count, char **places)
{
    for (uint32_t i = 0; i < count; i++)
        places[i] = write_value(l, places[i], &v, i);
}

static ALWAYS_INLINE void read_column(layout l, vector *v, const char **places, arena *a)
{
    for (uint32_t i = 0, count = v->count; i < count; i++)
        places[i] = read_value(l, places[i], v, i, a);
}

/* The bytes that hold it with its sign. */
static ALWAYS_INLINE uint32_t tight_size(int64_t value)
{
    uint64_t magnitude = (uint64_t)(value ^ value >> 63) | 1U << (8 * LEAST_TIGHT_BYTES - 2);
    return (uint32_t)(64 - __builtin_clzll(magnitude)) / 8 + 1;
}

static void measure_tight(vector v, uint32_t count, size_t *sizes)
{
    for (uint32_t i = 0; i < count; i++)
        sizes[i] += vector_is_null(&v, i) ? 1 : 1 + tight_size(v.ints[i]);
}

/* Tag and value are stored as two halves of a word, which overlap unless the value fills it. So the
 * size, which is hard to predict, takes no branch. */
static void write_tight(vector v, uint32_t count, char **places)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = vector_is_null(&v, i) ? 8 : tight_size(v.ints[i]);
        uint32_t skip = size - LEAST_TIGHT_BYTES;
        char *out = places[i];

        if (size == 8) {
            places[i] = write_value(LAYOUT_INT, out, &v, i);
            continue;
        }
        uint64_t word = (uint64_t)v.ints[i] << 8 | size;
        memcpy(out, &(uint32_t){(uint32_t)word}, 4);
        memcpy(out + skip, &(uint32_t){(uint32_t)(word >> 8 * skip)}, 4);
        places[i] = out + 1 + size;
    }
}

size_t *rows_measure(const vector *columns, uint32_t width, uint32_t count, pack_form form,
                     arena *a)
{
    size_t *sizes = arena_zalloc(a, count * sizeof *sizes);

    for (uint32_t k = 0; k < width; k++) {
        layout l = columns[k].type->layout;
        if (l == LAYOUT_INT && form == PACK_TIGHT)
            measure_tight(columns[k], count, sizes);
        else if (l == LAYOUT_INT)
            measure_column(LAYOUT_INT, columns[k], count, sizes);
        else if (l == LAYOUT_STR)
            measure_column(LAYOUT_STR, columns[k], count, sizes);
        else
            measure_column(l, columns[k], count, sizes);
    }
    return sizes;
}

void rows_write(const vector *columns, uint32_t width, uint32_t count, pack_form form,
                char **places)
{
    for (uint32_t k = 0; k < width; k++) {
        layout l = columns[k].type->layout;
        if (l == LAYOUT_INT && form == PACK_TIGHT)
            write_tight(columns[k], count, places);
        else if (l == LAYOUT_INT)
            write_column(LAYOUT_INT, columns[k], count, places);
        else if (l == LAYOUT_STR)
            write_column(LAYOUT_STR, columns[k], count, places);
        else
            write_column(l, columns[k], count, places);
    }
}

str *rows_pack_as(pack_form form, const vector *columns, uint32_t width, uint32_t count, arena *a)
{
    const size_t *sizes = rows_measure(columns, width, count, form, a);
    str *packed = ARENA_ARRAY(a, str, count);
    char **places = ARENA_ARRAY(a, char *, count);
    size_t total = 0;

    for (uint32_t i = 0; i < count; i++)
        total += sizes[i];
    char *out = arena_alloc(a, total);
    for (uint32_t i = 0; i < count; i++) {
        packed[i] = (str){places[i] = out, sizes[i]};
        out += sizes[i];
    }
    rows_write(columns, width, count, form, places);
    return packed;
}

void rows_unpack(const char **places, uint32_t count, const data_type *row, vector *columns,
                 arena *a)
{
    for (uint32_t k = 0; k < row->field_count; k++) {
        layout l = row->fields[k].type->layout;

        vector_init(&columns[k], a, row->fields[k].type, count);
        if (l == LAYOUT_INT)
            read_column(LAYOUT_INT, &columns[k], places, a);
        else if (l == LAYOUT_STR)
            read_column(LAYOUT_STR, &columns[k], places, a);
        else
            read_column(l, &columns[k], places, a);
    }
}

void pack_list_head(buffer *out, uint32_t count)
{
    buffer_add_byte(out, TAG_PRESENT);
    buffer_add(out, (str){(const char *)&count, sizeof count});
}

void pack_int(buffer *out, int64_t value)
{
    buffer_add_byte(out, TAG_PRESENT);
    buffer_add(out, (str){(const char *)&value, sizeof value});
}
