/* Copies the names out of a host's configuration. */
#include "session/host.h"

#include "base/message.h"

static const char *or_empty(const char *text) {
  return text ? text : "";
}

void host_identify(struct host_identity *host, const papirts_config *config) {
  TEXT_SET(host->name, "%s", or_empty(config->host_name));
  TEXT_SET(host->version, "%s", or_empty(config->host_version));
  TEXT_SET(host->note, "%s", or_empty(config->host_note));
  TEXT_SET(host->kind_label, "%s", or_empty(config->kind_label));
  for (size_t kind = 0; config->kind_names && kind < MAX_KINDS && config->kind_names[kind]; kind++)
    TEXT_SET(host->kind_names[kind], "%s", config->kind_names[kind]);
}
