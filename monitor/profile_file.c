/* Paths that differ in their addresses only become one line, of names. */
#include "profile_file.h"

#include "files.h"
#include "functions.h"
#include "paths.h"
#include "report/json_text.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct line {
  char *frames; /* separated by semicolons */
  uint64_t samples;
};

static void *lines;

static int compare_lines(const void *a, const void *b) {
  return strcmp(((const struct line *)a)->frames, ((const struct line *)b)->frames);
}

static void fold(enum report_phase phase, struct place *const *path, size_t depth,
                 uint64_t samples) {
  struct line *line = allocated(calloc(1, sizeof *line));
  size_t length = 0;
  FILE *text = allocated(open_memstream(&line->frames, &length));
  (void)fputs(journal->is_split ? phase_names[phase] : "total", text);
  for (size_t i = 0; i < depth; i++)
    (void)fprintf(text, ";%s", function_name(path[i]));
  (void)fclose(text);
  struct line *first = *(struct line **)allocated(tsearch(line, &lines, compare_lines));
  first->samples += samples;
  if (first != line) {
    free(line->frames);
    free(line);
  }
}

static void print_folded(const void *node, VISIT visit, void *stream) {
  const struct line *line = *(struct line *const *)node;
  if (visit == postorder || visit == leaf)
    (void)fprintf(stream, "%s %" PRIu64 "\n", line->frames, line->samples);
}

struct speedscope {
  json_t *frames, *frame_numbers, *stacks, *weights;
};

static void add_stack(const void *node, VISIT visit, void *argument) {
  struct speedscope *file = argument;
  const struct line *line = *(struct line *const *)node;
  if (visit != postorder && visit != leaf)
    return;
  json_t *stack = json_array();
  for (char *rest = line->frames, *name; (name = strsep(&rest, ";"));) {
    if (!json_object_get(file->frame_numbers, name)) {
      json_object_set_new_nocheck(file->frame_numbers, name,
                                  json_integer((json_int_t)json_array_size(file->frames)));
      json_array_append_new(file->frames, json_pack("{so}", "name", json_text(name)));
    }
    json_array_append(stack, json_object_get(file->frame_numbers, name));
  }
  json_array_append_new(file->stacks, stack);
  json_array_append_new(
      file->weights, json_integer((json_int_t)line->samples * (json_int_t)journal->sample.period));
}

/* The weights are events, so that the viewer shows CPU time as time. */
static void print_speedscope(FILE *stream) {
  struct speedscope file = {json_array(), json_object(), json_array(), json_array()};
  char title[512];
  TEXT_SET(title, "%s: %s%s", journal->program, journal->sample.event,
           journal->simulated ? " (simulated)" : "");
  twalk_r(lines, add_stack, &file);
  uint64_t events = profile_total(&journal->profile) * journal->sample.period;
  json_t *root = json_pack(
      "{ss ss so s{so} s[{ss so ss si sI so so}]}", "$schema",
      "https://www.speedscope.app/file-format-schema.json", "exporter", "papirts " PAPIRTS_VERSION,
      "name", json_text(title), "shared", "frames", file.frames, "profiles", "type", "sampled",
      "name", json_text(title), "unit",
      strcmp(journal->sample.event, "cpu-time-ns") == 0 ? "nanoseconds" : "none", "startValue", 0,
      "endValue", (json_int_t)events, "samples", file.stacks, "weights", file.weights);
  json_dumpf(allocated(root), stream, JSON_COMPACT);
  (void)fputc('\n', stream);
  json_decref(root);
  json_decref(file.frame_numbers);
}

void profile_file_write(void) {
  static struct output output;
  if (!output_open(&output, journal->profile_file))
    return;
  paths_visit(fold);
  const char *extension = strrchr(output.path, '.');
  if (extension && strcasecmp(extension, ".json") == 0)
    print_speedscope(output.stream);
  else
    twalk_r(lines, print_folded, output.stream);
  output_close(&output, true);
}
