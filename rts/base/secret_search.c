/* The text may be an argument, a shell's command, JSON or a line of a log, and nothing says which.
 * Where the end of a value is in doubt, more is taken rather than less. */
#include "base/secret_search.h"

#include "base/environment.h"
#include "base/known_secrets.h"
#include "base/message.h"
#include "base/secret_names.h"

#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n"
#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS
#define VARIABLE_LETTERS CAPITALS "abcdefghijklmnopqrstuvwxyz"
#define NAME_LETTERS VARIABLE_LETTERS ".-"

static bool is_one_of(char letter, const char *set) {
  return letter && strchr(set, letter);
}

/* The length of a quote at this place, with the backslashes that escape it; 0 if there is none. */
static size_t quote_length(const char *at) {
  size_t backslashes = strspn(at, "\\");
  return is_one_of(at[backslashes], "'\"") ? backslashes + 1 : 0;
}

/* The quote that closes the one at `open`, or NULL. */
static const char *closing_quote(const char *open) {
  size_t length = quote_length(open);
  for (const char *at = open + length; *at; at++)
    if (strncmp(at, open, length) == 0)
      return at;
    else if (*at == '\\' && at[1] && *open != '\'')
      at++;
  return NULL;
}

/* $NAME and ${NAME} say where a secret is, without giving it away. */
static bool is_reference(const char *value, size_t length) {
  if (length < 2 || value[0] != '$')
    return false;
  size_t braces = value[1] == '{' && value[length - 1] == '}';
  char name[128];
  TEXT_SET(name, "%.*s", (int)(length - 1 - 2 * braces), value + 1 + braces);
  return name[0] && !is_one_of(name[0], DIGITS) && !name[strspn(name, VARIABLE_LETTERS)] &&
         (braces || !name[strspn(name, CAPITALS)] || environment_value(name));
}

static bool found(struct secret_search *search, const char *start, const char *end) {
  size_t length = (size_t)(end - start);
  if (length == 0 || is_reference(start, length) || value_is_a_switch(start, length) ||
      (length == strlen(SECRET_MASK) && starts_with(start, SECRET_MASK)))
    return false;
  search->start = (size_t)(start - search->text);
  search->end = (size_t)(end - search->text);
  return true;
}

/* In "Bearer X", only X is the secret. */
static const char *after_scheme(const char *value) {
  static const char *const schemes[] = {"Bearer ", "Basic ",     "Token ", "ApiKey ",
                                        "Digest ", "Negotiate ", "OAuth ", "Bot "};
  for (size_t i = 0; i < COUNT_OF(schemes); i++)
    if (strncasecmp(value, schemes[i], strlen(schemes[i])) == 0)
      return value + strlen(schemes[i]) + strspn(value + strlen(schemes[i]), " ");
  return value;
}

static bool closes_quotes(const struct secret_search *search, char letter) {
  return letter == '\'' ? search->in_single_quotes : letter == '"' && search->in_double_quotes;
}

static bool ends_word(const struct secret_search *search, const char *at) {
  return !*at || is_one_of(*at, BLANKS ",;&|)]}") || closes_quotes(search, *at);
}

/* Takes a value as a shell would, up to one of `stops` or the end of the quotes around it. */
static bool found_value(struct secret_search *search, const char *value, const char *stops) {
  const char *start = after_scheme(value), *at = start;
  while (*at && !is_one_of(*at, stops)) {
    size_t quote = quote_length(at);
    if (at > start && closes_quotes(search, *at))
      break;
    const char *close = quote ? closing_quote(at) : NULL;
    if (close && at == start && ends_word(search, close + quote))
      return found(search, after_scheme(at + quote), close);
    at = close ? close + quote : at + 1 + (*at == '\\' && at[1]);
  }
  return found(search, start, at);
}

/* `at` follows "://". A password may hold an @, and a careless one a slash. */
static bool found_userinfo(struct secret_search *search, const char *at) {
  size_t length = strcspn(at, BLANKS "/?#\"");
  const char *end = memrchr(at, '@', length), *colon = memchr(at, ':', length);
  if (!end && colon && *at != '[' && colon + 1 + strspn(colon + 1, DIGITS) < at + length)
    end = memchr(at, '@', strcspn(at, BLANKS));
  search->is_userinfo = end && found(search, at, end);
  return search->is_userinfo;
}

