/* Each value is a tag that places NULL, and then its bytes, inverted if it descends:
 *
 *     numbers   most significant first, with the sign flipped
 *     STR       each byte, with 00 written as 00 FF, and then 00 00
 *     LIST      01 before each element, and then 00 */
#include "engine/data/compare.h"
#include "engine/data/pack.h"

enum { TAG_NULL_FIRST, TAG_PRESENT, TAG_NULL_LAST };

static void add_value(buffer *out, const vector *v, uint32_t row, sort_order order);

static void add_int(buffer *out, int64_t value)
{
    sorted_int(buffer_reserve(out, SORTED_INT_BYTES), value);
    out->size += SORTED_INT_BYTES;
}

static void add_str(buffer *out, str s)
{
    for (const char *zero; s.size && (zero = memchr(s.data, 0, s.size));) {
        size_t size = (size_t)(zero - s.data) + 1;
        buffer_add(out, (str){s.data, size});
        buffer_add_byte(out, (char)0xFF);
        s = (str){s.data + size, s.size - size};
    }
    buffer_add(out, s);
    buffer_add(out, STR("\0\0"));
}

static void add_children(buffer *out, const vector *v, uint32_t row)
{
    for (uint32_t k = 0; k < v->type->field_count; k++)
        add_value(out, &v->children[k], row, (sort_order){0});
}

static void add_list(buffer *out, const vector *v, span elements)
{
    for (uint32_t i = 0; i < elements.count; i++) {
        buffer_add_byte(out, 1);
        add_children(out, v, elements.first + i);
    }
    buffer_add_byte(out, 0);
}

static void add_value(buffer *out, const vector *v, uint32_t row, sort_order order)
{
    if (vector_is_null(v, row)) {
        buffer_add_byte(out, order.nulls_last ? TAG_NULL_LAST : TAG_NULL_FIRST);
        return;
    }
    buffer_add_byte(out, TAG_PRESENT);
    size_t start = out->size;
    switch (v->type->layout) {
    case LAYOUT_BOOL: buffer_add_byte(out, (char)v->bools[row]); break;
    case LAYOUT_INT: add_int(out, v->ints[row]); break;
    case LAYOUT_REAL: add_int(out, real_order(v->reals[row])); break;
    case LAYOUT_WIDE:
        add_int(out, (int64_t)(v->wides[row] >> 64));
        add_int(out, (int64_t)v->wides[row] ^ INT64_MIN);
        break;
    case LAYOUT_STR: add_str(out, v->strs[row]); break;
    case LAYOUT_LIST: add_list(out, v, v->spans[row]); break;
    case LAYOUT_ROW: add_children(out, v, row); break;
    }
    char *bytes = out->data;
    for (size_t i = start, end = out->size; order.descending && i < end; i++)
        bytes[i] = (char)~bytes[i];
}

str *rows_sort_keys(const vector *columns, const sort_order *orders, uint32_t width, uint32_t count,
                    arena *a)
{
    str *keys = ARENA_ARRAY(a, str, count);
    buffer out = buffer_in(a);

    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < width; k++)
            add_value(&out, &columns[k], i, orders[k]);
        keys[i] = buffer_take(&out);
    }
    return keys;
}

/* `flip` is all ones within a value that descends, and otherwise 0. */
typedef struct key_reader {
    const char *in;
    char flip;
    arena *arena;
} key_reader;

static void read_nested(key_reader *r, vector *v, uint32_t row);

static char read_byte(key_reader *r)
{
    return (char)(*r->in++ ^ r->flip);
}

static int64_t read_int(key_reader *r)
{
    r->in += SORTED_INT_BYTES;
    return sorted_int_value(r->in - SORTED_INT_BYTES) ^ -(int64_t)(r->flip & 1);
}

static str read_str(key_reader *r)
{
    const char *start = r->in, *end = rawmemchr(start, r->flip);
    size_t zeros = 0;

    for (; end[1] != r->flip; zeros++)
        end = rawmemchr(end + 2, r->flip);
    str value = {start, (size_t)(end - start) - zeros};
    if (zeros || r->flip) {
        char *bytes = arena_alloc(r->arena, value.size);

        for (size_t i = 0; i < value.size; i++) {
            bytes[i] = read_byte(r);
            r->in += bytes[i] == 0;
        }
        value.data = bytes;
    }
    r->in = end + 2;
    return value;
}

/* The reader is past the tag. */
static ALWAYS_INLINE void read_present(key_reader *r, vector *v, uint32_t row)
{
    switch (v->type->layout) {
    case LAYOUT_BOOL: v->bools[row] = (uint8_t)read_byte(r); break;
    case LAYOUT_INT: v->ints[row] = read_int(r); break;
    case LAYOUT_REAL: v->reals[row] = real_of_order(read_int(r)); break;
    case LAYOUT_WIDE: {
        uint128 high = (uint128)(uint64_t)read_int(r) << 64;
        v->wides[row] = (int128)(high | (uint64_t)(read_int(r) ^ INT64_MIN));
        break;
    }
    case LAYOUT_STR: v->strs[row] = read_str(r); break;
    default: read_nested(r, v, row);
    }
}

static void read_children(key_reader *r, vector *v, uint32_t row)
{
    for (vector *c = v->children; c < v->children + v->type->field_count; c++) {
        if (read_byte(r) == TAG_PRESENT)
            read_present(r, c, row);
        else
            vector_set_null(c, r->arena, row);
    }
}

static void read_nested(key_reader *r, vector *v, uint32_t row)
{
    if (v->type->layout == LAYOUT_ROW) {
        read_children(r, v, row);
        return;
    }
    span elements = vector_add_elements(v, r->arena, row, 0);
    for (; read_byte(r); elements.count++)
        read_children(r, v, vector_add_elements(v, r->arena, row, 1).first);
    v->spans[row] = elements;
}

void sort_keys_unpack(const char **places, uint32_t count, const data_type *type, sort_order order,
                      vector *column, arena *a)
{
    vector_init(column, a, type, count);
    for (uint32_t i = 0; i < count; i++) {
        key_reader r = {places[i] + 1, (char)-order.descending, a};

        if (*places[i] == TAG_PRESENT)
            read_present(&r, column, i);
        else
            vector_set_null(column, a, i);
        places[i] = r.in;
    }
}

str *comparison_keys(const vector *values, bool descending, arena *a)
{
    vector copy = *values;

    if (copy.type->layout == LAYOUT_REAL) {
        copy.reals = arena_copy(a, copy.reals, copy.count * sizeof(double));
        for (uint32_t i = 0; i < copy.count; i++)
            copy.reals[i] += 0.0;
    }
    return rows_sort_keys(&copy, &(sort_order){descending}, 1, copy.count, a);
}
