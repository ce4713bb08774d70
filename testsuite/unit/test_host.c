/* What is kept of a host's texts. */
#include "unit.h"

#include "session/host.h"

#include <glib.h>
#include <string.h>

static void long_texts_stay_text_and_kinds_stay_apart(void **state) {
  (void)state;
  static struct host_identity host;
  g_autoptr(GString) text = g_string_new("");
  for (int i = 0; i < 3000; i++)
    g_string_append(text, "\u00e9");
  const char *kinds[] = {text->str, text->str, "old", "old", NULL};
  host_identify(&host, &(papirts_config){.host_note = text->str, .kind_names = kinds});
  assert_true(strlen(host.note) >= 2000 && g_utf8_validate(host.note, -1, NULL));
  assert_true(g_utf8_validate(host.kind_names[1], -1, NULL));
  assert_string_not_equal(host.kind_names[0], host.kind_names[1]);
  assert_string_equal(host.kind_names[3], "old (3)");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(long_texts_stay_text_and_kinds_stay_apart)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
