/* Client requests to the simulator. Outside it they do nothing, and give 0. */
#ifndef PAPIRTS_SIM_REQUEST_H
#define PAPIRTS_SIM_REQUEST_H

#include "protocol/simulator.h"

#include "built.h"

#if PAPIRTS_HAS_SIMULATOR
#include <valgrind.h>
#define SIM_REQUEST(request, first, second)                                                        \
  VALGRIND_DO_CLIENT_REQUEST_EXPR(0, request, first, second, 0, 0, 0)
#else
#define RUNNING_ON_VALGRIND 0
#define SIM_REQUEST(request, first, second) ((void)(first), (void)(second), 0U)
#endif

#endif
