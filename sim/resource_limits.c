/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind keeps a few descriptors of its own just above the soft limit, and would tell the program
 * that the hard limit is there. Here the program sees its real limits, and Valgrind's descriptors
 * move up when it raises the soft one. Putting them at the hard limit from the start would make
 * the kernel's table of descriptors large, and each fork slow. */
#include "resource_limits.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#include "core.h"

/* Some containers allow a billion descriptors, whose table would take 8 GB. */
enum { RESERVED_DESCRIPTORS = 12, MOST_DESCRIPTORS = 1 << 20 };

/* The program gets new descriptors below the first. Valgrind's own start at the second. */
extern Int VG_(fd_soft_limit), VG_(fd_hard_limit);
extern Int VG_(cl_exec_fd), VG_(cl_cmdline_fd), VG_(cl_auxv_fd);
extern Int VG_(safe_fd)(Int descriptor);
extern struct vki_rlimit VG_(client_rlimit_data), VG_(client_rlimit_stack);

static struct vki_rlimit programs_limit;

static Bool set_in_kernel(UWord resource, const struct vki_rlimit *limit) {
  return !sr_isError(kernel_call(__NR_setrlimit, resource, (UWord)limit, 0));
}

/* The core asks once, at its start, before it changes the limit. */
Int core_get_limit(Int resource, struct vki_rlimit *limit) ORIGINAL(vgPlain_getrlimit);
Int note_first_limit(Int resource, struct vki_rlimit *limit) REPLACES(vgPlain_getrlimit);
Int note_first_limit(Int resource, struct vki_rlimit *limit) {
  Int result = core_get_limit(resource, limit);
  if (resource == VKI_RLIMIT_NOFILE && programs_limit.rlim_max == 0) {
    programs_limit = *limit;
    limit->rlim_cur = VG_MIN(limit->rlim_cur, MOST_DESCRIPTORS);
  }
  return result;
}

static void move_own_descriptors(Int first) {
  Int *const own[] = {&core_log_descriptor, &VG_(cl_exec_fd), &VG_(cl_cmdline_fd),
                      &VG_(cl_auxv_fd)};
  VG_(fd_hard_limit) = first;
  for (SizeT i = 0; i < sizeof own / sizeof *own; i++)
    if (*own[i] >= 0 && *own[i] < first)
      *own[i] = VG_(safe_fd)(*own[i]);
}

static UWord set_limit(struct vki_rlimit wanted) {
  if (wanted.rlim_cur > wanted.rlim_max)
    return VKI_EINVAL;
  struct vki_rlimit real;
  core_get_limit(VKI_RLIMIT_NOFILE, &real);
  if (wanted.rlim_max > programs_limit.rlim_max) {
    /* That takes a privilege. The kernel can judge it only by a rise of the real limit. */
    if (wanted.rlim_max <= real.rlim_max)
      return VKI_EPERM;
    real.rlim_max = wanted.rlim_max;
  }
  UWord needed = VG_MIN(wanted.rlim_cur, MOST_DESCRIPTORS) + RESERVED_DESCRIPTORS;
  real.rlim_cur = VG_MAX(real.rlim_cur, VG_MIN(needed, real.rlim_max));
  if (!set_in_kernel(VKI_RLIMIT_NOFILE, &real))
    return VKI_EPERM;
  if ((Int)real.rlim_cur - RESERVED_DESCRIPTORS > VG_(fd_hard_limit))
    move_own_descriptors((Int)real.rlim_cur - RESERVED_DESCRIPTORS);
  VG_(fd_soft_limit) = (Int)VG_MIN(wanted.rlim_cur, (UWord)VG_(fd_hard_limit));
  programs_limit = wanted;
  return 0;
}

UWord limits_exchange_for_descriptors(Addr wanted, Addr old) {
  const struct vki_rlimit before = programs_limit;
  if (wanted && !VG_(am_is_valid_for_client)(wanted, sizeof before, VKI_PROT_READ))
    return VKI_EFAULT;
  UWord error = wanted ? set_limit(*(const struct vki_rlimit *)wanted) : 0;
  if (error || !old)
    return error;
  if (!VG_(am_is_valid_for_client)(old, sizeof before, VKI_PROT_WRITE))
    return VKI_EFAULT;
  *(struct vki_rlimit *)old = before;
  return 0;
}

void limits_hand_on(void) {
  set_in_kernel(VKI_RLIMIT_NOFILE, &programs_limit);
  set_in_kernel(VKI_RLIMIT_DATA, &VG_(client_rlimit_data));
  set_in_kernel(VKI_RLIMIT_STACK, &VG_(client_rlimit_stack));
}
