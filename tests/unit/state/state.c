#include "engine/data/pack.h"
#include "engine/state/table.h"
#include "engine/state/timers.h"
#include "tests/unit/unit.h"

enum { KEYS = 500, STEPS = 20000 };

static void release(void *store)
{
    state_store_free(store);
}

static state_store *new_store(void)
{
    state_store *store = state_store_new();

    arena_defer(test_arena(), release, store);
    return store;
}

static str key_of(int64_t number)
{
    return sorted_int(arena_alloc(test_arena(), SORTED_INT_BYTES), number);
}

TEST(blocks_of_every_size_keep_their_bytes)
{
    state_store *store = new_store();
    state_ref blocks[200];
    size_t sizes[COUNT_OF(blocks)];
    uint32_t damaged = 0;

    for (uint32_t round = 0; round < 3; round++) {
        for (uint32_t i = 0; i < COUNT_OF(blocks); i++) {
            sizes[i] = 1 + test_random(2ULL << test_random(18));
            blocks[i] = state_alloc(store, sizes[i]);
            memset(state_at(store, blocks[i]), (int)i, sizes[i]);
        }
        for (uint32_t i = 0; i < COUNT_OF(blocks); i++) {
            const uint8_t *bytes = state_at(store, blocks[i]);
            damaged += bytes[0] != i || bytes[sizes[i] - 1] != i;
            state_release(store, blocks[i], sizes[i]);
        }
    }
    ck_assert_uint_eq(damaged, 0);
    ck_assert_uint_eq(state_store_bytes(store), 0);
}

TEST(small_blocks_take_the_room_that_large_ones_have_left)
{
    enum { LARGE = 2048, SMALL = 16, COUNT = 300 * LARGE / SMALL };
    state_store *store = new_store();
    state_ref large[COUNT * SMALL / LARGE], *small = ARENA_ARRAY(test_arena(), state_ref, COUNT);
    uint32_t damaged = 0;

    for (uint32_t i = 0; i < COUNT_OF(large); i++)
        large[i] = state_alloc(store, LARGE);
    for (uint32_t i = 0; i < COUNT_OF(large); i++)
        state_release(store, large[i], LARGE);
    for (uint32_t i = 0; i < COUNT; i++)
        *(uint64_t *)state_at(store, small[i] = state_alloc(store, SMALL)) = i;
    ck_assert_uint_eq(state_store_footprint(store), (size_t)COUNT * SMALL);

    memset(state_at(store, state_alloc(store, LARGE)), 0xFF, LARGE);
    for (uint32_t i = 0; i < COUNT; i++)
        damaged += *(uint64_t *)state_at(store, small[i]) != i;
    ck_assert_uint_eq(damaged, 0);
}

TEST(a_list_stays_sorted_and_keeps_equal_keys_in_the_order_added)
{
    state_store *store = new_store();
    state_list list = {0};
    uint32_t copies[KEYS] = {0}, wrong = 0, total = 0;

    for (int64_t step = 0; step < STEPS; step++) {
        int64_t key = (int64_t)test_random(KEYS);
        state_item *found = list_find(store, &list, key_of(key));

        wrong += (found != NULL) != (copies[key] > 0);
        if (found && test_random(2)) {
            list_remove(store, &list, found);
            copies[key]--;
        } else {
            *(int64_t *)item_value(list_insert(store, &list, key_of(key), sizeof step)) = step;
            copies[key]++;
        }
    }
    const state_item *item = list_first(store, &list), *previous = NULL;
    for (int64_t key = 0; key < KEYS; key++) {
        wrong += list_seek(store, &list, key_of(key)) != item;
        for (uint32_t i = 0; i < copies[key]; i++, total++) {
            wrong +=
                !str_equal(item_key(item), key_of(key)) || list_previous(store, item) != previous;
            wrong += i > 0 && *(int64_t *)item_value(item) < *(int64_t *)item_value(previous);
            previous = item;
            item = list_next(store, item);
        }
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_eq(list.count, total);
    ck_assert_ptr_null(item);
    ck_assert_ptr_eq(list_last(store, &list), previous);
    list_clear(store, &list);
    ck_assert_uint_eq(state_store_bytes(store), 0);
}

TEST(a_set_finds_what_is_left_after_removals_among_colliding_hashes)
{
    state_store *store = new_store();
    state_set set = {0};
    bool present[KEYS] = {0};
    uint32_t wrong = 0, left = 0;

    for (uint32_t step = 0; step < STEPS; step++) {
        int64_t key = (int64_t)test_random(KEYS);
        uint32_t hash = (uint32_t)key / 3;
        int64_t *value = set_find(store, &set, sizeof key, key_of(key), hash);
        bool filling = step / 5000 % 2 == 0;

        wrong += (value != NULL) != present[key] || (value && *value != key);
        present[key] = (test_random(50) == 0) != filling;
        if (present[key])
            *(int64_t *)set_insert(store, &set, sizeof key, key_of(key), hash) = key;
        else if (value)
            set_remove(store, &set, sizeof key, value, hash);
    }
    set_cursor cursor = {0};
    for (const int64_t *value; (value = set_next(store, &set, &cursor)); left++)
        wrong += !present[*value];
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_eq(left, set.count);
    ck_assert_uint_lt(1U << set.bits, KEYS); /* it has shrunk again */
}

TEST(dropping_a_space_frees_all_that_its_entries_hold)
{
    typedef struct entry {
        state_blob blob;
        state_list list;
        state_set set;
    } entry;
    state_shape shape = {0};
    state_table table;

    table_init(&table, new_store(), &shape);
    shape_add(&shape, test_arena(), sizeof(entry),
              (state_member[]){{MEMBER_BLOB, offsetof(entry, blob)},
                               {MEMBER_LIST, offsetof(entry, list)},
                               {MEMBER_SET, offsetof(entry, set), 8},
                               {0}});
    for (int64_t i = 0; i < KEYS; i++) {
        entry *e = table_insert(&table, table_space(&table, i % 2 ? -5 : 9), key_of(i % 50),
                                (uint32_t)i % 50);
        state_blob_set(table.store, &e->blob, (str){"a value that grows", (size_t)i % 18});
        list_insert(table.store, &e->list, key_of(i), 0);
        set_insert(table.store, &e->set, 8, key_of(i), (uint32_t)i);
    }
    ck_assert_int_eq(table_seek_space(&table, INT64_MIN)->id, -5);
    table_drop_space(&table, table_space(&table, -5));
    ck_assert_int_eq(table_seek_space(&table, INT64_MIN)->id, 9);
    table_drop_space(&table, table_space(&table, 9));
    ck_assert_uint_eq(state_store_bytes(table.store), 0);
}

TEST(timers_fire_once_each_in_order_of_time)
{
    state_timers timers;
    state_timer due;

    timers_init(&timers, new_store());
    timers_add(&timers, (state_timer){20, STR("b"), 2}, test_arena());
    timers_add(&timers, (state_timer){-3, STR("a"), 1}, test_arena());
    timers_add(&timers, (state_timer){-3, STR("a"), 1}, test_arena());
    timers_add(&timers, (state_timer){7, STR("c"), 3}, test_arena());
    timers_cancel(&timers, (state_timer){7, STR("c"), 3}, test_arena());
    ck_assert(timers_take_due(&timers, 19, &due, test_arena()));
    ck_assert(due.at_ms == -3 && due.hash == 1 && str_equal(due.key, STR("a")));
    ck_assert(!timers_take_due(&timers, 19, &due, test_arena()));
    ck_assert_int_eq(timers_next_ms(&timers), 20);
}
