/* Work whose counts are known, for Scenarios.hs. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

void touch_pages(size_t count);

/* So that each fresh page of GHC's heap is one fault too. */
static __attribute__((constructor)) void forbid_huge_pages(void) {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

/* One page fault, and one miss in every cache, for each page. */
void touch_pages(size_t count) {
  size_t page = (size_t)getpagesize();
  char *memory =
      mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    abort();
  for (size_t i = 0; i < count; i++)
    ((volatile char *)memory)[i * page] = 1;
  munmap(memory, count * page);
}
