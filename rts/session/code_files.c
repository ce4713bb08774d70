/* Asks the dynamic loader what is loaded. */
#include "session/code_files.h"

#include "base/digest.h"
#include "base/message.h"
#include "base/paths.h"

#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define BUILD_ID "build-id:"
#define DIGEST_FORMAT "digest:%016" PRIx64

static void find_build_id(const char *notes, size_t size, size_t alignment,
                          struct code_file *file) {
  for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
    ElfW(Nhdr) note;
    memcpy(&note, notes + at, sizeof note);
    size_t name = at + sizeof note, description = roundup(name + note.n_namesz, alignment);
    at = roundup(description + note.n_descsz, alignment);
    if (note.n_type == NT_GNU_BUILD_ID && description + note.n_descsz <= size &&
        note.n_namesz == sizeof ELF_NOTE_GNU && strcmp(notes + name, ELF_NOTE_GNU) == 0)
      put_hexadecimal(stpcpy(file->id, BUILD_ID), notes + description,
                      MIN(note.n_descsz, (sizeof file->id - sizeof BUILD_ID) / 2));
  }
}

static void identify(const struct dl_phdr_info *object, struct code_file *file) {
  for (const ElfW(Phdr) *segment = object->dlpi_phdr;
       segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
    if (segment->p_type == PT_NOTE)
      /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers. */
      find_build_id((const char *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                    MAX(segment->p_align, 4), file);
}

static int identify_first(struct dl_phdr_info *object, size_t size, void *file) {
  (void)size;
  identify(object, file);
  return true;
}

void code_observe_executable(struct code_file *executable) {
  ssize_t length = readlink("/proc/self/exe", executable->path, sizeof executable->path - 1);
  executable->path[MAX(length, 0)] = '\0';
  dl_iterate_phdr(identify_first, executable);
}

static int add_library(struct dl_phdr_info *object, size_t size, void *context) {
  (void)size;
  struct run_facts *facts = context;
  /* The executable and the kernel's own library have no path here. */
  if (!strchr(object->dlpi_name, '/') || starts_with(object->dlpi_name, libexec_folder()))
    return false;
  for (size_t i = 0; i < facts->library_count; i++)
    if (strcmp(facts->libraries[i].path, object->dlpi_name) == 0)
      return false;
  struct code_file *library = &facts->libraries[facts->library_count];
  if (facts->library_count < MAX_LIBRARIES - 1) {
    TEXT_SET(library->path, "%s", object->dlpi_name);
    identify(object, library);
    facts->library_count++;
    return false;
  }
  /* The last place stands for all the rest. */
  struct code_file more = {0};
  identify(object, &more);
  library = &facts->libraries[MAX_LIBRARIES - 1];
  uint64_t digest = digest_add(EMPTY_DIGEST, library->id, strlen(library->id));
  TEXT_SET(library->id, DIGEST_FORMAT, digest_add(digest, more.id, strlen(more.id)));
  TEXT_SET(library->path, "(more libraries)");
  facts->library_count = MAX_LIBRARIES;
  return false;
}

void code_observe_libraries(struct run_facts *facts) {
  dl_iterate_phdr(add_library, facts);
}

static void complete_identity(struct code_file *file) {
  enum { CHUNK = 1 << 16 };
  int descriptor = file->id[0] ? -1 : open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return;
  char *bytes = malloc(CHUNK);
  uint64_t digest = EMPTY_DIGEST;
  ssize_t length = -1;
  while (bytes && (length = read(descriptor, bytes, CHUNK)) > 0)
    digest = digest_add(digest, bytes, (size_t)length);
  if (length == 0)
    TEXT_SET(file->id, DIGEST_FORMAT, digest);
  free(bytes);
  close(descriptor);
}

void code_complete_identities(struct run_facts *facts) {
  complete_identity(&facts->executable);
  for (size_t i = 0; i < facts->library_count; i++)
    complete_identity(&facts->libraries[i]);
  for (size_t i = 0; i < facts->other_count; i++)
    complete_identity(&facts->others[i]);
}
