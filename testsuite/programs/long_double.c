/* Prints results of x87 arithmetic to the last bit. They are to be the same when simulated. */
#include <fenv.h>
#include <float.h>
#include <fpu_control.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static long double *guarded;
static volatile long double one = 1, three = 3, sink;

static void show_all(long double a, long double b) {
  int quotient = 0;
  printf("%La %La: %La %La %La %La", a, b, a + b, a - b, a * b, a / b);
  printf(" %La %La %La", fmodl(a, b), remquol(a, b, &quotient), atan2l(a, b));
  printf(" %La %La %La", sqrtl(a), logl(a), expl(a));
  printf(" %La %La %La %La", sinl(a), powl(a, b), rintl(a), floorl(a));
  printf(" %La %La %La", a > b ? a : b, fmaxl(a, b), ldexpl(a, 70));
  printf(" %d %d %d %d %d", a < b, a == b, isunordered(a, b), fpclassify(a), quotient);
  printf(" %a %a %lld %d\n", (double)a, (double)(float)a, llrintl(a), fabsl(a) < 1e9 ? (int)a : 0);
}

/* Uses the registers itself, in the middle of the interrupted computation. */
static void open_guard(int signal) {
  (void)signal;
  sink = one / 7 + three / 11;
  /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): it is a bare system call. */
  mprotect(guarded, 4096, PROT_READ | PROT_WRITE);
}

static void *sum_series(void *result) {
  long double sum = 0;
  for (int i = 1; i < 300000; i++)
    sum += 1.0L / i;
  *(long double *)result = sum;
  return NULL;
}

int main(void) {
  static const char *const texts[] = {"9007199254740993", "0.1", "-2.5", "1e4000", "1e-4940", "0",
                                      "3.00001",          "nan", "-inf"};
  enum { TEXTS = sizeof texts / sizeof *texts };
  for (int i = 0; i < TEXTS * TEXTS; i++)
    show_all(strtold(texts[i / TEXTS], NULL), strtold(texts[i % TEXTS], NULL));

  volatile unsigned long long large = 18446744073709551615ULL;
  sink = large;
  printf("%llu\n", (unsigned long long)(sink - one));

  static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
  for (int i = 0; i < 4; i++) {
    fesetround(modes[i]);
    sink = one / three;
    printf("%La %d\n", sink, fegetround());
  }

  fpu_control_t saved, as_double;
  _FPU_GETCW(saved);
  as_double = (saved & ~_FPU_EXTENDED) | _FPU_DOUBLE;
  _FPU_SETCW(as_double);
  sink = one / three;
  _FPU_SETCW(saved);
  printf("%La\n", sink);

  guarded = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal(SIGSEGV, open_guard);
  *(volatile long double *)guarded = one / three;
  printf("%La\n", *guarded);

  long double sums[2];
  pthread_t thread;
  pthread_create(&thread, NULL, sum_series, &sums[0]);
  sum_series(&sums[1]);
  pthread_join(thread, NULL);
  printf("%La %La\n", sums[0], sums[1]);
}
