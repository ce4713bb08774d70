// Spends its time in functions with each kind of C++ name, and in two that only look the part.
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

static volatile long rounds, sink;

#define SPIN                                                                                       \
  for (long i = 0; i < rounds; i++)                                                                \
  sink = i

namespace heap {
struct Marker {
  void mark(int) {
    SPIN;
  }
  void mark(const char *, unsigned long) const {
    SPIN;
  }
  void operator<<(Marker &) {
    SPIN;
  }
};

template <typename Table> void sweep(Table &) {
  SPIN;
}
} // namespace heap

extern "C" void f() {
  SPIN;
}

extern "C" void _Zebra() {
  SPIN;
}

int main(int, char **argv) {
  rounds = std::atol(argv[1]);
  heap::Marker marker;
  std::map<std::string, std::vector<std::string>> table;
  marker.mark(0);
  marker.mark("", 0);
  marker << marker;
  heap::sweep(table);
  f();
  _Zebra();
}
