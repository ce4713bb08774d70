/* Finds the secrets in a text by what stands before them: a name, or the start of a URL. */
#ifndef PAPIRTS_SECRET_SEARCH_H
#define PAPIRTS_SECRET_SEARCH_H

#include <stdbool.h>
#include <stddef.h>

/* Set `text`, and `previous` if the text is one of a program's arguments. Zero the rest. */
struct secret_search {
  const char *text;
  const char *previous; /* the argument before it; empty for the first */

  size_t start, end; /* of the secret that was found last */
  bool is_userinfo;  /* it is a URL's USER or USER:PASSWORD */

  size_t position;
  bool in_single_quotes, in_double_quotes;
};

/* Goes on to the next secret. False if there is none. */
bool secret_search_next(struct secret_search *search);

#endif
