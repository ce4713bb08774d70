/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stream is a run of misses on nearby lines, in one direction. A stride is a constant distance
 * between the misses of one instruction. The longer either has held, the further its prefetcher
 * runs ahead: a line was sent for at the miss that came that many before it. */
#include "prefetch.h"

enum {
  STREAMS = 64,
  STREAM_GAP = 4,    /* lines that a stream may skip */
  STREAM_AHEAD = 32, /* lines */
  STRIDES = 256,
  STRIDE_AHEAD = 4, /* misses */
  LONGEST_STRIDE = 2048,
  REQUESTS = 1024
};

static struct stream {
  Long line, direction;
  ULong length;
  Ticks times[STREAM_AHEAD]; /* of its latest lines */
} streams[STREAMS];

static struct stride {
  Addr instruction, address;
  Long distance;
  ULong length;
  Ticks times[STRIDE_AHEAD];
} strides[STRIDES];

static struct request {
  ULong line;
  Ticks time;
} requests[REQUESTS];

static Long magnitude(Long number) {
  return number < 0 ? -number : number;
}

/* Hashed, since large arrays often lie a power of two apart. */
static struct stream *stream_of_page(Long line) {
  ULong page = (ULong)line / LINES_PER_PAGE;
  return &streams[(page * 0x9E3779B97F4A7C15ULL >> 32) % STREAMS];
}

/* Adds a miss to a pattern that has had `*length`. Two in a row start the prefetcher. */
static Ticks advance(Ticks *times, ULong most_ahead, ULong *length, Ticks time) {
  ULong place = (*length)++;
  ULong ahead = VG_MIN(most_ahead, place - place / 3 - 1);
  Ticks sent = place >= 2 ? times[(place - ahead) % most_ahead] : NOT_PREFETCHED;
  times[place % most_ahead] = time;
  return sent;
}

static Ticks follow_stream(Long line, Ticks time, Bool *enters_page) {
  struct stream *stream = stream_of_page(line);
  if (magnitude(line - stream->line) > STREAM_GAP) { /* it may come from the page next door */
    Bool at_start = line % LINES_PER_PAGE < LINES_PER_PAGE / 2;
    const struct stream *next_door = stream_of_page(line + (at_start ? -STREAM_GAP : STREAM_GAP));
    if (magnitude(line - next_door->line) <= STREAM_GAP)
      *stream = *next_door;
  }
  Long step = line - stream->line, direction = step < 0 ? -1 : 1;
  Bool is_near = magnitude(step) <= STREAM_GAP;
  if (is_near && stream->length > 2 && (step == 0 || direction != stream->direction))
    return stream->times[stream->length % STREAM_AHEAD]; /* a line that it has passed */
  if (!is_near || (stream->length > 1 && direction != stream->direction))
    stream->length = 0;
  *enters_page = stream->length > 2 && line / LINES_PER_PAGE != stream->line / LINES_PER_PAGE;
  stream->line = line;
  stream->direction = direction;
  for (Long skipped = 1; stream->length >= 2 && skipped < magnitude(step); skipped++)
    advance(stream->times, STREAM_AHEAD, &stream->length, time);
  return advance(stream->times, STREAM_AHEAD, &stream->length, time);
}

static Ticks follow_stride(Addr instruction, Addr address, Ticks time) {
  struct stride *stride = &strides[instruction % STRIDES];
  Long distance = (Long)(address - stride->address);
  if (stride->instruction != instruction || distance != stride->distance ||
      magnitude(distance) > LONGEST_STRIDE)
    stride->length = 0;
  stride->instruction = instruction;
  stride->address = address;
  stride->distance = distance;
  return advance(stride->times, STRIDE_AHEAD, &stride->length, time);
}

void prefetch_by_program(Addr address, Ticks time) {
  ULong line = address >> LINE_SHIFT;
  if (requests[line % REQUESTS].line != line)
    requests[line % REQUESTS] = (struct request){line, time};
}

struct prefetch prefetch_of(Addr instruction, Addr address, Ticks time) {
  ULong line = address >> LINE_SHIFT;
  Bool enters_page = False;
  Ticks sent = lesser(follow_stream((Long)line, time, &enters_page),
                      follow_stride(instruction, address, time));
  struct request *request = &requests[line % REQUESTS];
  if (request->line != line)
    return (struct prefetch){sent, sent < time, enters_page};
  request->line = 0;
  return (struct prefetch){lesser(sent, request->time), sent < time, False};
}
