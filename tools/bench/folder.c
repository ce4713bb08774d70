/* The result folder: its layout, and the note that keeps one job from resuming another. */
#include "bench/job.h"

#include "base/file.h"
#include "bench/executable.h"
#include "command.h"
#include "results/input.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NOTE_HEADING "papirts bench: "

char *escaped_for_file(const char *name) {
  char *escaped = need(calloc(3 * strlen(name) + 1, 1)), *end = escaped;
  for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
    bool is_plain = isalnum(*at) || strchr("_+-", *at) || (*at == '.' && end > escaped);
    end += snprintf(end, 4, is_plain ? "%c" : "%%%02X", *at);
  }
  return escaped;
}

char *folder_of_variant(const struct job *job, const struct variant *variant) {
  char *name = escaped_for_file(variant->name);
  char *folder = format_text("%s%s%s", job->output, name[0] ? "/" : "", name);
  free(name);
  return folder;
}

/* FNV-1a of a file's content; 0 if the word names none. */
static uint64_t fingerprint(const char *path) {
  struct stat status;
  FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
  if (!file)
    return 0;
  uint64_t hash = 0xcbf29ce484222325;
  for (int byte = 0; (byte = getc_unlocked(file)) != EOF;)
    hash = (hash ^ (unsigned)byte) * 0x100000001b3;
  (void)fclose(file);
  return hash;
}

/* Of the file that the word would start. */
static uint64_t executable_fingerprint(const char *word) {
  char *path = executable_find(word);
  uint64_t hash = path ? fingerprint(path) : 0;
  free(path);
  return hash;
}

/* Everything that makes results differ. The number of repeats is not, so that it can be raised;
 * nor is the executable's folder, so that shards can come from other checkouts. The lines of
 * describe_suite follow. */
static char *describe(const struct job *job) {
  char *text = NULL;
  size_t length = 0;
  FILE *stream = need(open_memstream(&text, &length));
  (void)fprintf(stream, NOTE_HEADING "%s, GHCRTS %s\n", job->simulated ? "simulated" : "measured",
                job->rts_flags);
  for (size_t part = 0; part < job->part_count; part++)
    (void)fprintf(stream, "flags %s\n", job->parts[part]);
  for (const struct variant *variant = job->variants; variant < job->variants + job->variant_count;
       variant++)
    for (const struct program *program = job->programs;
         program < job->programs + job->program_count; program++) {
      (void)fprintf(stream, "%s %s=%s:", program->name, variant->name, variant->value);
      for (char **argument = program->argv; *argument; argument++) {
        char *word = with_value(*argument, variant);
        if (argument == program->argv)
          (void)fprintf(stream, " %s %016" PRIx64, basename(word), executable_fingerprint(word));
        else
          (void)fprintf(stream, " [%s]", word);
        free(word);
      }
      if (program->input)
        (void)fprintf(stream, " <%016" PRIx64, fingerprint(program->input));
      (void)fputc('\n', stream);
    }
  (void)fclose(stream);
  return text;
}

/* What else a suite says about its programs. The notes of older folders end before these lines. */
static char *describe_suite(const struct job *job) {
  char *text = NULL;
  size_t length = 0;
  FILE *stream = need(open_memstream(&text, &length));
  for (const struct program *program = job->programs; program < job->programs + job->program_count;
       program++)
    if (program->expected_output)
      (void)fprintf(stream, "%s prints %016" PRIx64 "%s\n", program->name,
                    fingerprint(program->expected_output),
                    program->deterministic ? "" : ", and varies");
  (void)fclose(stream);
  return text;
}

static void refuse_another_job(const struct job *job, const char *earlier, const char *runs,
                               const char *description) {
  if (strcmp(earlier, description) == 0)
    return;
  if (strcmp(earlier, runs) != 0)
    fatal("%s holds the results of other flags, commands or executables, or of other input or "
          "expected "
          "output (see its job.txt); choose another --output, or give --fresh to delete them",
          job->output);
  message("%s does not record the expected outputs; give --fresh if they have changed",
          job->output);
}

static void make_folders(char *path) {
  for (char *slash = path; slash;) {
    slash = strchr(slash + 1, '/');
    char *prefix = need(slash ? strndup(path, (size_t)(slash - path)) : strdup(path));
    if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
      fatal("cannot make the folder %s: %s", prefix, strerror(errno));
    free(prefix);
  }
}

static bool has_note(const char *folder) {
  char *note = format_text("%s/" JOB_NOTE, folder);
  bool found = access(note, F_OK) == 0;
  free(note);
  return found;
}

static struct {
  bool removing;
  size_t results, others; /* *.json files that are named as ours are, and those that are not */
} survey;

/* Results lie in the folder or one below. A folder with a note of its own is another job's. */
static int visit_file(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status;
  if (type == FTW_D && place->level > 0 && (place->level > 1 || has_note(path)))
    return FTW_SKIP_SUBTREE;
  if (type == FTW_D || fnmatch("*.json", path + place->base, FNM_CASEFOLD) != 0)
    return FTW_CONTINUE;
  bool is_result = fnmatch("*.+([0-9]).+([0-9]).json", path + place->base, FNM_EXTMATCH) == 0;
  ++*(is_result ? &survey.results : &survey.others);
  if (is_result && survey.removing && unlink(path) != 0)
    fatal("cannot delete %s: %s", path, strerror(errno));
  return FTW_CONTINUE;
}

static void walk(const struct job *job) {
  char *inside = format_text("%s/.", job->output); /* the folder may be a link */
  if (nftw(inside, visit_file, 8, FTW_PHYS | FTW_ACTIONRETVAL) != 0 && errno != ENOENT)
    fatal("cannot read %s: %s", job->output, strerror(errno));
  free(inside);
}

static void refuse_foreign_files(const struct job *job) {
  walk(job);
  /* The note is looked for last: a shard that started a moment ago writes it before any result. */
  if (survey.others > 0 || (survey.results > 0 && !has_note(job->output)))
    fatal("%s holds *.json files that are not this job's; choose another --output", job->output);
  for (size_t i = 0; job->variants[0].name[0] && i < job->variant_count; i++) {
    char *folder = folder_of_variant(job, &job->variants[i]);
    if (has_note(folder))
      fatal("%s holds another job; choose another --output", folder);
    free(folder);
  }
}

void folder_open(const struct job *job, bool fresh) {
  char *note = format_text("%s/" JOB_NOTE, job->output), *runs = describe(job),
       *suite = describe_suite(job);
  char *description = format_text("%s%s", runs, suite);
  char *earlier = has_note(job->output) ? input_read(note) : NULL;
  if (earlier && !starts_with(earlier, NOTE_HEADING))
    fatal("%s was not written by papirts bench; choose another --output", note);
  if (earlier && !fresh)
    refuse_another_job(job, earlier, runs, description);
  if (fresh || !earlier)
    refuse_foreign_files(job);
  survey.removing = fresh;
  if (fresh)
    walk(job);
  for (size_t i = 0; i < job->variant_count; i++) {
    char *folder = folder_of_variant(job, &job->variants[i]);
    make_folders(folder);
    free(folder);
  }
  if (!file_replace(note, description, strlen(description)))
    fatal("cannot write %s: %s", note, strerror(errno));
  free(earlier);
  free(description);
  free(suite);
  free(runs);
  free(note);
}
