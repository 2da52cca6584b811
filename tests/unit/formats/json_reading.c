#include "tests/unit/formats/expect.h"

static const trial plain = {"json", "id:int s:text"};
static const trial lenient = {"json", "id:int s:text", .options = "json.ignore-parse-errors=true"};

TEST(byte_order_mark_and_line_ends_change_nothing)
{
    EXPECT_ROWS(plain, "\xEF\xBB\xBF{\"id\":1}\r\n\r\n{\"id\":2}\r{\"id\":3}\n \n{\"id\":4}",
                "+I 1|NULL\n+I 2|NULL\n+I 3|NULL\n+I 4|NULL\n");
    EXPECT_ROWS(plain, "", "");
    EXPECT_ROWS(plain, "\xEF\xBB\xBF", "");
}

TEST(errors_count_every_kind_of_line_end_once)
{
    EXPECT_ERROR(plain, "{}\r\n{}\r{}\n\n{\"s\":\"é\"} {\"id\":\"x\"}",
                 "5:17: column \"id\": cannot read \"x\" as INT");
}

TEST(errors_count_the_lines_within_records_and_of_skipped_ones)
{
    trial t = lenient;

    EXPECT_ERROR(plain, "{\n\"id\":1}\n{\n\"id\":2}\n{\"id\":\"x\"}", "5:7: column \"id\"");
    t.options = "json.ignore-parse-errors=true weir.record.max-size=20";
    EXPECT_ERROR(t, "{}\n{\"id\":?\n{\"id\":\n\"x\"}\n{\"s\":\"longer than the limit\"}",
                 "5:1: the record is larger");
}

TEST(objects_may_span_and_share_lines_or_stand_in_arrays)
{
    EXPECT_ROWS(plain, "{\n \"id\" :\n 1\n}{\"id\":2} {\"id\":3}\n[\n{\"id\":4} ,\n{\"id\":5}]\n[]",
                "+I 1|NULL\n+I 2|NULL\n+I 3|NULL\n+I 4|NULL\n+I 5|NULL\n");
}

TEST(array_that_is_cut_off_is_an_error)
{
    EXPECT_ERROR(plain, "[{\"id\":1}", "ends inside the top-level array");
    EXPECT_ERROR(plain, "[{\"id\":1} {\"id\":2}]", "1:11: bad JSON: expected a comma or ]");
}

TEST(cut_off_record_swallows_no_good_one)
{
    EXPECT_ROWS(lenient,
                "{\"id\":1,\"s\":\"a\n{\"id\":2}\n{\"s\":\n{\"id\":3}\n{\"id\":4}\n[{\"id\":\n"
                "{\"id\":5}\nnoise\n{\"id\":6",
                "+I 2|NULL\n+I 3|NULL\n+I 4|NULL\n+I 5|NULL\nrejected 5, repaired 0\n");
}

TEST(cut_off_record_is_blamed_on_its_own_line)
{
    EXPECT_ERROR(plain, "{}\n{\"id\":1,\n{\"id\":2}\n", "2:1: the record is cut off");
    EXPECT_ERROR(plain, "{}\n{\"id\":1", "2:1: the record is cut off");
}

TEST(bad_fields_repair_a_row_once)
{
    trial t = {"json", "id:int a:ints", .options = lenient.options};

    EXPECT_ROWS(t, "{\"id\":1.5,\"a\":[1,\"x\"]}\n{\"id\":2}\n",
                "+I NULL|[1, NULL]\n+I 2|NULL\nrejected 0, repaired 1\n");
}

TEST(text_that_is_not_utf8_is_a_bad_row)
{
    EXPECT_ERROR(plain, "{\"s\":\"caf\xE9\"}", "1:10: the text is not UTF-8");
    EXPECT_ERROR(plain, "{\"other\":\"\xC0\x80\"}", "not UTF-8");
    EXPECT_ERROR(plain, "{\"s\":\"\xED\xA0\x80\"}", "not UTF-8");
    EXPECT_ERROR(plain, "{\"s\":\"\xF4\x90\x80\x80\"}", "not UTF-8");
    EXPECT_ERROR(plain, "\xFF\xFE{\0}\0", "not UTF-8");
    EXPECT_ROWS(lenient, "{\"s\":\"\xE9\"}\n{\"s\":\"é\"}", "+I NULL|é\nrejected 1, repaired 0\n");
}

TEST(values_that_are_skipped_are_still_checked)
{
    static const char *const bad[] = {"01",         "1.",      "-",  "1e",      "tru",
                                      "[1,]",       "{\"a\"}", "[}", "\"\\x\"", "\"\\u12g4\"",
                                      "{\"a\":1,}", "+1",      ".5"};

    for (size_t i = 0; i < COUNT_OF(bad); i++)
        EXPECT_PART(read_every_way(plain, repeated("{\"other\":", bad[i], 1, "}\n")), "bad JSON");
}

