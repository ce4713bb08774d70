/* A report stores its warnings as prose. Those that differ only in their digits count as one,
 * whatever they say, and the first stands for the others. */
#include "results/warnings.h"

enum { WARNINGS_SHOWN = 8 };

struct group {
  struct warning first;
  GHashTable *programs; /* a set of names */
};

static void free_group(void *value) {
  struct group *group = value;
  g_hash_table_unref(group->programs);
  g_free(group);
}

static void add_to_group(struct ordered *groups, struct warning warning) {
  g_auto(GStrv) between_digits = g_strsplit_set(warning.text, "0123456789", -1);
  g_autofree char *key = g_strjoinv("", between_digits);
  struct group *group = ordered_get(groups, key);
  if (!group) {
    group = g_new(struct group, 1);
    *group = (struct group){warning, g_hash_table_new(g_str_hash, g_str_equal)};
    ordered_put(groups, key, group);
  }
  g_hash_table_add(group->programs, (void *)warning.program);
}

void warnings_tell(const struct results *sets, size_t set_count, void (*tell)(const char *text)) {
  struct ordered *groups = ordered_new(free_group);
  for (const struct results *set = sets; set < sets + set_count; set++)
    for (size_t i = 0; i < set->warnings->len; i++)
      add_to_group(groups, g_array_index(set->warnings, struct warning, i));
  g_autoptr(GString) text = g_string_new("");
  size_t told = 0;
  FOR_EACH_KEY(key, groups) {
    if (told == WARNINGS_SHOWN)
      break;
    const struct group *group = ordered_get(groups, key);
    g_string_printf(text, "Warning for %.200s", group->first.program);
    if (g_hash_table_size(group->programs) > 1)
      g_string_append_printf(text, " and %u more", g_hash_table_size(group->programs) - 1);
    g_string_append_printf(text, ": %s.", group->first.text);
    tell(text->str);
    told++;
  }
  if (told < ordered_size(groups)) {
    g_string_printf(text,
                    "The reports have %zu more warning(s); papirts report shows those of each.",
                    ordered_size(groups) - told);
    tell(text->str);
  }
  ordered_free(groups);
}
