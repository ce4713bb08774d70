/* What is masked and what is not, and the marks that tell secrets apart. All values are made up. */
#include "unit.h"

#include "base/message.h"
#include "base/secrets.h"

#include <glib.h>
#include <string.h>

/* Words are separated by a tab. Returns them masked, in the same form. */
static char *masked_command(const char *command, char *mark) {
  g_auto(GStrv) argv = g_strsplit(command, "\t", 0);
  struct secrets secrets = {0};
  secrets_learn(&secrets, (const char **)argv);
  g_auto(GStrv) words = secrets_masked_words(&secrets, (const char **)argv, mark);
  secrets_free(&secrets);
  return g_strjoinv("\t", words);
}

static void assert_masked(const char *command, const char *expected) {
  char mark[SECRET_MARK_SIZE];
  g_autofree char *once = masked_command(command, mark);
  assert_string_equal(once, expected);
  assert_int_equal(mark[0] != '\0', strcmp(command, expected) != 0);
  g_autofree char *twice = masked_command(once, mark);
  assert_string_equal(twice, expected);
}

static void named_values_are_masked(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"--token=zq1\t7", "--token=***\t7"},
      {"--token=z", "--token=***"},
      {"--token\tzq1\t7", "--token\t***\t7"},
      {"--db-passwd\t-zq1", "--db-passwd\t***"},
      {"--password=zq1 'zq2", "--password=***"},
      {"--password=$zq1", "--password=***"},
      {"-Dapi.key=zq1\t-Dkey=zq2\t--apiKey=zq3", "-Dapi.key=***\t-Dkey=***\t--apiKey=***"},
      {"env\tPGPASSWORD=zq1\tSECRET_KEY_BASE=zq2", "env\tPGPASSWORD=***\tSECRET_KEY_BASE=***"},
      {"--env=API_TOKEN=zq1", "--env=API_TOKEN=***"},
      {"-H\tAuthorization: Bearer zq1", "-H\tAuthorization: Bearer ***"},
      {"-H\tX-Api-Key: zq1", "-H\tX-Api-Key: ***"},
      {"--header=Cookie: a=zq1; b=zq2", "--header=Cookie: ***"},
      {"--user\tann:zq1", "--user\t***"},
      {"{\"secret\":\"z \\\"q\",\"n\":1}", "{\"secret\":\"***\",\"n\":1}"},
      {"{'password': 'zq1', 'token': 12345}", "{'password': '***', 'token': ***}"},
      {"host=a;Password=zq1;port=1", "host=a;Password=***;port=1"},
      {"--token=zq1zq2\tcopy-of-zq1zq2", "--token=***\tcopy-of-***"},
      {"-c\tPASSWORD=zq1 exec p 7", "-c\tPASSWORD=*** exec p 7"},
      {"-c\tp --token zq1; p --token 'z q' 7", "-c\tp --token ***; p --token '***' 7"},
      {"-c\tp --token=\"z q\" 7", "-c\tp --token=\"***\" 7"},
      {"-c\tp --token=z\\ q'r s' 7", "-c\tp --token=*** 7"},
      {"-c\tp --token='zq1'\\''zq2' 7", "-c\tp --token=*** 7"},
      {"-c\tp '--password=z q' 7", "-c\tp '--password=***' 7"},
      {"-c\tp \"PASSWORD=z q\" 7", "-c\tp \"PASSWORD=***\" 7"},
      {"-c\tp '--token' 'zq1' 7", "-c\tp '--token' '***' 7"},
      {"-c\tp -H 'Authorization: Basic zq1' 7", "-c\tp -H 'Authorization: Basic ***' 7"},
      {"-c\tp \"{\\\"secret\\\":\\\"zq1\\\"}\"", "-c\tp \"{\\\"secret\\\":\\\"***\\\"}\""},
      {"https://ann:z@q1@example.org/a@b", "https://***@example.org/a@b"},
      {"--db=postgres://ann:z/q1@example.org/a", "--db=postgres://***@example.org/a"},
      {"https://example.org/?a=1&access_token=zq1&sig=zq2#b",
       "https://example.org/?a=1&access_token=***&sig=***#b"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_masked(cases[i][0], cases[i][1]);
}

