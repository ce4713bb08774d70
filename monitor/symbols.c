/* libdwfl's own look-up would give an address to the nearest symbol without a size, and reads the
 * whole table each time. So the symbols that have a size are sorted here. */
#include "symbols.h"

#include "haskell_names.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct symbols {
  Dwfl_Module *module;
  bool have_haskell;
  size_t count;
  struct symbol {
    uint64_t start, end;
    const char *name;
  } * all;
};

/* Of the names for one address, the plainest comes last: malloc, not __libc_malloc. */
static int compare_symbols(const void *a, const void *b) {
  const struct symbol *first = a, *second = b;
  if (first->start != second->start)
    return first->start < second->start ? -1 : 1;
  int underscores = (int)strspn(second->name, "_") - (int)strspn(first->name, "_");
  if (underscores != 0)
    return underscores;
  int length = (int)strcspn(second->name, "@") - (int)strcspn(first->name, "@");
  return length != 0 ? length : strcmp(second->name, first->name);
}

static const struct symbols *symbols_of(struct object *object) {
  static const Dwfl_Callbacks files = {.find_debuginfo = dwfl_standard_find_debuginfo};
  if (object->symbols)
    return object->symbols;
  struct symbols *symbols = object->symbols = allocated(calloc(1, sizeof *symbols));
  Dwfl *session = allocated(dwfl_begin(&files));
  if (objects_is_overwritten(object))
    warn("%s was written over during the run, so its earlier code has no names", object->path);
  else if (object->descriptor >= 0)
    symbols->module =
        dwfl_report_elf(session, object->name, object->path, dup(object->descriptor), 0, true);
  dwfl_report_end(session, NULL, NULL);
  int count = dwfl_module_getsymtab(symbols->module);
  for (int i = 1; i < count; i++) {
    GElf_Sym symbol;
    GElf_Addr start = 0;
    GElf_Word section = 0;
    const char *name =
        dwfl_module_getsym_info(symbols->module, i, &symbol, &start, &section, NULL, NULL);
    symbols->have_haskell = symbols->have_haskell || (name && starts_with(name, "stg_upd_frame"));
    if (!name || !name[0] || symbol.st_size == 0 || section == SHN_UNDEF ||
        section == (GElf_Word)-1 || GELF_ST_TYPE(symbol.st_info) == STT_TLS)
      continue;
    symbols->all = grown(symbols->all, symbols->count, sizeof *symbols->all);
    symbols->all[symbols->count++] = (struct symbol){start, start + symbol.st_size, name};
  }
  if (symbols->all)
    qsort(symbols->all, symbols->count, sizeof *symbols->all, compare_symbols);
  return symbols;
}

static const struct symbol *covering_symbol(const struct symbols *symbols, uint64_t address) {
  size_t low = 0, high = symbols->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (symbols->all[middle].start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 && address < symbols->all[low - 1].end ? &symbols->all[low - 1] : NULL;
}

/* With -g, GHC gives local code no symbol, but an entry in the DWARF, named after the definition
 * that it is part of. An entry's range is that of its first block only; the others follow it. */
static bool name_from_dwarf(Dwfl_Module *module, uint64_t address, char *name, size_t size) {
  Dwarf_Addr bias = 0, nearest = 0, start = 0;
  Dwarf_Die *unit = module ? dwfl_module_addrdie(module, address, &bias) : NULL, entry;
  if (!unit || dwarf_srclang(unit) != DW_LANG_Haskell || dwarf_haspc(unit, address - bias) != 1)
    return false;
  const char *found = NULL, *file = dwarf_diename(unit);
  for (int end = dwarf_child(unit, &entry); end == 0; end = dwarf_siblingof(&entry, &entry))
    if (dwarf_lowpc(&entry, &start) == 0 && start <= address - bias && start >= nearest) {
      nearest = start;
      found = dwarf_diename(&entry);
    }
  if (found && file)
    text_set(name, size, "%s (local code in %s)", found, basename(file));
  return found && file;
}

/* From libstdc++, whose header is for C++ only. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the ABI names it. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

/* The demangler reads types too, and so would take a C function `f` for float. */
static void name_from_symbol(const char *symbol, char *name, size_t size) {
  char *unversioned = allocated(strndup(symbol, strcspn(symbol, "@")));
  char *demangled =
      starts_with(symbol, "_Z") ? __cxa_demangle(unversioned, NULL, NULL, NULL) : NULL;
  char *whole = demangled ? demangled : unversioned;
  text_shorten(whole, size - 1);
  text_set(name, size, "%s", whole);
  free(demangled);
  free(unversioned);
}

bool symbols_name(const struct place *place, char *name, size_t size, uint64_t *start) {
  struct object *object = place->object;
  if (object->descriptor < 0 && object->path[0] == '[') {
    text_set(name, size, "%s", object->path);
    return true;
  }
  const struct symbols *symbols = symbols_of(object);
  const struct symbol *symbol = covering_symbol(symbols, place->address);
  if (symbol && (place->has_frame_rule || !haskell_name(symbol->name, name, size))) {
    name_from_symbol(symbol->name, name, size);
    *start = symbol->start;
  }
  if (symbol || name_from_dwarf(symbols->module, place->address, name, size))
    return true;
  text_set(name, size, "[unknown in %s]", object->name);
  return false;
}

void symbols_source(const struct place *place, char *source, size_t size) {
  Dwfl_Module *module = symbols_of(place->object)->module;
  Dwfl_Line *line = module ? dwfl_module_getsrc(module, place->address) : NULL;
  int number = 0;
  const char *file = line ? dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL) : NULL;
  source[0] = '\0';
  if (file && number > 0)
    text_set(source, size, "%s:%d", strlen(file) + 12 > size ? basename(file) : file, number);
}

bool symbols_have_haskell(struct object *object) {
  return starts_with(object->name, "libHS") || symbols_of(object)->have_haskell;
}