TEST(exact_key_beats_one_in_another_case)
{
    EXPECT_ROWS(plain,
                "{\"ID\":1}\n{\"ID\":\"x\",\"id\":2}\n{\"id\":3,\"ID\":9}\n{\"id\":null,\"Id\":9}\n"
                "{\"ID\":9,\"Id\":4}",
                "+I 1|NULL\n+I 2|NULL\n+I 3|NULL\n+I NULL|NULL\n+I 4|NULL\n");
    EXPECT_ROWS(((trial){"json", "a:int A:int", "a:int"}), "{\"A\":1}", "+I NULL\n");
}

TEST(last_duplicate_key_wins_whole)
{
    trial t = {"json", "r:pair m:pairs"};

    EXPECT_ROWS(t, "{\"r\":{\"x\":\"bad\"},\"r\":{\"y\":\"b\"}}\n{\"r\":{\"x\":1},\"r\":null}",
                "+I (NULL, b)|NULL\n+I NULL|NULL\n");
    EXPECT_ROWS(t, "{\"m\":{\"a\":[],\"b\":null,\"a\":[{\"x\":1}]}}",
                "+I NULL|{b=NULL, a=[(1, NULL)]}\n");
}

TEST(pruned_fields_are_not_converted)
{
    EXPECT_ROWS(((trial){"json", "id:int r:pair", "r:half"}),
                "{\"id\":\"x\",\"r\":{\"x\":\"x\",\"y\":\"kept\"}}", "+I (kept)\n");
    EXPECT_ROWS(((trial){"json", "id:int", ""}), "{\"id\":1}{}", "+I\n+I\n");
}

TEST(a_pruned_row_is_still_checked)
{
    trial t = {"json", "id:int r:pair", "id:int"};

    EXPECT_ROWS(t, "{\"r\":{\"x\":\"x\",\"z\":[{}]},\"id\":1}{\"r\":{ }}{\"r\":[1]}{\"r\":null}",
                "+I 1\n+I NULL\n+I NULL\n+I NULL\n");
    EXPECT_ERROR(t, "{\"r\":{\"x\":1}}\n{\"r\":{\"x\":1,}}", "2:13: bad JSON: expected a key");
    t.options = "weir.nesting.max-depth=2";
    EXPECT_ERROR(t, "{\"r\":{\"x\":[]}}", "1:11: the record is nested");
    t.options = "weir.nesting.max-depth=1";
    EXPECT_ERROR(t, "{\"r\":{}}", "1:6: the record is nested");
}

TEST(integers_of_every_length_are_exact)
{
    int64_t value = 0;

    for (int digits = 1; digits <= 19; digits++) {
        value = value * 10 + digits % 9 + 1;
        const char *input =
            arena_printf(test_arena(), "{\"b\":%" PRId64 "}{\"b\":-%" PRId64 "}", value, value);
        ck_assert_str_eq(
            read_every_way((trial){"json", "b:bigint"}, str_of(input)),
            arena_printf(test_arena(), "+I %" PRId64 "\n+I -%" PRId64 "\n", value, value));
    }
    EXPECT_ERROR(plain, "{\"id\":2147483648}", "out of range");
    EXPECT_ERROR(plain, "{\"id\":-2147483649}", "out of range");
}

TEST(keys_that_never_repeat_do_not_disturb_those_that_do)
{
    buffer input = buffer_in(test_arena());

    for (int i = 0; i < 5000; i++)
        buffer_printf(&input, "{\"key%d\":0,\"id\":7,\"more%d\":0}\n", i, i);
    ck_assert(str_equal(transcribe(test_arena(), plain, buffer_str(&input)),
                        repeated("", "+I 7|NULL\n", 5000, "")));
}

TEST(null_in_a_not_null_column_is_a_bad_row)
{
    EXPECT_ERROR(((trial){"json", "id:int!"}), "{\"id\":1}\n{}", "2:1: column \"id\" is NOT NULL");
}

TEST(nesting_has_a_limit_that_is_a_setting)
{
    str deep = repeated("{\"other\":", "[", 100000, "");
    trial t = {"json", "a:ints s:text", .options = "weir.nesting.max-depth=2"};

    EXPECT_PART(transcribe(test_arena(), plain, deep).data,
                "1:265: the record is nested more deeply than 'weir.nesting.max-depth' (256)");
    EXPECT_ROWS(t, "{\"a\":[1],\"s\":[2]}", "+I [1]|[2]\n");
    EXPECT_ERROR(t, "{\"s\":[[2]]}", "weir.nesting.max-depth");
    t.options = "weir.nesting.max-depth=1";
    EXPECT_ERROR(t, "{\"a\":[1]}", "weir.nesting.max-depth");
}
