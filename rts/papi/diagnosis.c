/* Tells apart the reasons for which perf_event_open fails. */
#include "papi/diagnosis.h"

#include "base/message.h"
#include "papi/descriptors.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static int try_event(uint32_t type, uint64_t config, bool in_kernel) {
  struct perf_event_attr attributes = {
      .type = type, .config = config, .disabled = 1, .exclude_kernel = !in_kernel, .exclude_hv = 1};
  int descriptor = perf_open(&attributes, 0, -1);
  if (descriptor < 0)
    return errno;
  close(descriptor);
  return 0;
}

static void explain_refusal(struct diagnosis *diagnosis, int error) {
  char level[16];
  bool has_perf = read_small_file("/proc/sys/kernel/perf_event_paranoid", level, sizeof level);
  if (error == EACCES && strtol(level, NULL, 10) > 2) {
    TEXT_SET(diagnosis->cause, "kernel.perf_event_paranoid is %s, which forbids counting", level);
    diagnosis->remedy = "have an administrator run sysctl kernel.perf_event_paranoid=2";
  } else if (error == EMFILE || error == ENFILE) {
    TEXT_SET(diagnosis->cause, "no file descriptor is free");
    diagnosis->remedy = "raise ulimit -n";
  } else if (error == ENOSYS && !has_perf) {
    TEXT_SET(diagnosis->cause, "this kernel has no perf_event_open");
    diagnosis->remedy = "use a kernel built with CONFIG_PERF_EVENTS";
  } else if (prctl(PR_GET_SECCOMP) > 0) {
    TEXT_SET(diagnosis->cause, "a seccomp profile, as containers have, blocks perf_event_open");
    diagnosis->remedy = "allow that call in the profile; with Docker, --cap-add=PERFMON does";
  } else {
    TEXT_SET(diagnosis->cause, "the kernel refuses perf_event_open (%s)", strerror(error));
    diagnosis->remedy = "look for a security module's denial in the kernel's log";
  }
}

const struct diagnosis *diagnose(void) {
  static struct diagnosis diagnosis;
  if (diagnosis.remedy)
    return &diagnosis;
  diagnosis.remedy = "";

  int error = try_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, false);
  if (error) {
    explain_refusal(&diagnosis, error);
    return &diagnosis;
  }
  diagnosis.perf_works = true;
  diagnosis.kernel_allowed = try_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, true) == 0;

  error = try_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, false);
  diagnosis.hardware_works =
      !error || try_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, false) == 0;
  if (error == EACCES || error == EPERM) {
    explain_refusal(&diagnosis, error);
  } else if (error) {
    TEXT_SET(diagnosis.cause, "this machine offers no hardware counters (no PMU, as in most VMs)");
    diagnosis.remedy = "use a physical machine, or a VM with its virtual PMU enabled";
  }
  return &diagnosis;
}
