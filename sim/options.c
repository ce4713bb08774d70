/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Parses the tool's options, and refuses those that the models cannot honour. */
#include "options.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_tooliface.h"

#include "trial.h"

enum { SHORTEST_LINE = 8, LONGEST_LINE = 4096, MOST_LINES = 1 << 26, MOST_DIGITS = 18 };

struct sim_setup setup = {
    .models = SIM_ALL_MODELS & ~SIM_MODEL_TIMING,
    .caches = {{32 << 10, 8, 64}, {1 << 20, 16, 64}, {8 << 20, 16, 64}},
    .machine = SIM_GENERIC_MACHINE,
};
Bool print_totals;

static const HChar *const cache_options[SIM_CACHE_LEVELS] = {"--l1=", "--l2=", "--llc="};

static void require(Bool condition, const HChar *argument, const HChar *rule) {
  if (condition)
    return;
  VG_(printf)("papirts simulator: %s: %s\n", argument, rule);
  VG_(exit)(1);
}

/* Reads a decimal number that `end` follows, and steps over both. */
static Bool take_number(const HChar **text, HChar end, ULong *number) {
  Int digits = 0;
  for (*number = 0; VG_(isdigit)(**text) && digits < MOST_DIGITS; digits++)
    *number = *number * 10 + (ULong)(*(*text)++ - '0');
  return digits > 0 && *(*text)++ == end;
}

static Bool is_power_of_two(ULong number) {
  return number != 0 && (number & (number - 1)) == 0;
}

static void parse_cache(const HChar *argument, const HChar *text, struct sim_cache *cache) {
  require(take_number(&text, ',', &cache->bytes) && take_number(&text, ',', &cache->ways) &&
              take_number(&text, '\0', &cache->line_bytes),
          argument, "give BYTES,WAYS,LINE_BYTES in decimal, such as 32768,8,64");
  require(is_power_of_two(cache->line_bytes) && cache->line_bytes >= SHORTEST_LINE &&
              cache->line_bytes <= LONGEST_LINE,
          argument, "the line size must be a power of two from 8 to 4096");
  ULong lines = cache->bytes / cache->line_bytes;
  require(cache->ways > 0, argument, "a cache needs at least one way");
  require(cache->bytes % cache->line_bytes == 0 && lines % cache->ways == 0 &&
              is_power_of_two(lines / cache->ways),
          argument, "the number of sets, BYTES / (WAYS * LINE_BYTES), must be a power of two");
  require(lines <= MOST_LINES, argument, "a cache can have at most 67108864 lines");
}

static void parse_models(const HChar *argument, const HChar *text) {
  require(take_number(&text, '\0', &setup.models) && setup.models <= SIM_ALL_MODELS, argument,
          "give a sum of 1 (L1), 2 (L2), 4 (LLC), 8 (TLB) and 16 (branches), or 63 for timing too");
  require(!modelling(SIM_MODEL_TIMING) || setup.models == SIM_ALL_MODELS, argument,
          "timing needs all the other models: give 63");
  require((modelling(SIM_MODEL_L1) || !modelling(SIM_MODEL_L2)) &&
              (modelling(SIM_MODEL_L2) || !modelling(SIM_MODEL_LLC)),
          argument, "a cache level needs the levels above it: 3 for L2, 7 for LLC");
}

static const HChar *value_of(const HChar *argument, const HChar *option) {
  SizeT length = VG_(strlen)(option);
  return VG_(strncmp)(argument, option, length) == 0 ? argument + length : NULL;
}

static Bool parse_machine(const HChar *argument, const HChar *text) {
  for (Int index = 0; index < SIM_MACHINE_PARAMETERS; index++) {
    const struct sim_parameter *row = sim_parameter(index);
    const HChar *value = value_of(text, row->name);
    if (!value || *value++ != '=')
      continue;
    ULong number;
    require(take_number(&value, '\0', &number) && number >= row->least && number <= row->most,
            argument, "give a whole number in the range that --help shows");
    sim_machine_set(&setup.machine, index, number);
    return True;
  }
  return False;
}

static Bool parse_option(const HChar *argument) {
  const HChar *value = value_of(argument, "--models=");
  if (value) {
    parse_models(argument, value);
    return True;
  }
  value = value_of(argument, "--print-totals=");
  if (value) {
    print_totals = VG_(strcmp)(value, "yes") == 0;
    require(print_totals || VG_(strcmp)(value, "no") == 0, argument, "give yes or no");
    return True;
  }
  for (Int level = 0; level < SIM_CACHE_LEVELS; level++) {
    value = value_of(argument, cache_options[level]);
    if (value) {
      parse_cache(argument, value, &setup.caches[level]);
      return True;
    }
  }
  value = value_of(argument, "--machine-");
  return value ? parse_machine(argument, value) : trial_take_option(argument);
}

static void print_usage(void) {
  static const HChar usage[] =
      "    --models=SUM              of 1 (L1), 2 (L2), 4 (LLC), 8 (TLB), 16 (branches) [31]\n"
      "                              or 63 for all of these with timing\n"
      "    --l1=BYTES,WAYS,LINE      the first-level data cache [32768,8,64]\n"
      "    --l2=BYTES,WAYS,LINE      the second level [1048576,16,64]\n"
      "    --llc=BYTES,WAYS,LINE     the last level [8388608,16,64]\n"
      "    --print-totals=no|yes     print the process's counts when it exits [no]\n";
  VG_(printf)("%s", usage);
  for (Int index = 0; index < SIM_MACHINE_PARAMETERS; index++) {
    const struct sim_parameter *row = sim_parameter(index);
    VG_(printf)
    ("    --machine-%s=%llu..%llu  %s\n", row->name, row->least, row->most, row->meaning);
  }
}

static void print_debug_usage(void) {
  VG_(printf)("    (none)\n");
}

void options_register(void) {
  VG_(needs_command_line_options)(parse_option, print_usage, print_debug_usage);
}

void options_check(void) {
  for (Int level = 1; level < SIM_CACHE_LEVELS; level++)
    require(!modelling((UInt)SIM_MODEL_L1 << level) ||
                setup.caches[level].line_bytes == setup.caches[0].line_bytes,
            cache_options[level], "every level must have the line size of --l1");
}
