#include "connectors/formats/read/decoder.h"

#include <inttypes.h>
#include <stdio.h>

#include "connectors/formats/read/place.h"
#include "connectors/formats/read/scanner.h"
#include "engine/settings.h"

enum {
    RETRY_FREELY_BYTES = 4 << 10,    /* a cut-off record this short is simply decoded again */
    MESSAGE_BATCH_BYTES = 512 << 10, /* keeps the copies of messages in the cache */
};

/* cut_record.state */
enum { FRAME_QUOTED = 1, FRAME_ESCAPED = 2, FRAME_MISLED = 4 };

static const str byte_order_mark = {"\xEF\xBB\xBF", 3};

const char not_utf8_problem[] = "the text is not UTF-8";
const char not_utf8_hint[] = "save it as UTF-8, or convert it with iconv";

/* Follows quotes and brackets through the bytes not yet seen, and says whether the record may end
 * among them. */
static bool may_end(framing rules, struct cut_record *cut, str bytes)
{
    while (cut->scanned < bytes.size) {
        char c = bytes.data[cut->scanned++];
        if (cut->state & FRAME_ESCAPED)
            cut->state ^= FRAME_ESCAPED;
        else if (c && c == rules.escape)
            cut->state |= FRAME_ESCAPED;
        else if (c && c == rules.quote)
            cut->state ^= FRAME_QUOTED;
        else if (cut->state & FRAME_QUOTED)
            continue;
        else if (rules.brackets && (c == '{' || c == '['))
            cut->depth++;
        else if (rules.brackets && (c == '}' || c == ']') && cut->depth && --cut->depth == 0)
            return true;
        else if (is_line_end(c) && cut->depth == 0)
            return true;
    }
    return false;
}

/* A long record arrives in many pieces. Decoding it again only when it seems whole, or has doubled,
 * keeps the work in line with its size. A wrong guess is not repeated. */
static bool worth_trying(const decoder *d, struct cut_record *cut, str bytes)
{
    if (d->lineless || cut->tried < RETRY_FREELY_BYTES || bytes.size >= 2 * cut->tried ||
        bytes.size > d->max_record_bytes)
        return true;
    if (cut->state & FRAME_MISLED || !may_end(d->framing, cut, bytes))
        return false;
    cut->state |= FRAME_MISLED;
    return true;
}

/* Says whether there are enough bytes to tell. */
static bool skip_byte_order_mark(const decoder *d, input *in)
{
    size_t size = MIN((size_t)(in->end - in->at), byte_order_mark.size);

    if (!d->binary && memcmp(in->at, byte_order_mark.data, size) == 0) {
        if (size == byte_order_mark.size)
            in->at += size;
        else if (!in->last)
            return false;
    }
    in->stream->begun = true;
    return true;
}

/* Moves past the bad record. If its end is not known, reading resumes on the line after its first,
 * so that a record that was cut short swallows no good one. */
static bool skip_record(decoder *d, input *in)
{
    const char *resume = d->fault.resume;

    if (!resume) {
        resume = in->message ? in->end : find_line_end(in->at, in->end);
        if (resume == in->end && !in->last)
            return false;
        in->stream->astray = true;
    }
    if (d->keeps_rejects)
        fault_keep_reject(d, in, resume);
    in->at = resume;
    return true;
}

/* Returns false for a fault that stops the job. */
static bool read_records(decoder *d, input *in)
{
    if (d->keeps_rejects) {
        d->counted = *in->stream;
        d->counted_to = in->at;
    }
    if (!in->stream->begun && !skip_byte_order_mark(d, in))
        return true;
    while (!d->read(d, in)) {
        if (d->rows < d->root.used)
            column_clear(&d->root, d->rows);
        bool cut = d->fault.kind == FAULT_CUT;
        if (!cut && (!(d->lenient || d->keeps_rejects) || d->fault.kind == FAULT_FATAL))
            return false;
        if (cut || !skip_record(d, in))
            return (size_t)(in->end - in->at) <= d->max_record_bytes + 1 ||
                   decoder_too_large(d, in->at);
        d->rejected++;
        if (in->message && in->at == in->end)
            break;
    }
    return true;
}

static void begin_batch(decoder *d, uint32_t max_rows)
{
    column_reset(&d->root);
    arena_reset(d->scratch);
    d->bad_fields.items = NULL;
    d->bad_fields.count = d->bad_fields.capacity = 0;
    memset(&d->rejects, 0, sizeof d->rejects);
    d->rows = d->rejected = d->repaired = 0;
    d->lines = 0;
    d->max_rows = max_rows;
}

static void end_batch(decoder *d, size_t consumed, decoded *out)
{
    vector root;

    *out = (decoded){.consumed = consumed,
                     .rejected = d->rejected,
                     .repaired = d->repaired,
                     .rejects = d->rejects.items};
    if (d->finish) {
        d->finish(d, &out->rows);
        return;
    }
    column_view(&d->root, d->scratch, d->rows, &root);
    out->rows = (batch){root.children, root.type->field_count, d->rows};
}

/* A message that fails gives none of its rows. */
static bool read_message(decoder *d, str message, weir_error *err)
{
    format_stream stream = {.name = "", .begun = d->verbatim_messages};
    uint32_t rows = d->rows, rejected = d->rejected, repaired = d->repaired;

    if (!message.data) {
        if (d->verbatim_messages) {
            d->root.states[decoder_begin_record(d)] = 0;
            d->rows++;
        }
        return true;
    }
    char *copy = arena_alloc(d->scratch, message.size + FORMAT_PADDING);
    input in = {&stream, copy, str_put(copy, message), .last = true, .message = true};

    copy[message.size] = '\0';
    if (read_records(d, &in))
        return true;
    d->rows = rows;
    d->rejected = rejected;
    d->repaired = repaired;
    return fault_report(d, &in, copy, err);
}

