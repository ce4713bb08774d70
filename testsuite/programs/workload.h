/* Work with a known count. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* One page fault for each page. */
static inline void touch_pages(int count) {
  size_t page = (size_t)getpagesize(), size = (size_t)count * page;
  volatile char *memory =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    abort();
  madvise((void *)memory, size, MADV_NOHUGEPAGE);
  for (size_t at = 0; at < size; at += page)
    memory[at] = 1;
  munmap((void *)memory, size);
}

#endif
