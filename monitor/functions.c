/* A function is a name at an address in an object. Names are found only now, at the end: reading a
 * large object's symbols takes long enough to lose samples. */
#include "functions.h"

#include "paths.h"
#include "symbols.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct function {
  char *name;
  struct object *object;
  uint64_t start;
  bool is_known;
  struct share {
    struct function *function;
    uint32_t phase;
    uint64_t samples;
    const struct place *hottest;
  } shares[PHASE_COUNT];
};

static void *functions;
static struct share **shares;
static size_t share_count;
static uint64_t in_haskell, unknown_in_haskell;

static int compare_functions(const void *a, const void *b) {
  const struct function *first = a, *second = b;
  int order = strcmp(first->name, second->name);
  if (order == 0)
    order = strcmp(first->object->path, second->object->path);
  if (order == 0)
    order = (first->start > second->start) - (first->start < second->start);
  return order;
}

static struct function *function_at(struct place *place) {
  if (place->function)
    return place->function;
  char name[sizeof journal->profile.functions->name];
  struct function wanted = {.name = name, .object = place->object};
  wanted.is_known = symbols_name(place, name, sizeof name, &wanted.start);
  for (char *at = name; *at; at++) /* these separate frames and lines in folded stacks */
    if (*at == ';' || (unsigned char)*at < ' ')
      *at = '?';
  struct function **found = tfind(&wanted, &functions, compare_functions);
  if (!found) {
    struct function *function = allocated(malloc(sizeof *function));
    *function = wanted;
    function->name = allocated(strdup(name));
    found = allocated(tsearch(function, &functions, compare_functions));
  }
  place->function = *found;
  return place->function;
}

const char *function_name(struct place *place) {
  return function_at(place)->name;
}

static void count_leaf(enum report_phase phase, struct place *const *path, size_t depth,
                       uint64_t samples) {
  struct place *leaf = path[depth - 1];
  struct function *function = function_at(leaf);
  struct share *share = &function->shares[phase];
  if (share->samples == 0) {
    *share = (struct share){.function = function, .phase = phase, .hottest = leaf};
    shares = grown(shares, share_count, sizeof(struct share *));
    shares[share_count++] = share;
  }
  share->samples += samples;
  leaf->samples[phase] += samples;
  if (leaf->samples[phase] > share->hottest->samples[phase])
    share->hottest = leaf;
  if (!leaf->has_frame_rule && symbols_have_haskell(leaf->object)) {
    in_haskell += samples;
    unknown_in_haskell += function->is_known ? 0 : samples;
  }
}

static int compare_shares(const void *a, const void *b) {
  const struct share *first = *(struct share *const *)a, *second = *(struct share *const *)b;
  if (first->samples != second->samples)
    return first->samples > second->samples ? -1 : 1;
  return compare_functions(first->function, second->function);
}

void functions_summarize(struct profile *profile) {
  paths_visit(count_leaf);
  if (!shares)
    return;
  qsort(shares, share_count, sizeof(struct share *), compare_shares);
  profile->function_count = (uint32_t)MIN(share_count, PROFILE_FUNCTIONS);
  for (size_t i = 0; i < share_count; i++)
    profile->samples[shares[i]->phase] += shares[i]->samples;
  for (size_t i = 0; i < profile->function_count; i++) {
    const struct function *function = shares[i]->function;
    struct profile_function *listed = &profile->functions[i];
    listed->phase = shares[i]->phase;
    listed->samples = shares[i]->samples;
    TEXT_SET(listed->name, "%s", function->name);
    TEXT_SET(listed->object, "%s", function->object->name);
    if (function->is_known)
      symbols_source(shares[i]->hottest, listed->source, sizeof listed->source);
  }
  if (in_haskell > 0)
    TEXT_SET(
        profile->note,
        "Haskell code keeps no C stack, so its samples have the leaf only, and no call path.%s",
        100 * unknown_in_haskell <= in_haskell
            ? ""
            : " GHC gives local functions no symbol: to name them, compile with -g, or from GHC "
              "9.2 with -fexpose-internal-symbols.");
}
