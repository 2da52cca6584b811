#include "engine/data/compare.h"
#include "engine/data/pack.h"
#include "tests/unit/data/samples.h"
#include "tests/unit/unit.h"

enum { ROWS = 60 };

static selection random_rows(void)
{
    uint32_t *index = ARENA_ARRAY(test_arena(), uint32_t, ROWS);

    for (uint32_t i = 0; i < ROWS; i++)
        index[i] = (uint32_t)test_random(ROWS);
    return (selection){index, ROWS};
}

static void assert_rows(const vector *got, uint32_t first, const vector *source, selection rows)
{
    ck_assert_uint_eq(got->count, first + rows.count);
    for (uint32_t i = 0; i < rows.count; i++)
        ck_assert_int_eq(value_compare(got, first + i, source, selection_at(rows, i)), 0);
}

TEST(gathering_and_appending_keep_the_selected_values)
{
    for (uint32_t t = 0; t < SAMPLE_TYPES; t++) {
        vector source = sample_vector(sample_type(t), ROWS),
               grown = sample_vector(sample_type(t), 3), out;
        selection rows = random_rows();

        vector_gather(&out, test_arena(), &source, rows);
        assert_rows(&out, 0, &source, rows);
        vector_append(&grown, test_arena(), &source, rows);
        assert_rows(&grown, 3, &source, rows);
        vector_slice(&out, test_arena(), &grown, (span){3, ROWS});
        assert_rows(&out, 0, &source, rows);
    }
}

TEST(a_clone_outlives_its_source)
{
    for (uint32_t t = 0; t < SAMPLE_TYPES; t++) {
        vector source = sample_vector(sample_type(t), ROWS), passing, kept;
        selection rows = random_rows();
        arena *brief = arena_new();

        vector_clone(&passing, brief, &source, selection_all(ROWS));
        vector_clone(&kept, test_arena(), &passing, rows);
        arena_free(brief);
        assert_rows(&kept, 0, &source, rows);
    }
}

TEST(a_missing_row_gathers_as_null)
{
    for (uint32_t t = 0; t < SAMPLE_TYPES; t++) {
        vector source = sample_vector(sample_type(t), ROWS), out;

        vector_gather_or_null(&out, test_arena(), &source,
                              (selection){(uint32_t[]){7, NO_ROW, 9}, 3});
        ck_assert_int_eq(value_compare(&out, 0, &source, 7), 0);
        ck_assert(vector_is_null(&out, 1));
        ck_assert_int_eq(value_compare(&out, 2, &source, 9), 0);
    }
}

TEST(packed_rows_unpack_to_the_same_values)
{
    field fields[SAMPLE_TYPES];
    vector columns[SAMPLE_TYPES], unpacked[SAMPLE_TYPES];
    const char *places[ROWS];

    for (uint32_t t = 0; t < SAMPLE_TYPES; t++) {
        fields[t] = (field){"", sample_type(t)};
        columns[t] = sample_vector(fields[t].type, ROWS);
    }
    const str *packed = rows_pack(columns, SAMPLE_TYPES, ROWS, test_arena());
    for (uint32_t i = 0; i < ROWS; i++)
        places[i] = packed[i].data;
    rows_unpack(places, ROWS, type_row(test_arena(), fields, SAMPLE_TYPES), unpacked, test_arena());
    for (uint32_t i = 0; i < ROWS; i++)
        ck_assert_ptr_eq(places[i], packed[i].data + packed[i].size);
    for (uint32_t t = 0; t < SAMPLE_TYPES; t++)
        assert_rows(&unpacked[t], 0, &columns[t], selection_all(ROWS));
}

