/* Places in a stream: counting its lines, and saying where and how a record is bad. */
#pragma once

#include "connectors/formats/read/decoder.h"

/* Moves the stream's offset, line and column past these bytes. If they are `counted`, they hold
 * d->lines line ends. */
void stream_pass_over(const decoder *d, format_stream *stream, str bytes, bool counted);

/* Fills the error from d->fault, and is false. `data` is where the bytes at hand begin, and the
 * stream has not yet passed over any. */
COLD bool fault_report(const decoder *d, const input *in, const char *data, weir_error *err);
/* Adds the record from in->at to `end` to d->rejects, with d->fault as its reason. */
COLD void fault_keep_reject(decoder *d, const input *in, const char *end);
