/* Works on the JSON itself, since papirts report prints that as it is. It may be damaged. */
#include "results/masking.h"

#include "report/json_text.h"

#include <glib.h>
#include <stdlib.h>

static void set_text(json_t *string, const char *text) {
  json_auto_t *valid = json_text(text);
  json_string_set(string, valid ? json_string_value(valid) : "");
}

/* Jansson limits the depth. */
static void mask_all(json_t *value, const struct secrets *secrets) { // NOLINT(misc-no-recursion)
  if (json_is_string(value)) {
    char *text = secrets_masked_text(secrets, json_string_value(value));
    set_text(value, text);
    free(text);
  }
  for (size_t i = 0; i < json_array_size(value); i++)
    mask_all(json_array_get(value, i), secrets);
  const char *key = NULL;
  json_t *member = NULL;
  json_object_foreach(value, key, member) {
    if (!g_str_equal(key, "id"))
      mask_all(member, secrets);
  }
}

void document_mask_texts(json_t *document, const struct secrets *secrets) {
  static const char *const facts[] = {"executable", "libraries", "other-executables", "settings"};
  for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
    mask_all(json_object_get(json_object_get(document, "run"), facts[i]), secrets);
  mask_all(json_object_get(json_object_get(document, "program"), "name"), secrets);
  mask_all(json_object_get(json_object_get(document, "bench"), "files"), secrets);
  mask_all(json_object_get(document, "reason"), secrets);
  mask_all(json_object_get(document, "warnings"), secrets);
}

void document_mask(json_t *document) {
  json_t *program = json_object_get(document, "program"), *list = json_object_get(program, "argv");
  struct secrets secrets = {0};
  if (!json_object_get(program, "secrets")) {
    g_autofree const char **argv = g_new0(const char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++)
      argv[i] = json_string_value(json_array_get(list, i));
    secrets_learn(&secrets, argv);
    char mark[SECRET_MARK_SIZE];
    g_auto(GStrv) words = secrets_masked_words(&secrets, argv, mark);
    for (size_t i = 0; words && words[i]; i++)
      set_text(json_array_get(list, i), words[i]);
    if (mark[0])
      json_put(program, "secrets", json_string(mark));
  }
  document_mask_texts(document, &secrets);
  secrets_free(&secrets);
}
