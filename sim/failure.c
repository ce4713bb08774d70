/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells the simulator's failures from the program's; protocol/sim_failure.h says how they are
 * passed on. Also keeps Valgrind's messages and core files out of the program's way. */
#include "failure.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#include "core.h"
#include "protocol/handover.h"
#include "protocol/sim_failure.h"

static Bool has_started, is_ruled_out;

/* A copy, since the program may change its environment. */
static HChar launch_path[64];

/* What Valgrind has said lately. */
static HChar held[8192];
static SizeT held_length;

static void find_launcher(void) {
  const HChar *path = VG_(client_envp) ? VG_(getenv)(LAUNCH_VARIABLE) : NULL;
  if (path && VG_(strlen)(path) < sizeof launch_path)
    VG_(strcpy)(launch_path, path);
}

void failure_init(void) {
  find_launcher();
  has_started = True;
}

void failure_rule_out(void) {
  is_ruled_out = True;
}

static Bool write_whole(Int descriptor, const void *bytes, SizeT size) {
  SysRes result = kernel_call(__NR_write, (UWord)descriptor, (UWord)bytes, size);
  return !sr_isError(result) && sr_Res(result) == size;
}

static Bool tell_launcher(const struct sim_failure *failure) {
  HChar link[sizeof LAUNCH_FILE_LINK + 1] = "";
  if (!has_started)
    find_launcher();
  kernel_call(__NR_readlink, (UWord)launch_path, (UWord)link, sizeof link - 1);
  if (VG_(strcmp)(link, LAUNCH_FILE_LINK) != 0)
    return False;
  SysRes file = kernel_call(__NR_open, (UWord)launch_path, VKI_O_WRONLY | VKI_O_APPEND, 0);
  return !sr_isError(file) && write_whole((Int)sr_Res(file), failure, sizeof *failure);
}

void failure_stop(const HChar *format, ...) {
  HChar cause[320];
  va_list arguments;
  va_start(arguments, format);
  VG_(vsnprintf)(cause, sizeof cause, format, arguments);
  va_end(arguments);
  struct sim_failure failure = {.pid = VG_(getpid)()};
  static const HChar frame[] = "the simulator stopped the program: %s. To run it natively, give "
                               "--papi-source=hardware, or -ao alone";
  VG_(snprintf)(failure.message, sizeof failure.message, frame, cause);
  if (!tell_launcher(&failure)) {
    HChar line[sizeof failure.message + 16];
    write_whole(core_log_descriptor, line, VG_(sprintf)(line, "papirts: %s\n", failure.message));
  }
  for (;;)
    kernel_call(__NR_exit_group, EXIT_SIMULATOR_FAILED, 0, 0);
}

void failure_check_exit(UWord status) {
  if (is_ruled_out || (status == 0 && !has_started)) /* the latter after --help */
    return;
  write_whole(core_log_descriptor, held, held_length);
  failure_stop("Valgrind, on which the simulator is built, %s; its own words are above",
               has_started ? "could not go on" : "could not start");
}

Int core_write(Int descriptor, const void *bytes, Int size) ORIGINAL(vgPlain_write);
Int hold_messages(Int descriptor, const void *bytes, Int size) REPLACES(vgPlain_write);
Int hold_messages(Int descriptor, const void *bytes, Int size) {
  if (descriptor != core_log_descriptor || !has_started || is_ruled_out)
    return core_write(descriptor, bytes, size);
  SizeT kept = VG_MIN((SizeT)size, sizeof held);
  SizeT dropped = held_length + kept > sizeof held ? held_length + kept - sizeof held : 0;
  VG_(memmove)(held, held + dropped, held_length - dropped);
  held_length -= dropped;
  VG_(memcpy)(held + held_length, bytes, kept);
  held_length += kept;
  return size;
}

void core_panic(const HChar *text) ORIGINAL(vgPlain_core_panic);
void explain_panic(const HChar *text) REPLACES(vgPlain_core_panic);
void explain_panic(const HChar *text) {
  if (VG_(strstr)(text, "number of threads"))
    failure_stop("it has more than the %u threads that can be simulated at once", VG_N_THREADS - 1);
  core_panic(text);
}

void explain_full_table(const HChar *table) REPLACES(vgModuleLocal_am_barf_toolow);
void explain_full_table(const HChar *table) {
  failure_stop("it has more memory mappings than fit in Valgrind's table (%s)", table);
}

/* Valgrind would write vgcore.PID into the working folder, whatever the system does with cores.
 * The arguments, which are ignored, are left out. */
void skip_core_file(void) REPLACES(vgPlain_make_coredump);
void skip_core_file(void) {}
