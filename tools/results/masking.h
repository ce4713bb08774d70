/* Masks the secrets in a stored run, which may come from a release that did not. */
#ifndef PAPIRTS_MASKING_H
#define PAPIRTS_MASKING_H

#include "base/secrets.h"

#include <jansson.h>

/* Masks its arguments and marks it, unless that was done, and then masks its texts. */
void document_mask(json_t *document);

/* Masks the fields that may repeat an argument: names, paths, settings, reasons and warnings. */
void document_mask_texts(json_t *document, const struct secrets *secrets);

#endif
