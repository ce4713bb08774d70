/* A function's samples are taken as a Poisson count. That covers the error of sampling, not the
 * differences from one run to the next. */
#include "compare/moves.h"

#include "command.h"
#include "report/json_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const json_t *pair_in(const json_t *entry, const char *phase, const char *function) {
  return json_object_get(json_object_get(json_object_get(entry, "phases"), phase), function);
}

static void consider(struct moves *moves, json_t *const sides[2], const char *phase,
                     const char *function) {
  double means[2], variance = 0;
  for (int side = 0; side < 2; side++) {
    const json_t *pair = pair_in(sides[side], phase, function);
    double runs = (double)json_integer_value(json_object_get(sides[side], "runs"));
    if (!pair && json_object_get(sides[side], "is-cut")) /* so it is not known to be 0 */
      return;
    means[side] = json_real_value(json_array_get(pair, 0)) / runs;
    variance += json_real_value(json_array_get(pair, 1)) / (runs * runs);
  }
  double margin = 1.96 * sqrt(variance);
  if (fabs(means[1] - means[0]) <= margin)
    return;
  moves->all = need(reallocarray(moves->all, moves->count + 1, sizeof *moves->all));
  moves->all[moves->count++] = (struct move){phase, function, means[0], means[1], margin};
}

static int largest_first(const void *a, const void *b) {
  const struct move *first = a, *second = b;
  double difference = fabs(second->after - second->before) - fabs(first->after - first->before);
  return difference != 0 ? (difference > 0) - (difference < 0)
                         : strcmp(first->function, second->function);
}

struct moves comparison_moves(const struct comparison *comparison, size_t set,
                              const char *program) {
  json_t *const sides[2] = {json_object_get(comparison->sets[0].profiles, program),
                            json_object_get(comparison->sets[set].profiles, program)};
  struct moves moves = {.basis = sides[1] ? json_text_at(sides[0], "basis") : NULL};
  if (!moves.basis)
    return moves;
  if (strcmp(moves.basis, json_text_at(sides[1], "basis")) != 0)
    TEXT_SET(moves.problem, "one samples %s, the other %s", moves.basis,
             json_text_at(sides[1], "basis"));
  for (int side = 0; side < 2; side++)
    if (json_text_at(sides[side], "problem"))
      TEXT_SET(moves.problem, "%s", json_text_at(sides[side], "problem"));
  comparison_ends_differently(comparison, set, program, moves.problem);
  for (int side = 0; side < 2; side++) {
    const char *failure = json_text_at(comparison->sets[side ? set : 0].failures, program);
    if (failure)
      TEXT_SET(moves.problem, "%s", failure);
  }
  for (int side = 0; side < 2 && !moves.problem[0]; side++) {
    json_t *phases = json_object_get(sides[side], "phases");
    FOR_EACH_KEY(phase, phases) {
      json_t *functions = json_object_get(phases, phase);
      FOR_EACH_KEY(function, functions) {
        if (side == 0 || !pair_in(sides[0], phase, function))
          consider(&moves, sides, phase, function);
      }
    }
  }
  if (moves.all)
    qsort(moves.all, moves.count, sizeof *moves.all, largest_first);
  return moves;
}
