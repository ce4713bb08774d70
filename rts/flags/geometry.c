/* Parses and checks the simulated cache geometry. */
#include "flags/geometry.h"

#include "base/message.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CACHE_BYTES = 1 << 30, MAX_WAYS = 64, MIN_LINE_BYTES = 32, MAX_LINE_BYTES = 512 };

const char *const cache_level_names[SIM_CACHE_LEVELS] = {"l1", "l2", "llc"};

unsigned long long size_parse(const char **text) {
  static const char units[] = "kmg";
  size_t digits = strspn(*text, "0123456789");
  if (digits == 0 || digits > 10)
    return 0;
  unsigned long long size = strtoull(*text, NULL, 10);
  *text += digits;
  const char *unit = **text ? strchr(units, tolower((unsigned char)**text)) : NULL;
  if (unit) {
    size <<= 10 * (unit - units + 1);
    ++*text;
  }
  return size;
}

static bool take(const char **text, const char *key) {
  size_t length = strlen(key);
  if (strncasecmp(*text, key, length) != 0 || (*text)[length] != '=')
    return false;
  *text += length + 1;
  return true;
}

static bool parse_part(struct sim_cache *caches, const char **text) {
  if (take(text, "line")) {
    unsigned long long line_bytes = size_parse(text);
    for (int level = 0; level < SIM_CACHE_LEVELS; level++)
      caches[level].line_bytes = line_bytes;
    return line_bytes != 0;
  }
  for (int level = 0; level < SIM_CACHE_LEVELS; level++) {
    if (!take(text, cache_level_names[level]))
      continue;
    caches[level].bytes = size_parse(text);
    if (**text == ':') {
      ++*text;
      caches[level].ways = size_parse(text);
    }
    return caches[level].bytes != 0 && caches[level].ways != 0;
  }
  return false;
}

static bool is_power_of_two(unsigned long long number) {
  return number != 0 && (number & (number - 1)) == 0;
}

static bool check(const struct sim_cache *cache, const char *name, char *error) {
  if (!is_power_of_two(cache->line_bytes) || cache->line_bytes < MIN_LINE_BYTES ||
      cache->line_bytes > MAX_LINE_BYTES)
    return FAIL(error, "the line size is a power of two from %d to %d", MIN_LINE_BYTES,
                MAX_LINE_BYTES);
  if (cache->bytes > MAX_CACHE_BYTES || cache->ways > MAX_WAYS)
    return FAIL(error, "%s: a cache has at most 1g and %d ways", name, MAX_WAYS);
  unsigned long long set_bytes = cache->ways * cache->line_bytes;
  if (cache->bytes % set_bytes != 0 || !is_power_of_two(cache->bytes / set_bytes))
    return FAIL(error, "%s: size / (ways * line) must be a power of two, as in l1=48k:12", name);
  return true;
}

bool geometry_check(const struct sim_cache caches[SIM_CACHE_LEVELS], char *error) {
  for (int level = 0; level < SIM_CACHE_LEVELS; level++)
    if (!check(&caches[level], cache_level_names[level], error))
      return false;
  return true;
}

bool geometry_parse(struct sim_cache caches[SIM_CACHE_LEVELS], const char *text, char *error) {
  struct sim_cache changed[SIM_CACHE_LEVELS];
  memcpy(changed, caches, sizeof changed);
  do {
    if (!parse_part(changed, &text) || (*text && *text != ','))
      return FAIL(error, "expected parts of " DEFAULT_GEOMETRY);
  } while (*text++);
  if (!geometry_check(changed, error))
    return false;
  memcpy(caches, changed, sizeof changed);
  return true;
}
