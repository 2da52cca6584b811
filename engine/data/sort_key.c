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
