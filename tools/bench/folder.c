/* The result folder: its layout, and the note that keeps one job from resuming another. */
#include "bench/job.h"

#include "command.h"
#include "report/file.h"
#include "results/input.h"

#include <ctype.h>
#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* Everything that makes results differ. The number of repeats is not, so that it can be raised. */
static char *describe(const struct job *job) {
  char *text = NULL;
  size_t length = 0;
  FILE *stream = need(open_memstream(&text, &length));
  (void)fprintf(stream, "%s, GHCRTS %s\n",
                !job->simulated      ? "measured"
                : job->repeats_given ? "simulated, repeated"
                                     : "simulated",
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
          (void)fprintf(stream, " %016" PRIx64, fingerprint(word));
        (void)fprintf(stream, " %s", word);
        free(word);
      }
      (void)fputc('\n', stream);
    }
  (void)fclose(stream);
  return text;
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

static size_t foreign_files;
static bool removing;

/* Ours have a "bench" field, and lie in the folder or one below. */
static int visit_file(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status;
  const char *extension = strrchr(path + place->base, '.');
  if (type != FTW_F || place->level > 2 || !extension || strcmp(extension, ".json") != 0)
    return 0;
  char *text = removing ? input_read(path) : NULL;
  if (text && strstr(text, "\"bench\": {"))
    unlink(path);
  else
    foreign_files++;
  free(text);
  return 0;
}

void folder_open(const struct job *job, bool fresh) {
  char *note = format_text("%s/job.txt", job->output), *description = describe(job);
  char *earlier = access(note, F_OK) == 0 ? input_read(note) : NULL;
  if (earlier && !fresh && strcmp(earlier, description) != 0)
    fatal("%s holds the results of other flags, commands or executables (see its job.txt); choose "
          "another --output, or give --fresh to delete them",
          job->output);
  removing = fresh;
  if (fresh || !earlier)
    nftw(job->output, visit_file, 8, FTW_PHYS);
  /* A shard that started a moment ago wrote the note before its first result. */
  if (foreign_files > 0 && (fresh || access(note, F_OK) != 0))
    fatal("%s holds *.json files that are not this job's; choose another --output", job->output);
  for (size_t i = 0; i < job->variant_count; i++) {
    char *folder = folder_of_variant(job, &job->variants[i]);
    make_folders(folder);
    free(folder);
  }
  if (!file_replace(note, description, strlen(description)))
    fatal("cannot write %s: %s", note, strerror(errno));
  free(earlier);
  free(description);
  free(note);
}
