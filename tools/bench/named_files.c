/* Takes every word of a command, and of the scripts in it, for a file's name if such a file exists.
 * One too many costs little: at worst, a job is not resumed. */
#include "bench/named_files.h"

#include "report/json_text.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* A text that changes whenever the file is written; NULL if it is no regular file. */
static char *stamp_of(const char *path, off_t *size) {
  struct stat file;
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
    return NULL;
  if (size)
    *size = file.st_size;
  return g_strdup_printf("%ju %ju %jd %jd.%ld", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino,
                         (intmax_t)file.st_size, (intmax_t)file.st_ctim.tv_sec,
                         file.st_ctim.tv_nsec);
}

static char *read_digest(const char *path, off_t size) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  FILE *file = size > 0 ? fopen(path, "re") : NULL; /* those in /proc have no size, and may block */
  unsigned char block[1 << 16];
  while (file && !feof(file) && !ferror(file))
    g_checksum_update(checksum, block, (gssize)fread(block, 1, sizeof block, file));
  if (file)
    (void)fclose(file);
  return g_strdup(g_checksum_get_string(checksum));
}

const char *digest_of_file(const char *path) {
  static GHashTable *by_stamp;
  if (!by_stamp)
    by_stamp = g_hash_table_new(g_str_hash, g_str_equal);
  off_t size = 0;
  g_autofree char *stamp = path ? stamp_of(path, &size) : NULL;
  if (!stamp)
    return "";
  if (!g_hash_table_contains(by_stamp, stamp))
    g_hash_table_insert(by_stamp, g_strdup(stamp), read_digest(path, size));
  return g_hash_table_lookup(by_stamp, stamp);
}

struct search {
  GHashTable *files;  /* from a path to its stamp */
  GPtrArray *folders; /* where the command starts, and where a cd in it leads */
};

static void add_path(const struct search *search, const char *path) {
  char *stamp = path ? stamp_of(path, NULL) : NULL;
  if (stamp)
    g_hash_table_replace(search->files, g_strdup(path), stamp);
}

static char *path_in(const char *folder, const char *name) {
  return g_build_filename(g_path_is_absolute(name) ? "" : folder, name, NULL);
}

static void add_name(const struct search *search, const char *name) {
  for (unsigned i = 0; i < search->folders->len; i++) {
    g_autofree char *path = path_in(search->folders->pdata[i], name);
    add_path(search, path);
    glob_t matches = {0};
    /* A star by itself is more often a product than a pattern. */
    if (strpbrk(name, "./") && strpbrk(name, "*?[") && glob(path, 0, NULL, &matches) == 0)
      for (size_t match = 0; match < matches.gl_pathc; match++)
        add_path(search, matches.gl_pathv[match]);
    globfree(&matches);
  }
  g_autofree char *on_path = name[0] && !strchr(name, '/') ? g_find_program_in_path(name) : NULL;
  add_path(search, on_path);
}

static gboolean append_variable(const GMatchInfo *match, GString *text, void *unused) {
  (void)unused;
  g_autofree char *name = g_match_info_fetch(match, 1);
  const char *value = g_getenv(name);
  g_string_append(text, value ? value : "");
  return false;
}

/* The words that a shell might find in a text, without its operators. The caller frees. */
static char **words_within(const char *text) {
  g_autoptr(GRegex) variable = g_regex_new("\\$\\{?(\\w+)\\}?", G_REGEX_RAW, 0, NULL);
  g_autofree char *plain =
      g_regex_replace_eval(variable, text, -1, 0, 0, append_variable, NULL, NULL);
  char **words = NULL;
  if (!g_shell_parse_argv(g_strdelimit(plain, ";|&<>()`=,@", ' '), NULL, &words, NULL))
    words = g_strsplit_set(plain, " \t\n\"'", -1);
  return words;
}

/* A word may be a script, and so may a word of that, down to `depth`. */
static void add_word(const struct search *search, const char *word, // NOLINT(misc-no-recursion)
                     int depth) {
  add_name(search, word);
  if (word[0] == '-' && g_ascii_isalpha(word[1]) && word[2]) /* as in -fFILE */
    add_name(search, word + 2);
  if (depth == 0 || !strpbrk(word, " \t\n\"'$;|&<>()`=,@"))
    return;
  g_auto(GStrv) words = words_within(word);
  for (size_t i = 0; words[i]; i++) {
    GPtrArray *folders = search->folders;
    if (i > 0 && g_str_equal(words[i - 1], "cd"))
      g_ptr_array_add(folders, path_in(folders->pdata[folders->len - 1], words[i]));
    add_word(search, words[i], depth - 1);
  }
}

GHashTable *named_files_find(const struct job *job, const struct trial *trial) {
  enum { DEPTH = 3 };
  g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(folders, g_strdup(trial->program->folder ? trial->program->folder : ""));
  struct search search = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), folders};
  g_auto(GStrv) words = program_words(trial->program, trial->variant);
  for (char **word = words; *word; word++)
    add_word(&search, *word, DEPTH);
  g_autofree char *prepare = job->prepare ? script_with_value(job->prepare, trial->variant) : NULL;
  if (prepare)
    add_word(&search, prepare, DEPTH);
  return search.files;
}

json_t *named_files_unchanged(GHashTable *files) {
  json_t *list = json_array();
  g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
  for (const GList *at = paths; at; at = at->next) {
    const char *path = at->data;
    g_autofree char *stamp = stamp_of(path, NULL);
    if (g_strcmp0(stamp, g_hash_table_lookup(files, path)) == 0)
      json_array_append_new(
          list, json_pack("{so ss}", "path", json_text(path), "id", digest_of_file(path)));
  }
  return list;
}
