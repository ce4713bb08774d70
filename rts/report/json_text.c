/* Makes JSON strings from bytes. */
#include "report/json_text.h"

#include <stdlib.h>
#include <string.h>

json_t *json_text(const char *text) {
  json_t *string = json_string(text);
  char *spelt = string || !text ? NULL : malloc(4 * strlen(text) + 1);
  if (!spelt)
    return string;
  size_t length = 0;
  for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
    length += (size_t)snprintf(spelt + length, 5, *byte > 127 ? "\\x%02x" : "%c", *byte);
  string = json_stringn(spelt, length);
  free(spelt);
  return string;
}

void json_put(json_t *object, const char *key, json_t *value) {
  json_t *valid_key = json_text(key);
  json_object_set_new(object, json_string_value(valid_key), value);
  json_decref(valid_key);
}
