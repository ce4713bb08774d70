/* Merges the rings by time, so that a library's mapping comes before its samples on any CPU. The
 * kernel writes at a ring's head and we read at its tail; both count bytes and never wrap. */
#include "perf_records.h"

#include <string.h>

/* A sample with its stack, and the notice of a loss that the kernel may put before it. */
enum { LARGEST_WRITE = SAMPLED_STACK_BYTES + 256 };

static uint64_t head_of(const struct ring *ring) {
  return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

/* Records and the ring are whole words long, so no word wraps round. */
static const void *after_tail(const struct ring *ring, uint64_t offset) {
  const struct perf_event_mmap_page *page = ring->page;
  return (const char *)page + page->data_offset + (page->data_tail + offset) % page->data_size;
}

static uint64_t next_time(const struct ring *ring) {
  const struct perf_event_header *header = after_tail(ring, 0);
  return *(const uint64_t *)after_tail(ring, header->type == PERF_RECORD_SAMPLE
                                                 ? offsetof(struct sample_record, time)
                                                 : header->size - sizeof(uint64_t));
}

/* A record that wraps round the end of the ring is copied into one piece. */
static const void *next_record(const struct ring *ring) {
  static uint64_t joined[(UINT16_MAX + 1) / sizeof(uint64_t)];
  const struct perf_event_header *header = after_tail(ring, 0);
  size_t before_end = ring->page->data_size - ring->page->data_tail % ring->page->data_size;
  if (header->size <= before_end)
    return header;
  memcpy(joined, header, before_end);
  memcpy((char *)joined + before_end, after_tail(ring, before_end), header->size - before_end);
  return joined;
}

void records_mark(struct rings *rings) {
  for (size_t i = 0; i < rings->count; i++)
    rings->all[i].mark = head_of(&rings->all[i]);
}

/* The ring with the earliest record, or NULL once all have reached their marks. The marks are not
 * taken at one instant, so a marked sample may need a mapping that is past another ring's mark. */
static struct ring *ring_to_read(struct rings *rings) {
  struct ring *earliest = NULL;
  bool is_before_a_mark = false;
  for (struct ring *ring = rings->all; ring < rings->all + rings->count; ring++) {
    is_before_a_mark |= ring->page->data_tail < ring->mark;
    if (ring->page->data_tail < head_of(ring) &&
        (!earliest || next_time(ring) < next_time(earliest)))
      earliest = ring;
  }
  return is_before_a_mark ? earliest : NULL;
}

/* Gives a record's room back to the kernel. The head is read after that, so that a ring cannot have
 * been full unseen. */
static void release(struct ring *ring, uint64_t size) {
  uint64_t tail = ring->page->data_tail;
  __atomic_store_n(&ring->page->data_tail, tail + size, __ATOMIC_SEQ_CST);
  uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_SEQ_CST);
  if (head - tail + LARGEST_WRITE > ring->page->data_size)
    ring->last_gap = head;
  if (ring->next_gap <= tail)
    ring->next_gap = ring->last_gap;
}

void records_read(struct rings *rings, const struct record_reader *reader) {
  for (struct ring *ring = ring_to_read(rings); ring; ring = ring_to_read(rings)) {
    const struct perf_event_header *header = next_record(ring);
    if (!reader->take(header))
      return;
    release(ring, header->size);
    if (ring->page->data_tail == ring->next_gap)
      reader->repair();
  }
}
