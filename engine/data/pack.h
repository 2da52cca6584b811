/* Rows as bytes, for state. Both forms are part of the stored format.
 *
 * Packed rows can be unpacked again, and are equal exactly when the rows are the same. Each value
 * is a tag and then, unless the tag is 0 for NULL:
 *
 *     BOOL                 nothing; the tag is 1 + the value
 *     INT, REAL, WIDE      its 8 or 16 bytes, least first
 *     STR                  its bytes; the tag is 1 + their count, or 255 before a 4-byte count
 *     LIST                 a 4-byte count, then each element's values
 *     ROW                  each field
 *
 * So as many zeros as there are columns unpack to a row of NULLs.
 *
 * The bytes of sort keys compare as the rows do, and none is a prefix of another. */
#pragma once

#include "engine/data/vector.h"

/* Tight rows are for keeping in bulk, and are compared only with each other. There an INT column's
 * value takes 3 to 7 bytes if it can, and its tag is their count. */
typedef enum pack_form { PACK_PLAIN, PACK_TIGHT } pack_form;

str *rows_pack_as(pack_form form, const vector *columns, uint32_t width, uint32_t count, arena *a);

static inline str *rows_pack(const vector *columns, uint32_t width, uint32_t count, arena *a)
{
    return rows_pack_as(PACK_PLAIN, columns, width, count, a);
}

/* The two halves of packing, for packing straight into state. The second moves each place past
 * what it writes there. */
size_t *rows_measure(const vector *columns, uint32_t width, uint32_t count, pack_form form,
                     arena *a);
void rows_write(const vector *columns, uint32_t width, uint32_t count, pack_form form,
                char **places);

/* Makes a column for each field of a ROW type, and moves each place past its row. Strings point
 * into the packed bytes. */
void rows_unpack(const char **places, uint32_t count, const data_type *row, vector *columns,
                 arena *a);

/* For packing by hand: the start of a list whose packed elements follow, and a LAYOUT_INT value. */
void pack_list_head(buffer *out, uint32_t count);
void pack_int(buffer *out, int64_t value);

typedef struct sort_order {
    bool descending, nulls_last;
} sort_order;

str *rows_sort_keys(const vector *columns, const sort_order *orders, uint32_t width, uint32_t count,
                    arena *a);
/* Makes a column of the keys' next values, and moves each place past its value. Strings may point
 * into the keys. */
void sort_keys_unpack(const char **places, uint32_t count, const data_type *type, sort_order order,
                      vector *column, arena *a);
/* Sort keys that compare as `<` does, but for NULL and NaN: -0.0 has that of 0.0. */
str *comparison_keys(const vector *values, bool descending, arena *a);

/* Whether the comparison keys of one can be compared with those of the other. */
static inline bool types_sort_alike(const data_type *a, const data_type *b)
{
    return a->layout == b->layout && a->scale == b->scale && !type_is_nested(a);
}

enum { SORTED_INT_BYTES = 8 };

/* Writes a number as bytes that sort as it does. */
static inline str sorted_int(char *out, int64_t value)
{
    uint64_t bits = __builtin_bswap64((uint64_t)value ^ (1ULL << 63));
    return (str){memcpy(out, &bits, sizeof bits), sizeof bits};
}

static inline int64_t sorted_int_value(const char *bytes)
{
    uint64_t bits;

    memcpy(&bits, bytes, sizeof bits);
    return (int64_t)(__builtin_bswap64(bits) ^ (1ULL << 63));
}
