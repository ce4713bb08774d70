/* Judges a name by its whole words, so that --author and --tokens are not taken for secrets. */
#include "base/secret_names.h"

#include <string.h>

/* Each list has a space after every word. */

/* Anywhere in a name, and also as the end of a longer word, as in PGPASSWORD. */
static const char secret_anywhere[] =
    "password passwd passphrase passcode secret secrets token credential credentials creds apikey "
    "accesskey secretkey privatekey authkey authorization bearer storepass keypass sshpass dbpass ";
/* Only as the last word: --auth is a secret, and --auth-server is not. */
static const char secret_at_end[] =
    "key pass pwd pw auth oauth jwt pat cookie sig signature sessionid passin passout ";
/* These say something about a secret, or give the word another sense. */
static const char harmless_at_start[] = "no max min num use has ask enable disable skip ";
static const char harmless_at_end[] =
    "file path dir directory size length len bits count limit type name url stdin fd env ttl "
    "timeout rate format mode ";
static const char harmless_before_end[] =
    "sort primary foreign cache partition public group hot first last single multi one two ";

struct word {
  const char *start;
  size_t length;
};

/* By hand, since the program may have set a locale. */
static bool is_upper(char letter) {
  return letter >= 'A' && letter <= 'Z';
}

static bool is_lower(char letter) {
  return letter >= 'a' && letter <= 'z';
}

static bool has_letters(const char *text, const char *lower_case, size_t length) {
  for (size_t i = 0; i < length; i++)
    if ((is_upper(text[i]) ? text[i] - 'A' + 'a' : text[i]) != lower_case[i])
      return false;
  return true;
}

static bool is_listed(struct word word, const char *list, bool may_be_longer) {
  for (size_t length = 0; *list; list += length + 1) {
    length = (size_t)(strchr(list, ' ') - list);
    if ((may_be_longer ? word.length >= length : word.length == length) &&
        has_letters(word.start + word.length - length, list, length))
      return true;
  }
  return false;
}

/* A run of letters, which also ends where a capital follows a small letter. Empty at the end. */
static struct word next_word(const char *at, const char *end) {
  while (at < end && !is_upper(*at) && !is_lower(*at))
    at++;
  const char *start = at;
  while (at < end && is_upper(*at))
    at++;
  while (at < end && is_lower(*at))
    at++;
  return (struct word){start, (size_t)(at - start)};
}

bool name_is_secret(const char *name, size_t length) {
  const char *end = name + length;
  if (length == 3 && memcmp(name, "PWD", 3) == 0) /* the shell's working directory */
    return false;
  if (length > 2 && memcmp(name, "-D", 2) == 0) /* a property of Java's, or a macro */
    name += 2;
  struct word first = next_word(name, end), last = {name, 0}, before_last = last;
  bool has_secret_word = false;
  for (struct word word = first; word.length > 0; word = next_word(word.start + word.length, end)) {
    has_secret_word = has_secret_word || is_listed(word, secret_anywhere, true);
    before_last = last;
    last = word;
  }
  if (is_listed(first, harmless_at_start, false) || is_listed(last, harmless_at_end, false))
    return false;
  return has_secret_word || (is_listed(last, secret_at_end, false) &&
                             !is_listed(before_last, harmless_before_end, false));
}

bool value_is_a_switch(const char *value, size_t length) {
  return is_listed((struct word){value, length}, "true false yes no on off none null ", false);
}
