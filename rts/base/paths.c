/* The one file that is compiled again for each installation prefix. */
#include "base/paths.h"

#include <stdlib.h>

const char *libexec_folder(void) {
  const char *chosen = secure_getenv("PAPIRTS_LIBEXEC");
  return chosen && chosen[0] ? chosen : PAPIRTS_LIBEXEC;
}
