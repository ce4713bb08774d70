/* Looks a function up in the loaded objects' own symbol tables. dlsym would wait for the loader's
 * lock, which a dlopen holds while its constructors run, and would wipe a pending dlerror. */
#include "hosts/preloaded.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

enum { HIDDEN_VERSION = 0x8000 };

/* The start of a DT_GNU_HASH table. A filter, the buckets and the chains follow. */
struct hash_table {
  uint32_t bucket_count, first_symbol, filter_words, filter_shift;
  ElfW(Addr) filter[];
};

static const void *table_of(const struct link_map *object, ElfW(Sxword) tag) {
  for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag) {
      ElfW(Addr) address = entry->d_un.d_ptr; /* which the loader has relocated, on most CPUs */
      /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers. */
      return (const void *)(address < object->l_addr ? address + object->l_addr : address);
    }
  return NULL;
}

static uint32_t hash_of(const char *name) {
  uint32_t hash = 5381;
  for (; *name; name++)
    hash = hash * 33 + (unsigned char)*name;
  return hash;
}

static const ElfW(Sym) *
    find_symbol(const struct link_map *object, const struct hash_table *table, const char *name) {
  const ElfW(Sym) *symbols = table_of(object, DT_SYMTAB);
  const ElfW(Half) *versions = table_of(object, DT_VERSYM);
  const char *names = table_of(object, DT_STRTAB);
  const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
  const uint32_t *chains = buckets + table->bucket_count;
  uint32_t index = table->bucket_count > 0 ? buckets[hash_of(name) % table->bucket_count] : 0;
  for (bool is_last = index == 0; !is_last; index++) {
    if (symbols[index].st_shndx != SHN_UNDEF && !(versions && versions[index] & HIDDEN_VERSION) &&
        strcmp(names + symbols[index].st_name, name) == 0)
      return &symbols[index];
    is_last = chains[index - table->first_symbol] & 1;
  }
  return NULL;
}

void *next_definition(const char *name) {
  const struct link_map *object = _r_debug.r_map;
  while (object && object->l_ld != _DYNAMIC)
    object = object->l_next;
  while (object && (object = object->l_next)) {
    const struct hash_table *table = table_of(object, DT_GNU_HASH);
    const ElfW(Sym) *symbol = table ? find_symbol(object, table, name) : NULL;
    if (!table || (symbol && ELF64_ST_TYPE(symbol->st_info) != STT_FUNC))
      break;
    if (symbol)
      /* NOLINTNEXTLINE(performance-no-int-to-ptr): as above. */
      return (void *)(object->l_addr + symbol->st_value);
  }
  /* Only the loader can read an object with an older kind of table, or an indirect function. */
  return dlsym(RTLD_NEXT, name);
}
