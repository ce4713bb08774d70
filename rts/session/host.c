/* Copies the names out of a host's configuration. */
#include "session/host.h"

#include "base/message.h"

#include <string.h>

/* A text that is too long ends with three dots, after a whole character. */
static void copy(char *to, size_t size, const char *text) {
  text_set(to, size, "%s", text ? text : "");
  text_shorten(to, size - 2);
}
#define COPY(array, text) copy(array, sizeof(array), text)

void host_identify(struct host_identity *host, const papirts_config *config) {
  COPY(host->name, config->host_name);
  COPY(host->version, config->host_version);
  COPY(host->note, config->host_note);
  COPY(host->kind_label, config->kind_label);
  for (size_t kind = 0; config->kind_names && kind < MAX_KINDS && config->kind_names[kind];
       kind++) {
    char *name = host->kind_names[kind];
    COPY(host->kind_names[kind], config->kind_names[kind]);
    /* A report holds kinds by name, so two of one name would lose the counts of one. */
    for (size_t earlier = 0; name[0] && earlier < kind; earlier++)
      if (strcmp(name, host->kind_names[earlier]) == 0) {
        text_shorten(name, sizeof host->kind_names[kind] - sizeof " (0)");
        TEXT_APPEND(host->kind_names[kind], " (%zu)", kind);
      }
  }
}