static bool is_option(const char *word) {
  return starts_with(word, "--") || starts_with(word, "+RTS") || starts_with(word, "-RTS") ||
         (word[0] == '-' && strcspn(word, BLANKS) <= 2);
}

/* As curl takes it: --user NAME:PASSWORD. Numbers are a user and a group. */
static bool is_login(const char *name, size_t length, const char *value) {
  size_t value_length = strcspn(value, BLANKS);
  const char *colon = memchr(value, ':', value_length);
  return colon && colon[1] != '/' && strspn(value, DIGITS ":") < value_length &&
         ((length == 2 && starts_with(name, "-u")) || (length == 6 && starts_with(name, "--user")));
}

/* Whether the text is one argument that no shell will split, as it would the one after -c. */
static bool is_plain_argument(const struct secret_search *search) {
  const char *previous = search->previous;
  return previous && !(previous[0] == '-' && previous[1] != '-' && strlen(previous) <= 5 &&
                       previous[strlen(previous) - 1] == 'c');
}

static void advance(struct secret_search *search, size_t end) {
  for (; search->position < end; search->position++) {
    search->in_single_quotes ^= search->text[search->position] == '\'';
    search->in_double_quotes ^= search->text[search->position] == '"';
  }
}

/* NAME=VALUE, NAME: VALUE, "NAME": "VALUE", --NAME VALUE and "--NAME", "VALUE". */
static bool found_after_name(struct secret_search *search, const char *name, size_t length) {
  const char *at = name + length;
  if (length == strlen("Bearer") && starts_with(name, "Bearer "))
    return found_value(search, name, BLANKS);
  size_t quote = quote_length(at), blanks = strspn(at + quote, " \t");
  at += quote + blanks;
  bool is_assigned = (*at == '=' || *at == ':') && at[1] != ':';
  if (is_assigned || (quote && *at == ',' && *name == '-'))
    at += 1 + (at[1] == '>');
  else if (*name != '-' || !blanks || is_option(at))
    return false;
  if (quote || blanks || at[-1] == ':')
    at += strspn(at, " \t");
  if (!name_is_secret(name, length) && !is_login(name, length, at))
    return false;

  char before = *(name > search->text ? name - 1 : "");
  if (quote) /* past the quote that closes the name */
    advance(search, (size_t)(at - search->text));
  if (is_one_of(before, "?&"))
    return found_value(search, at, BLANKS "&#");
  if (before && !quote && length == strlen("key") &&
      starts_with(name, "key")) /* as in sorted(x, key=len) */
    return false;
  bool is_header = before == '=' && name[length] == ':'; /* as in --header=Cookie: a=1; b=2 */
  if ((!before || is_header) && !quote && is_assigned && is_plain_argument(search))
    return found(search, after_scheme(at), at + strlen(at));
  /* The quotes hold the name too, so blanks are part of the value. */
  if (closes_quotes(search, before) && !quote && is_assigned)
    return found_value(search, at, "\n");
  return found_value(search, at, quote ? BLANKS ",}" : BLANKS ";&|");
}

static bool follows_secret_option(const struct secret_search *search) {
  const char *option = search->previous;
  size_t length = option ? strlen(option) : 0;
  return length > 0 && option[0] == '-' && strspn(option, NAME_LETTERS) == length &&
         !is_option(search->text) &&
         (name_is_secret(option, length) || is_login(option, length, search->text));
}

bool secret_search_next(struct secret_search *search) {
  search->is_userinfo = false;
  const char *text = search->text;
  bool has_found = search->position == 0 && follows_secret_option(search) &&
                   found(search, after_scheme(text), text + strlen(text));
  while (!has_found && text[search->position]) {
    const char *at = text + search->position;
    size_t length = strspn(at, NAME_LETTERS);
    if (starts_with(at + length, "://"))
      has_found = found_userinfo(search, at + length + strlen("://"));
    else if (length > 0)
      has_found = found_after_name(search, at, length);
    advance(search, (size_t)(at - text) + (length > 0 ? length : 1));
  }
  if (has_found)
    advance(search, search->end);
  return has_found;
}
