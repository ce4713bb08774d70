/* Does one thing, named by its argument, that plain Valgrind cannot run or gets wrong. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define GIB (1UL << 30)

static void show_limit(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  printf("%lu %lu\n", limit.rlim_cur, limit.rlim_max);
}

static void descriptors(void) {
  show_limit();
  printf("%d\n", setrlimit(RLIMIT_NOFILE, &(struct rlimit){900, 1000}));
  show_limit();
  int count = 0;
  while (open("/dev/null", O_RDONLY) >= 0)
    count++;
  printf("%d %s\n", count, strerror(errno));
  for (int descriptor = 3; descriptor < 900; descriptor++)
    close(descriptor);
  char magic[5] = "";
  printf("%zd %s\n", read(open("/proc/self/exe", O_RDONLY), magic, 4), magic + 1);
  printf("%d\n", setrlimit(RLIMIT_NOFILE, &(struct rlimit){1001, 1000}));
  setrlimit(RLIMIT_STACK, &(struct rlimit){4 << 20, 4 << 20});
  fflush(stdout);
  execlp("sh", "sh", "-c", "ulimit -Sn; ulimit -Hn; ulimit -s", NULL);
}

static char *reserve(size_t size, int protection, int flags) {
  char *memory =
      mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  if (memory == MAP_FAILED)
    exit(1);
  return memory;
}

static void use(char *page) {
  if (mprotect(page, 4096, PROT_READ | PROT_WRITE) != 0)
    exit(1);
  *page = 1;
}

static void addresses(void) {
  for (int i = 0; i < 300; i++) {
    size_t size = i < 2 ? 1024 * GIB : GIB;
    use(reserve(size, PROT_NONE, 0) + size - 4096);
  }
  char *grown = mremap(reserve(4096, PROT_NONE, 0), 4096, 200 * GIB, MREMAP_MAYMOVE);
  use(grown + 199 * GIB);
  char *low = reserve(4096, PROT_NONE, MAP_32BIT);
  use(low);
  printf("%d %d\n", (uintptr_t)low<2 * GIB, (uintptr_t)stdout> 4 * GIB);
}

static sigjmp_buf after_fault;

static void escape(int signal) {
  siglongjmp(after_fault, signal);
}

static void protect_every_other_page(int protection) {
  enum { PAIRS = 16000 };
  volatile char *memory = reserve(PAIRS * 8192UL, PROT_READ | PROT_WRITE, 0);
  for (size_t i = 0; i < PAIRS; i++)
    mprotect((char *)memory + i * 8192, 4096, protection);
  signal(SIGSEGV, escape);
  if (sigsetjmp(after_fault, 1) == 0)
    memory[(PAIRS - 1) * 8192UL] = 1;
  else
    puts("the last guard holds");
}

static void guards(void) {
  protect_every_other_page(PROT_NONE);
}

static void mappings(void) {
  protect_every_other_page(PROT_READ);
}

static void new_calls(void) {
  enum {
    PIDFD_SEND_SIGNAL = 424,
    PIDFD_OPEN = 434,
    OPENAT2 = 437,
    EPOLL_PWAIT2 = 441,
    NONE = 1000
  };
  long process = syscall(PIDFD_OPEN, getpid(), 0);
  printf("%ld %ld\n", process, syscall(PIDFD_SEND_SIGNAL, process, 0, NULL, 0));
  printf("%ld\n", syscall(OPENAT2, AT_FDCWD, "/", (uint64_t[3]){0}, 24));
  char event[12];
  printf("%ld\n", syscall(EPOLL_PWAIT2, syscall(SYS_epoll_create1, 0), event, 1, (long[]){0, 1000},
                          NULL, 8));
  syscall(NONE);
  puts(strerror(errno));
}

static atomic_int turn;
enum { TURNS = 200 };

static void *take_turns(void *own) {
  for (int i = 0; i < TURNS; i++) {
    while (turn % 2 != (intptr_t)own)
      ;
    turn++;
  }
  return NULL;
}

static void spin(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, take_turns, (void *)1);
  take_turns(NULL);
  pthread_join(thread, NULL);
  printf("%d\n", turn);
}

static void avx512(void) {
  __asm__ volatile(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0"); /* vpxord %zmm0, %zmm0, %zmm0 */
}

static void fault_handling(void) {
  syscall(SYS_userfaultfd, 1);
}

static void in_child(void) {
  if (fork() == 0)
    fault_handling();
  wait(NULL);
}

static void only_clone3(void) {
  enum { CLONE3 = 435 };
  exit(syscall(CLONE3, (uint64_t[8]){[4] = SIGCHLD}, 64) < 0);
}

/* Valgrind cannot return from an exec that fails late. */
static void long_argument(void) {
  static char argument[1 << 20];
  memset(argument, 'x', sizeof argument - 1);
  execl("/bin/true", "true", argument, NULL);
}

static void trap(void) {
  __builtin_trap();
}

static void crash(void) {
  *(volatile int *)reserve(4096, PROT_NONE, 0) = 1;
}

int main(int argc, char **argv) {
#define CASE(name)                                                                                 \
  { #name, name }
  static const struct {
    const char *name;
    void (*run)(void);
  } cases[] = {CASE(descriptors), CASE(addresses),   CASE(guards),        CASE(mappings),
               CASE(new_calls),   CASE(spin),        CASE(avx512),        CASE(fault_handling),
               CASE(in_child),    CASE(only_clone3), CASE(long_argument), CASE(trap),
               CASE(crash)};
  for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
    if (strcmp(argv[1], cases[i].name) == 0) {
      cases[i].run();
      return 0;
    }
  return 2;
}