/* Neighbours lie hard against each other, so a store that is too wide would show. */
TEST(tight_numbers_unpack_to_the_same_values_from_the_fewest_bytes)
{
    enum { COUNT = 4 * 63 + 1 };
    field only = {"", type_plain(TYPE_BIGINT)};
    char *places[COUNT];
    const char *starts[COUNT];
    vector numbers, unpacked;

    vector_init(&numbers, test_arena(), only.type, COUNT);
    for (size_t bits = 1; bits <= 63; bits++) {
        int64_t highest = INT64_MAX >> (63 - bits), *four = &numbers.ints[4 * (bits - 1)];

        memcpy(four, (int64_t[]){highest, ~highest, highest / 2 + 1, ~(highest / 2 + 1)},
               4 * sizeof *four);
    }
    vector_set_null(&numbers, test_arena(), COUNT - 1);
    const size_t *sizes = rows_measure(&numbers, 1, COUNT, PACK_TIGHT, test_arena());
    char *out = arena_alloc(test_arena(), (size_t)COUNT * 9);
    for (uint32_t i = COUNT; i-- > 0; out += sizes[i]) {
        ck_assert_uint_eq(sizes[i], i == COUNT - 1 ? 1 : 1 + MAX((i / 4 + 1) / 8 + 1, 3U));
        starts[i] = places[i] = out;
    }
    rows_write(&numbers, 1, COUNT, PACK_TIGHT, places);
    rows_unpack(starts, COUNT, type_row(test_arena(), &only, 1), &unpacked, test_arena());
    assert_rows(&unpacked, 0, &numbers, selection_all(COUNT));
    for (uint32_t i = 0; i < COUNT; i++)
        ck_assert_ptr_eq(starts[i], places[i]);
}

TEST(bytes_hashes_and_sort_keys_agree_with_comparison)
{
    for (uint32_t t = 0; t < SAMPLE_TYPES; t++) {
        vector v = sample_vector(sample_type(t), ROWS);
        const str *packed = rows_pack(&v, 1, ROWS, test_arena());
        const uint32_t *hashes = rows_hash(&v, 1, ROWS, test_arena());
        const str *up = rows_sort_keys(&v, &(sort_order){0}, 1, ROWS, test_arena());
        const str *down = rows_sort_keys(&v, &(sort_order){true, true}, 1, ROWS, test_arena());
        uint32_t wrong = 0;

        for (uint32_t pair = 0; pair < ROWS * ROWS; pair++) {
            uint32_t i = pair / ROWS, j = pair % ROWS;
            int order = COMPARE(value_compare(&v, i, &v, j), 0);

            wrong += str_equal(packed[i], packed[j]) != (order == 0);
            wrong += order == 0 && hashes[i] != hashes[j];
            wrong += COMPARE(str_compare(up[i], up[j]), 0) != order;
            wrong += COMPARE(str_compare(down[i], down[j]), 0) != -order;
        }
        ck_assert_uint_eq(wrong, 0);
    }
}

TEST(sort_keys_unpack_to_the_same_values)
{
    for (uint32_t kind = 0; kind < 4 * SAMPLE_TYPES; kind++) {
        sort_order order = {kind & 1, kind & 2};
        vector v = sample_vector(sample_type(kind / 4), ROWS), unpacked;
        const str *keys = rows_sort_keys(&v, &order, 1, ROWS, test_arena());
        const char *places[ROWS];

        for (uint32_t i = 0; i < ROWS; i++)
            places[i] = keys[i].data;
        sort_keys_unpack(places, ROWS, v.type, order, &unpacked, test_arena());
        assert_rows(&unpacked, 0, &v, selection_all(ROWS));
        for (uint32_t i = 0; i < ROWS; i++)
            ck_assert_ptr_eq(places[i], keys[i].data + keys[i].size);
    }
}

TEST(a_key_hashes_alike_whether_or_not_its_batch_has_nulls)
{
    for (uint32_t t = 0; t < SAMPLE_TYPES; t++) {
        vector v = sample_vector(sample_type(t), ROWS), present;
        selection rows = vector_without_nulls(&v, selection_all(ROWS), test_arena());

        vector_gather(&present, test_arena(), &v, rows);
        ck_assert_ptr_null(present.nulls);
        const uint32_t *all = rows_hash(&v, 1, ROWS, test_arena());
        const uint32_t *some = rows_hash(&present, 1, rows.count, test_arena());
        for (uint32_t i = 0; i < rows.count; i++)
            ck_assert_uint_eq(some[i], all[rows.index[i]]);
    }
}