static void ordinary_arguments_stay(void **state) {
  (void)state;
  static const char *const cases[] = {
      "--tokens=100\t--keyboard\tus\t--max-keys\t500\t--author=ann\t--passes=3\t--monkey=one",
      "--token-file=a.txt\t--key-size\t2048\t--sort-key=name\t--no-password\tinput\tPWD=/srv",
      "--token\t--verbose\t--auth=false\t--tokenizer=bpe\t--bypass=cache\t-u\t1000:1000",
      "-c\tprint(sorted(words, key=len))",
      "-c\tp --token=$MY_TOKEN --password \"${other}\" 7",
      "https://example.org:8080/a@b?page=2\tann@example.org\tToken::new\tsecret\t7"};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_masked(cases[i], cases[i]);
}

static void values_of_secret_variables_are_masked(void **state) {
  (void)state;
  setenv("MY_TOKEN", "zq1 zq2", true);
  setenv("LONGER_TOKEN", "zq1 zq2 zq3", true);
  setenv("DB_PASS", "4711", true);
  setenv("GIT_AUTHOR_NAME", "annabel", true);
  assert_masked("-pzq1 zq2\tzq1 zq2 zq3\t4711\t147110\tannabel",
                "-p***\t***\t***\t147110\tannabel");
  clearenv();
}

static void any_text_can_be_masked(void **state) {
  (void)state;
  static const char *const pieces[] = {"--token", "key", "=",   ":",       " ", "'",
                                       "\"",      "\\",  "://", "@",       "$", "{",
                                       "}",       "x",   "\t",  "Bearer ", ","};
  unsigned seed = test_seed();
  for (int round = 0; round < 20000; round++) {
    char text[256] = "", mark[SECRET_MARK_SIZE];
    for (unsigned left = random_below(&seed, 12); left > 0; left--)
      TEXT_APPEND(text, "%s", pieces[random_below(&seed, COUNT_OF(pieces))]);
    TEXT_APPEND(text, "\tp\t--password=zq1");
    g_autofree char *result = masked_command(text, mark);
    assert_null(strstr(result, "zq1"));
  }
}

/* From the appendix of the paper that defines it. */
static void the_digest_is_siphash(void **state) {
  (void)state;
  const uint64_t key[2] = {0x0706050403020100, 0x0f0e0d0c0b0a0908};
  assert_int_equal(keyed_digest(key, "\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16", 15),
                   0xa129ca6149be45e5);
}

static void a_mark_tells_values_apart_but_fits_many_guesses_elsewhere(void **state) {
  (void)state;
  char mark[SECRET_MARK_SIZE], elsewhere[SECRET_MARK_SIZE], guess[SECRET_MARK_SIZE], pin[8];
  secret_mark_make(mark, "4711", 4);
  TEXT_SET(elsewhere, "%.2s-00000000-0000000000000000", mark);
  int fit_here = 0, fit_elsewhere = 0;
  for (int number = 0; number < 10000; number++) {
    TEXT_SET(pin, "%04d", number);
    secret_mark_make(guess, pin, 4);
    fit_here += !secret_marks_differ(mark, guess);
    fit_elsewhere += !secret_marks_differ(elsewhere, guess);
  }
  assert_int_equal(fit_here, 1);
  assert_in_range(fit_elsewhere, 10000 / 256 / 2, 10000 / 256 * 2);
  assert_true(secret_marks_differ(mark, ""));
}

int main(void) {
  clearenv();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(named_values_are_masked),
      cmocka_unit_test(ordinary_arguments_stay),
      cmocka_unit_test(values_of_secret_variables_are_masked),
      cmocka_unit_test(any_text_can_be_masked),
      cmocka_unit_test(the_digest_is_siphash),
      cmocka_unit_test(a_mark_tells_values_apart_but_fits_many_guesses_elsewhere)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
