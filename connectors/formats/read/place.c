#include "connectors/formats/read/place.h"

#include <inttypes.h>
#include <stdio.h>

#include "connectors/formats/read/convert.h"
#include "connectors/formats/read/scanner.h"
#include "engine/base/utf8.h"

enum { SHOWN_CHARACTERS = 60 };

/* Part of the stored format. */
enum { SAVED_BEGUN = 1, SAVED_AFTER_CR = 2, SAVED_ASTRAY = 4, SAVED_LAYOUT = 8 };

static const char *line_start(const char *start, const char *p)
{
    const char *lf = memrchr(start, '\n', (size_t)(p - start));

    start = lf ? lf + 1 : start;
    const char *cr = memrchr(start, '\r', (size_t)(p - start));
    return cr ? cr + 1 : start;
}

void stream_pass_over(const decoder *d, format_stream *stream, str bytes, bool counted)
{
    stream->offset += bytes.size;
    if (bytes.size == 0 || d->lineless)
        return;
    const char *end = bytes.data + bytes.size, *last_line = line_start(bytes.data, end);

    DEBUG_ASSERT(!counted || d->lines == d->scanner->count_lines(bytes));
    stream->lines += counted ? d->lines : d->scanner->count_lines(bytes);
    stream->lines -= stream->after_cr && bytes.data[0] == '\n';
    stream->after_cr = end[-1] == '\r';
    if (last_line > bytes.data)
        stream->column = 0;
    stream->column += utf8_length(str_between(last_line, end));
}

static uint64_t line_of(const decoder *d, format_stream stream, const char *data, const char *p)
{
    stream_pass_over(d, &stream, str_between(data, p), false);
    return stream.lines + 1;
}

static void describe_field(const decoder *d, const fault *f, weir_error *err)
{
    str shown = {f->text.data, utf8_prefix_size(f->text, SHOWN_CHARACTERS)};

    error_set(err, WEIR_E_DATA, NOWHERE, "column \"%s\": cannot read \"%.*s%s\" as %s",
              f->column->name, STR_ARGS(shown), shown.size < f->text.size ? "..." : "",
              type_name(f->column->type, d->scratch));
    error_hint(err, "%s", convert_hint(d, f->column, f->text));
}

/* Puts the fault into words, and returns the place to show. `data` is where the bytes at hand
 * begin, and `stream` has not yet passed over any. */
static str describe(const decoder *d, const input *in, const char *data, weir_error *err)
{
    const fault *f = &d->fault;

    if (f->kind == FAULT_FIELD) {
        describe_field(d, f, err);
        return f->place;
    }
    uint64_t line = f->kind == FAULT_SYNTAX ? line_of(d, *in->stream, data, f->place.data) : 0;
    /* A fault at the very start of a later line belongs to a record that was cut short. */
    bool cut_short = f->kind == FAULT_SYNTAX && line > line_of(d, *in->stream, data, in->at) &&
                     is_line_end(f->place.data[-1]);

    error_set(err, f->past_limit ? WEIR_E_LIMIT : WEIR_E_DATA, NOWHERE, "%s", f->problem);
    if (cut_short)
        error_set(err, err->code, NOWHERE, "the record is cut off: on line %" PRIu64 ", %s", line,
                  f->problem);
    if (f->hint)
        error_hint(err, "%s", f->hint);
    else
        error_hint(err,
                   "mend the record, or skip such ones with '%s%s.ignore-parse-errors' = 'true'",
                   d->format->scope, d->format->name);
    return cut_short ? (str){in->at, 1} : f->place;
}

bool fault_report(const decoder *d, const input *in, const char *data, weir_error *err)
{
    const format_stream *stream = in->stream;
    str place = describe(d, in, data, err);

    if (d->lineless) {
        snprintf(err->pos.file, sizeof err->pos.file, "%s", stream->name);
        return false;
    }
    const char *start = line_start(data, place.data);

    error_place_in_data(err, stream->name, line_of(d, *stream, data, place.data),
                        str_between(start, find_line_end(place.data, in->end)),
                        (size_t)(place.data - start), place.size);
    if (start == data)
        err->pos.column = (uint32_t)MIN(err->pos.column + stream->column, UINT32_MAX);
    return false;
}

void fault_keep_reject(decoder *d, const input *in, const char *end)
{
    input here = {&d->counted, in->at, in->end};
    weir_error why;

    stream_pass_over(d, &d->counted, str_between(d->counted_to, in->at), false);
    d->counted_to = in->at;
    describe(d, &here, in->at, &why);
    LIST_PUSH(d->scratch, d->rejects,
              (bad_record){str_between(in->at, end), str_of(arena_strdup(d->scratch, why.message)),
                           .line = in->message ? 0 : (int64_t)d->counted.lines + 1,
                           .offset = (int64_t)d->counted.offset});
}

void format_stream_save(const format_stream *stream, buffer *out)
{
    codec_put_64(out, stream->offset);
    codec_put_64(out, stream->lines);
    codec_put_64(out, stream->column);
    buffer_add_byte(out, (char)stream->state);
    buffer_add_byte(out,
                    (char)(stream->begun * SAVED_BEGUN | stream->after_cr * SAVED_AFTER_CR |
                           stream->astray * SAVED_ASTRAY | (stream->layout ? SAVED_LAYOUT : 0)));
}

bool format_stream_load(format_stream *stream, const decoder *d, codec_reader *in)
{
    stream->offset = codec_take_64(in);
    stream->lines = codec_take_64(in);
    stream->column = codec_take_64(in);
    stream->state = (uint8_t)codec_take_number(in, 1);

    uint64_t flags = codec_take_number(in, 1);
    stream->begun = flags & SAVED_BEGUN;
    stream->after_cr = flags & SAVED_AFTER_CR;
    stream->astray = flags & SAVED_ASTRAY;
    return flags & SAVED_LAYOUT && d->has_layouts;
}

bool format_stream_follow(format_stream *stream, const format_stream *guess,
                          const format_stream *after)
{
    format_stream moved = *after;

    if (stream->state != guess->state || !stream->begun || stream->astray || stream->after_cr ||
        stream->column)
        return false;
    moved.offset += stream->offset;
    moved.lines += stream->lines;
    moved.layout = stream->layout;
    *stream = moved;
    return true;
}
