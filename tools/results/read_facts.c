/* The reverse of run_json in rts/report/json_writer.c. */
#include "results/read_facts.h"

#include "report/report.h"

static void read_code_file(struct node object, struct code_file *file) {
  COPY_TEXT(file, object, path);
  COPY_TEXT(file, object, id);
}

static size_t read_code_files(struct node run, const char *key, struct code_file *files,
                              size_t most) {
  struct node list = list_at(run, key, JSON_OBJECT);
  size_t count = json_array_size(list.value);
  if (count > most) {
    g_autofree char *expected = g_strdup_printf("at most %zu", most);
    refuse_field(run, key, expected);
    return 0;
  }
  for (size_t i = 0; i < count; i++)
    read_code_file(item_at(list, i), &files[i]);
  return count;
}

struct run_facts *read_facts(struct node object) {
  struct run_facts *facts = g_new0(struct run_facts, 1);
  COPY_TEXT(facts, object, id);
  read_code_file(optional_at(object, "executable"), &facts->executable);
  facts->library_count = read_code_files(object, "libraries", facts->libraries, MAX_LIBRARIES);
  facts->other_count =
      read_code_files(object, "other-executables", facts->others, MAX_OTHER_EXECUTABLES);
  facts->cpus = whole_at(object, "cpus");
  facts->cpu_quota = real_at(object, "cpu-quota");
  copy_text(facts->cpu_features, sizeof facts->cpu_features, object, "cpu-features");
  facts->threads = whole_at(object, "threads");
  facts->children_cpu_time = whole_at(object, "children-cpu-time-ns");
  facts->lost_children = json_is_true(json_object_get(object.value, "lost-children"));
  facts->wall_time = whole_at(object, "wall-time-ns");
  facts->peak_memory = whole_at(object, "peak-memory-bytes");

  const char *name = NULL;
  json_t *value = NULL;
  struct node settings = limited_at(object, "settings", MAX_SETTINGS);
  json_object_foreach(settings.value, name, value) {
    struct setting *setting = &facts->settings[facts->setting_count++];
    TEXT_SET(setting->name, "%s", name);
    copy_text(setting->value, sizeof setting->value, settings, name);
  }
  return facts;
}
