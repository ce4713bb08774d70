/* Prints libpfm's raw code for each event named, or "-". */
#include <perfmon/pfmlib.h>
#include <stdio.h>

int main(int argc, char **argv) {
  /* The bits that say when to count, which the kernel sets itself. */
  const uint64_t modes = 0x530000;
  if (pfm_initialize() != PFM_SUCCESS)
    return 1;
  for (int i = 1; i < argc; i++) {
    uint64_t codes[8];
    pfm_pmu_encode_arg_t encoding = {.codes = codes, .count = 8, .size = sizeof encoding};
    if (pfm_get_os_event_encoding(argv[i], PFM_PLM3, PFM_OS_NONE, &encoding) == PFM_SUCCESS)
      printf("%llx\n", (unsigned long long)(codes[0] & ~modes));
    else
      puts("-");
  }
}
