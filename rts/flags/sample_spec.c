/* Parses OProfile's form of an event. libpfm's names hold colons too, so the name runs up to the
 * first field that is a decimal number. */
#include "flags/sample_spec.h"

#include "base/message.h"
#include "events/catalogue.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum field { PERIOD, UNIT_MASK, KERNEL, USER, FIELDS };

static const struct {
  const char *rule;
  int base;
  uint64_t least, most;
} fields[FIELDS] = {{"PERIOD is a whole number from 1 to 1000000000000", 10, 1, 1000000000000},
                    {"UNITMASK is a number from 0 to 0xff", 0, 0, 0xff},
                    {"KERNEL is 0 or 1", 10, 0, 1},
                    {"USER is 0 or 1", 10, 0, 1}};

static bool is_a_period(const char *field) {
  size_t length = strcspn(field, ":");
  return length > 0 && strspn(field, "0123456789") == length;
}

/* The mask becomes part of the name, so that the same thing is counted and sampled. */
static bool apply_unit_mask(struct sample_request *request, uint64_t mask, char *error) {
  uint64_t code = 0;
  if (catalogue_find(request->event))
    return FAIL(error, "only a native event or a raw code takes a UNITMASK; give 0");
  if (raw_code_parse(request->event, &code))
    TEXT_SET(request->event, "r%" PRIx64, code | mask << 8);
  else
    TEXT_APPEND(request->event, ":0x%" PRIx64, mask);
  return true;
}

bool sample_request_parse(struct sample_request *request, const char *text, char *error) {
  const char *at = strchrnul(text, ':');
  while (*at && !is_a_period(at + 1))
    at = strchrnul(at + 1, ':');
  if (at == text || (size_t)(at - text) + sizeof ":0xff" > sizeof request->event)
    return FAIL(error, "EVENT has 1 to %zu characters", sizeof request->event - sizeof ":0xff");
  *request = (struct sample_request){0};
  TEXT_SET(request->event, "%.*s", (int)(at - text), text);

  char first[sizeof request->event];
  TEXT_SET(first, "%.*s", (int)strcspn(text, ":"), text);
  if (strcmp(first, request->event) != 0 && catalogue_find(first))
    return FAIL(error, "%s", fields[PERIOD].rule);

  uint64_t values[FIELDS] = {[USER] = 1};
  int field = 0;
  for (char *end = NULL; *at; at = end, field++) {
    if (field == FIELDS)
      return FAIL(error, "nothing may follow EVENT:PERIOD:UNITMASK:KERNEL:USER");
    values[field] = strtoull(at + 1, &end, fields[field].base);
    if (!isdigit((unsigned char)at[1]) || (*end && *end != ':') ||
        values[field] < fields[field].least || values[field] > fields[field].most)
      return FAIL(error, "%s", fields[field].rule);
  }
  if (!values[KERNEL] && !values[USER])
    return FAIL(error, "with KERNEL and USER both 0 there is nothing to sample");
  request->period = values[PERIOD];
  request->has_domain = field > KERNEL;
  request->in_kernel = values[KERNEL];
  request->in_user = values[USER];
  return values[UNIT_MASK] == 0 || apply_unit_mask(request, values[UNIT_MASK], error);
}
