/* Reads the tables of constructors of the executable and its libraries. */
#include "session/constructors.h"

#include "base/message.h"
#include "session/restart.h"

#include <link.h>
#include <string.h>

/* The table of the file that holds this code. A static executable has no other way to it. */
extern const uintptr_t own_table[] __asm__("__init_array_start")
    __attribute__((weak, visibility("hidden")));
extern const uintptr_t own_table_end[] __asm__("__init_array_end")
    __attribute__((weak, visibility("hidden")));

static bool is_harmless(const char *name) {
  static const char *const harmless[] = {"libc.so",  "libgcc_s.so", "libstdc++.so", "libc++.so",
                                         "libpapi.", "libpfm.so",   "libpapirts"};
  for (size_t i = 0; i < COUNT_OF(harmless); i++)
    if (starts_with(name, harmless[i]))
      return true;
  return false;
}

static bool holds_this_code(const struct dl_phdr_info *file) {
  for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum; part++)
    if (part->p_type == PT_LOAD &&
        (uintptr_t)restart_undo - (file->dlpi_addr + part->p_vaddr) < part->p_memsz)
      return true;
  return false;
}

static size_t table_length(const struct dl_phdr_info *file) {
  for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
       part++) {
    if (part->p_type != PT_DYNAMIC)
      continue;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers. */
    for (const ElfW(Dyn) *entry = (void *)(file->dlpi_addr + part->p_vaddr);
         entry->d_tag != DT_NULL; entry++)
      if (entry->d_tag == DT_INIT_ARRAYSZ)
        return entry->d_un.d_val / sizeof(uintptr_t);
    return 0;
  }
  return holds_this_code(file) ? (size_t)(own_table_end - own_table) : 0;
}

struct search {
  bool with_executable;
  const char *found;
};

static int examine(struct dl_phdr_info *file, size_t size, void *argument) {
  (void)size;
  struct search *search = argument;
  const char *name = basename(file->dlpi_name); /* empty for the executable */
  size_t expected = 1 + holds_this_code(file);  /* the compiler's start-up code, and restart_undo */
  if ((name[0] ? !is_harmless(name) : search->with_executable) && table_length(file) > expected)
    search->found = name[0] ? name : "the program";
  return search->found != NULL;
}

const char *file_with_constructors(bool with_executable) {
  struct search search = {.with_executable = with_executable};
  dl_iterate_phdr(examine, &search);
  return search.found;
}
