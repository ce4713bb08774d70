/* Users' text as a JSON string. */
#ifndef PAPIRTS_JSON_TEXT_H
#define PAPIRTS_JSON_TEXT_H

#include <jansson.h>

/* JSON must be UTF-8. In a text that is not, each byte above 127 is spelt \xNN. NULL for NULL. */
json_t *json_text(const char *text);

/* json_object_set_new with such a text as the key. */
void json_put(json_t *object, const char *key, json_t *value);

#endif
