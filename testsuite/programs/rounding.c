/* Prints results of scalar and vector arithmetic in each rounding mode, to the last bit. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>

typedef float floats __attribute__((vector_size(32)));
typedef double doubles __attribute__((vector_size(32)));

static volatile double tenth = 0.1, three = 3;
static volatile float small = 0.1F, seven = 7;
static volatile floats many = {0.1F, 0.2F, 0.3F, 0.7F, 1.1F, 1.3F, 1.7F, -0.1F};
static volatile doubles few = {0.1, 0.7, 1.3, -0.1};

static void show(void) {
  double a = tenth, b = three;
  float c = small, d = seven;
  printf("%a %a %a %a %a %ld\n", a + b, a - b, a * b, a / b, sqrt(a), lrint(a));
  printf("%a %a %a %a %a\n", c + d, c - d, c * d, c / d, sqrtf(c));
  many = (many + d) * many / (many - d);
  few = (few + b) * few / (few - b);
  for (int lane = 0; lane < 8; lane++)
    printf("%a %a\n", many[lane], few[lane % 4]);
}

int main(void) {
  static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
  for (int i = 0; i < 5; i++) {
    fesetround(modes[i]);
    show();
  }
}