void *decoder_alloc(const format *f, size_t size, const data_type *root)
{
    arena *a = arena_new();
    decoder *d = arena_zalloc(a, size);

    d->format = f;
    d->scanner = scanner_choose(settings_number(f->env->settings, "weir.decode.simd"));
    d->max_record_bytes = (size_t)settings_number(f->env->settings, "weir.record.max-size");
    d->arena = a;
    d->scratch = arena_new();
    column_init(&d->root, a, root, "");
    return d;
}

void decoder_enforce_not_null(decoder *d)
{
    /* The job has asked for its sinks to drop such rows. */
    if (settings_number(d->format->env->settings, "table.exec.sink.not-null-enforcer"))
        return;
    for (uint32_t i = 0; i < d->root.type->field_count; i++) {
        if (!d->root.children[i].type->nullable)
            LIST_PUSH(d->arena, d->needed, &d->root.children[i]);
    }
}

bool decoder_cut_off(decoder *d)
{
    d->fault = (fault){FAULT_CUT};
    return false;
}

bool decoder_too_large(decoder *d, const char *record)
{
    d->fault = (fault){
        FAULT_FATAL, .past_limit = true, .place = {record, 1},
        .problem =
            arena_printf(d->scratch, "the record is larger than 'weir.record.max-size' (%zu bytes)",
                         d->max_record_bytes),
        .hint = d->lineless
                    ? "raise the setting"
                    : "look for a quote or bracket that is never closed, or raise the setting"};
    return false;
}

bool decoder_bad_record(decoder *d, str record, const char *problem, const char *hint)
{
    d->fault = (fault){FAULT_RECORD, .place = record, .problem = problem, .hint = hint,
                       .resume = record.data + record.size};
    return false;
}

void decoder_bad_field(decoder *d, column *c, uint32_t row, str text, str place)
{
    column_clear(c, row);
    c->states[row] = SLOT_NULL | SLOT_BAD;
    LIST_PUSH(d->scratch, d->bad_fields,
              (fault){FAULT_FIELD, .place = place, .column = c, .row = row, .text = text});
}

bool decoder_settle_fields(decoder *d, str record)
{
    for (uint32_t i = 0; i < d->bad_fields.count; i++) {
        const fault *f = &d->bad_fields.items[i];
        if (!(f->column->states[f->row] & SLOT_BAD))
            continue;
        d->fault = *f;
        d->fault.resume = record.data + record.size;
        d->repaired += d->lenient;
        return d->lenient;
    }
    return true;
}

bool decoder_refuse_null(decoder *d, const column *c, str record)
{
    return decoder_bad_record(
        d, record, arena_printf(d->scratch, "column \"%s\" is NOT NULL but has no value", c->name),
        "give it one, or take NOT NULL off the column");
}

const char *find_line_end(const char *p, const char *end)
{
    /* A NUL stands at `end`, and perhaps before it. */
    while ((p += strcspn(p, "\r\n")) < end && !*p)
        p++;
    return p;
}

decoder *decoder_new(const format *f, const data_type *wanted, slot_list wanted_metadata)
{
    return f->class->new_decoder(f, wanted, wanted_metadata);
}

void decoder_free(decoder *d)
{
    if (!d)
        return;
    arena_free(d->scratch);
    arena_free(d->arena);
}

void decoder_keep_rejects(decoder *d)
{
    d->keeps_rejects = true;
}

bool decoder_is_lenient(const decoder *d)
{
    return d->lenient;
}

bool decoder_read(decoder *d, format_stream *stream, char *data, size_t size, bool last,
                  uint32_t max_rows, decoded *out, weir_error *err)
{
    input in = {stream, data, data + size, last};

    begin_batch(d, max_rows);
    data[size] = '\0';
    if (last || worth_trying(d, &stream->cut, (str){data, size})) {
        if (!read_records(d, &in) && d->rows == 0)
            return fault_report(d, &in, data, err);
        if (in.at == data)
            stream->cut.tried = size;
        else
            stream->cut = (struct cut_record){0};
        stream_pass_over(d, stream, str_between(data, in.at), d->counts_lines);
    }
    end_batch(d, (size_t)(in.at - data), out);
    return true;
}

bool decoder_await(decoder *d, source *s, const str *messages, uint32_t *count, weir_error *err)
{
    return !d->await || d->await(d, s, messages, count, err);
}

bool decoder_read_messages(decoder *d, const str *messages, uint32_t count, uint32_t max_rows,
                           decoded *out, weir_error *err)
{
    LIST(uint32_t) origins = {0};
    uint32_t taken = 0, placed = 0;

    begin_batch(d, UINT32_MAX);
    for (size_t bytes = 0; taken < count && d->rows < max_rows && bytes < MESSAGE_BATCH_BYTES;) {
        if (!read_message(d, messages[taken], err)) {
            if (taken == 0)
                return false;
            break;
        }
        while (origins.count < d->rows)
            LIST_PUSH(d->scratch, origins, taken);
        while (placed < d->rejects.count)
            d->rejects.items[placed++].offset = taken;
        bytes += messages[taken++].size;
    }
    end_batch(d, taken, out);
    out->origins = origins.items;
    return true;
}

void format_blame_message(weir_error *err, const char *topic, int32_t partition, int64_t offset)
{
    snprintf(err->pos.file, sizeof err->pos.file,
             "topic %.190s, partition %" PRId32 ", offset %" PRId64, topic, partition, offset);
}
