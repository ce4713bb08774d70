/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A program reaches the world outside it only by system calls. So a trial lets through those that
 * are known to leave no trace there, and ends before any other is made. */
#include "trial.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#include "core.h"
#include "protocol/simulator.h"

static UWord goal; /* an enum sim_trial_goal, or 0 */

/* Reading a descriptor that was inherited, such as stdin, would take input from the real run. */
static Bool opened_in_trial[1024];

static const UShort traceless_calls[] = {
    /* Memory */
    __NR_brk, __NR_mprotect, __NR_munmap, __NR_mremap, __NR_get_mempolicy,
    /* Looking at files */
    __NR_access, __NR_faccessat, __NR_stat, __NR_lstat, __NR_fstat, __NR_newfstatat, __NR_statx,
    __NR_statfs, __NR_fstatfs, __NR_readlink, __NR_readlinkat, __NR_getcwd, __NR_pread64,
    __NR_close,
    /* Looking at the process and the machine */
    __NR_getpid, __NR_getppid, __NR_gettid, __NR_getuid, __NR_geteuid, __NR_getgid, __NR_getegid,
    __NR_getrlimit, __NR_getrusage, __NR_sched_getaffinity, __NR_getcpu, __NR_uname, __NR_sysinfo,
    __NR_getrandom, __NR_clock_gettime, __NR_clock_getres, __NR_gettimeofday, __NR_time,
    /* Settings of the process that come out the same when they are made twice */
    __NR_arch_prctl, __NR_prctl, __NR_set_tid_address, __NR_set_robust_list, __NR_rseq,
    __NR_rt_sigaction, __NR_rt_sigprocmask, __NR_sigaltstack};

/* Merely opening a pipe or a device can act on what is behind it. */
static Bool opens_to_read(Addr path, UWord flags) {
  enum { MEMORY_DEVICES = 1 }; /* the major number of /dev/null and /dev/urandom */
  struct vg_stat status;
  if (flags & (VKI_O_ACCMODE | VKI_O_CREAT | VKI_O_TRUNC))
    return False;
  return sr_isError(VG_(stat)((const HChar *)path, &status)) || VKI_S_ISREG(status.mode) ||
         VKI_S_ISDIR(status.mode) ||
         (VKI_S_ISCHR(status.mode) && status.rdev >> 8 == MEMORY_DEVICES);
}

static Bool is_own_descriptor(UWord argument) {
  return (UInt)argument < sizeof opened_in_trial && opened_in_trial[(UInt)argument];
}

static Bool leaves_no_trace(UInt number, const UWord *arguments) {
  switch (number) {
  case __NR_open:
    return opens_to_read(arguments[0], arguments[1]);
  case __NR_openat:
    return (Int)arguments[0] == VKI_AT_FDCWD && opens_to_read(arguments[1], arguments[2]);
  case __NR_read:
  case __NR_lseek:
  case __NR_getdents64:
    return is_own_descriptor(arguments[0]);
  case __NR_mmap:
    return !(arguments[3] & VKI_MAP_SHARED) || arguments[3] & VKI_MAP_ANONYMOUS ||
           is_own_descriptor(arguments[4]);
  case __NR_prlimit64:
    return arguments[2] == 0;
  case __NR_ioctl: /* as isatty makes it */
    return (UInt)arguments[1] == VKI_TCGETS;
  case __NR_futex:
    return (UInt)arguments[1] == (VKI_FUTEX_WAKE | VKI_FUTEX_PRIVATE_FLAG);
  default:
    for (SizeT i = 0; i < sizeof traceless_calls / sizeof *traceless_calls; i++)
      if (traceless_calls[i] == number)
        return True;
    return False;
  }
}

Bool trial_take_option(const HChar *argument) {
  static const HChar option[] = "--trial-until=";
  if (VG_(strncmp)(argument, option, sizeof option - 1) != 0)
    return False;
  goal = VG_(strtoull10)(argument + sizeof option - 1, NULL);
  return True;
}

void trial_before_system_call(UInt number, const UWord *arguments) {
  if (goal && !leaves_no_trace(number, arguments))
    kernel_call(__NR_exit_group, SIM_TRIAL_FAILED, 0, 0);
}

void trial_after_system_call(UInt number, SysRes result) {
  if (goal && (number == __NR_open || number == __NR_openat) && !sr_isError(result) &&
      sr_Res(result) < sizeof opened_in_trial)
    opened_in_trial[sr_Res(result)] = True;
}

void trial_reach(UWord place) {
  if (goal && place == goal)
    kernel_call(__NR_exit_group, SIM_TRIAL_PASSED, 0, 0);
}
