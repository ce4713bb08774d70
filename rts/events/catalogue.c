/* The catalogue: every event name, and for each the ways to count it in order of preference. */
#include "events/catalogue.h"

#include "base/message.h"
#include "events/cpu.h"
#include "protocol/simulator.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

enum {
  SKYLAKE = FAMILY_SKYLAKE,
  AFTER_SKYLAKE = FAMILY_ICE_LAKE | FAMILY_GOLDEN_COVE,
  INTEL_CORE = SKYLAKE | AFTER_SKYLAKE,
  AFTER_LION_COVE = FAMILY_COUGAR_COVE | FAMILY_COYOTE_COVE,
  FROM_LION_COVE = FAMILY_LION_COVE | AFTER_LION_COVE,
  BEFORE_SKYMONT = FAMILY_GRACEMONT | FAMILY_CRESTMONT,
  TO_SKYMONT = BEFORE_SKYMONT | FAMILY_SKYMONT,
  TO_DARKMONT = TO_SKYMONT | FAMILY_DARKMONT,
  FROM_SKYMONT = FAMILY_SKYMONT | FAMILY_DARKMONT | FAMILY_ARCTIC_WOLF,
  INTEL = INTEL_CORE | FROM_LION_COVE | BEFORE_SKYMONT | FROM_SKYMONT | FAMILY_OTHER_INTEL,
  ZEN23 = FAMILY_ZEN2 | FAMILY_ZEN3,
  ZEN45 = FAMILY_ZEN4 | FAMILY_ZEN5,
  ZEN = FAMILY_ZEN1 | ZEN23 | ZEN45,
  ARM = FAMILY_ARM,
  UNLISTED = FAMILY_OTHER_INTEL | FAMILY_OTHER,
  ANY = INTEL | ZEN | ARM | FAMILY_OTHER
};

const struct catalogue_event catalogue_events[] = {
    {"cycles", "CPU cycles", "cycles", NULL, NULL, true},
    {"instructions", "instructions retired", NULL, "cycles", "per cycle", true},
    {"l1d-accesses", "loads and stores", NULL, NULL, NULL, true},
    {"l1d-misses", "level 1 data cache misses", NULL, "l1d-accesses", "miss rate", true},
    {"l2-accesses", "level 2 cache accesses", NULL, NULL, NULL, true},
    {"l2-hits", "level 1 misses served by level 2", NULL, NULL, NULL, true},
    {"l2-misses", "level 2 cache misses", NULL, "l2-accesses", "miss rate", true},
    {"llc-accesses", "last-level cache accesses", NULL, NULL, NULL, true},
    {"llc-misses", "last-level cache misses", NULL, "llc-accesses", "miss rate", true},
    {"branches", "jumps, calls and returns", NULL, NULL, NULL, true},
    {"branch-misses", "mispredicted branches of all kinds", NULL, "branches", "misprediction rate",
     true},
    {"indirect-branch-misses", "mispredicted indirect branches", NULL, NULL, NULL, true},
    {"stalls-frontend", "waiting for instructions", "cycles", "cycles", "share of cycles", true},
    {"stalls-backend", "waiting for data or execution units", "cycles", "cycles", "share of cycles",
     true},
    {"stalls-branch", "recovering from mispredictions", "cycles", "cycles", "share of cycles",
     true},
    {"stalls-memory", "waiting for caches and TLBs; a part of stalls-backend", "cycles", "cycles",
     "share of cycles", true},
    {"l1i-misses", "level 1 instruction cache misses", NULL, NULL, NULL, true},
    {"dtlb-misses", "data TLB misses", NULL, NULL, NULL, true},
    {"first-touches", "pages of data touched for the first time", NULL, NULL, NULL, true},
    {"cpu-time-ns", "CPU time in nanoseconds", "ns", NULL, NULL, false},
    {"page-faults", "page faults", NULL, NULL, NULL, false},
    {"minor-faults", "page faults served from memory", NULL, NULL, NULL, false},
    {"major-faults", "page faults that read from disk", NULL, NULL, NULL, false},
    {"context-switches", "context switches", NULL, NULL, NULL, false},
    {"cpu-migrations", "moves to another CPU", NULL, NULL, NULL, false},
    {NULL, NULL, NULL, NULL, NULL, false},
};

/* A preset that is asked for by name keeps PAPI's meaning, which may not be that of our nearest
 * event. It has its own rows below, and those of that event that are marked AS_PRESET. */
static const struct preset {
  struct catalogue_event event;
  const char *nearest;
} presets[] = {
    {{.name = "PAPI_TOT_CYC", .unit = "cycles", .needs_hardware = true}, "cycles"},
    {{.name = "PAPI_TOT_INS", .needs_hardware = true}, "instructions"},
    {{.name = "PAPI_L1_DCA", .needs_hardware = true}, "l1d-accesses"},
    {{"PAPI_L1_DCM", NULL, NULL, "PAPI_L1_DCA", "miss rate", true}, "l1d-misses"},
    {{.name = "PAPI_L2_DCA", .needs_hardware = true}, "l2-accesses"},
    {{.name = "PAPI_L2_DCM", .needs_hardware = true}, "l2-misses"},
    {{.name = "PAPI_L3_TCA", .needs_hardware = true}, "llc-accesses"},
    {{"PAPI_L3_TCM", NULL, NULL, "PAPI_L3_TCA", "miss rate", true}, "llc-misses"},
    {{.name = "PAPI_BR_INS", .needs_hardware = true}, "branches"},
    {{.name = "PAPI_BR_MSP", .needs_hardware = true}, "branch-misses"},
    {{"PAPI_STL_ICY", NULL, "cycles", "PAPI_TOT_CYC", "share of cycles", true}, "stalls-frontend"},
    {{"PAPI_RES_STL", NULL, "cycles", "PAPI_TOT_CYC", "share of cycles", true}, "stalls-backend"},
    {{.name = "PAPI_TLB_DM", .needs_hardware = true}, "dtlb-misses"},
};

#define CACHE_READ(cache, result)                                                                  \
  (PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16)
#define ZEN_L2 "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS"
#define ZEN_L2_HITS ":LS_RD_BLK_X:LS_RD_BLK_L_HIT_S:LS_RD_BLK_L_HIT_X:LS_RD_BLK_C_S"
#define ZEN_TLB_MISSES                                                                             \
  "L1_DTLB_MISS:TLB_RELOAD_4K_L2_HIT:TLB_RELOAD_COALESCED_PAGE_HIT:TLB_RELOAD_2M_L2_HIT:"          \
  "TLB_RELOAD_1G_L2_HIT:TLB_RELOAD_4K_L2_MISS:TLB_RELOAD_COALESCED_PAGE_MISS:"                     \
  "TLB_RELOAD_2M_L2_MISS:TLB_RELOAD_1G_L2_MISS"

#define UNLISTED_PRESET(event, preset)                                                             \
  { event, WAY_PRESET, UNLISTED, {{preset, 0}}, PAPI_DEFINES, "by this PAPI's definition" }

/* PAPI's presets change their meaning from CPU to CPU and from version to version: on Cortex-A76,
 * PAPI 7.2's PAPI_L2_DCA counts only writes. So, cycles and instructions aside, a preset stands for
 * an event only on a CPU that has no rows here, and the report then gives its definition.
 *
 * No row uses Intel's second unit mask, bits 40 to 47, which an older kernel drops in silence. */
/* clang-format off */
static const struct way ways[] = {
  {"cycles", WAY_PRESET, ANY, {{"PAPI_TOT_CYC", 0}}, 0, NULL},
  {"cycles", WAY_NATIVE, ARM, {{"CPU_CYCLES", 0x11}}, AS_PRESET, NULL},
  {"cycles", WAY_GENERIC, ANY, {{"cycles", PERF_COUNT_HW_CPU_CYCLES}}, AS_PRESET, NULL},
  {"cycles", WAY_SIM, ANY, {{"cycles", SIM_CYCLES}}, AS_PRESET, NULL},

  {"instructions", WAY_PRESET, ANY, {{"PAPI_TOT_INS", 0}}, 0, NULL},
  {"instructions", WAY_NATIVE, ARM, {{"INST_RETIRED", 0x08}}, AS_PRESET, NULL},
  {"instructions", WAY_GENERIC, ANY, {{"instructions", PERF_COUNT_HW_INSTRUCTIONS}}, AS_PRESET,
   NULL},
  {"instructions", WAY_SIM, ANY, {{"instructions", SIM_INSTRUCTIONS}}, AS_PRESET, NULL},

  UNLISTED_PRESET("l1d-accesses", "PAPI_L1_DCA"),
  {"l1d-accesses", WAY_NATIVE, INTEL_CORE | FROM_LION_COVE,
   {{"MEM_INST_RETIRED:ALL_LOADS", 0x81d0}, {"MEM_INST_RETIRED:ALL_STORES", 0x82d0}}, AS_PRESET,
   NULL},
  {"l1d-accesses", WAY_NATIVE, TO_DARKMONT,
   {{"MEM_UOPS_RETIRED:ALL_LOADS", 0x81d0}, {"MEM_UOPS_RETIRED:ALL_STORES", 0x82d0}}, AS_PRESET,
   NULL},
  {"l1d-accesses", WAY_NATIVE, ZEN,
   {{"LS_DISPATCH:LD_DISPATCH:STORE_DISPATCH:LD_ST_DISPATCH", 0x729}}, AS_PRESET, NULL},
  {"l1d-accesses", WAY_NATIVE, ARM, {{"L1D_CACHE", 0x04}}, AS_PRESET, NULL},
  /* The same event, by libpfm's name for it on older cores. */
  {"l1d-accesses", WAY_NATIVE, ARM, {{"L1D_CACHE_ACCESS", 0x04}}, AS_PRESET, NULL},
  {"l1d-accesses", WAY_CACHE, ANY, {{"L1-dcache-loads", CACHE_READ(L1D, ACCESS)}}, LOADS_ONLY,
   "loads only"},
  {"l1d-accesses", WAY_SIM, ANY, {{"l1-accesses", SIM_L1_ACCESSES}}, AS_PRESET, NULL},

  UNLISTED_PRESET("l1d-misses", "PAPI_L1_DCM"),
  {"l1d-misses", WAY_NATIVE, INTEL_CORE, {{"L1D:REPLACEMENT", 0x151}}, AS_PRESET, NULL},
  /* These cores have a level 0 before level 1, and 0x151 counts that. */
  {"l1d-misses", WAY_NATIVE, FROM_LION_COVE, {{"L1D:L1_REPLACEMENT", 0x451}}, AS_PRESET, NULL},
  {"l1d-misses", WAY_NATIVE, FAMILY_GRACEMONT, {{"MEM_LOAD_UOPS_RETIRED:L1_MISS", 0x8d1}},
   LOADS_ONLY, "loads only"},
  {"l1d-misses", WAY_NATIVE, TO_DARKMONT & ~FAMILY_GRACEMONT,
   {{"MEM_LOAD_UOPS_RETIRED:L1_MISS", 0x40d1}}, LOADS_ONLY, "loads only"},
  {"l1d-misses", WAY_NATIVE, FAMILY_ZEN1 | ZEN23 | FAMILY_ZEN4,
   {{"REQUESTS_TO_L2_GROUP1:RD_BLK_L:RD_BLK_X:LS_RD_BLK_C_S:CHANGE_TO_X", 0xe860}}, AS_PRESET,
   NULL},
  {"l1d-misses", WAY_NATIVE, FAMILY_ZEN5,
   {{"REQUESTS_TO_L2_GROUP1:RD_BLK_L:RD_BLK_X:LS_RD_BLK_C_S", 0xe060}}, AS_PRESET, NULL},
  {"l1d-misses", WAY_NATIVE, ARM, {{"L1D_CACHE_REFILL", 0x03}}, AS_PRESET, NULL},
  {"l1d-misses", WAY_CACHE, ANY, {{"L1-dcache-load-misses", CACHE_READ(L1D, MISS)}}, LOADS_ONLY,
   "loads only"},
  {"l1d-misses", WAY_SIM, ANY, {{"l1-misses", SIM_L1_MISSES}}, AS_PRESET, NULL},

  UNLISTED_PRESET("l2-accesses", "PAPI_L2_DCA"),
  {"l2-accesses", WAY_NATIVE, INTEL_CORE, {{"L2_RQSTS:ALL_DEMAND_REFERENCES", 0xe724}}, 0,
   "data and code, without prefetches"},
  {"l2-accesses", WAY_NATIVE, FROM_LION_COVE,
   {{"L2_RQSTS:ALL_DEMAND_DATA_RD", 0xe124}, {"L2_RQSTS:RFO_HIT", 0x4224},
    {"L2_RQSTS:RFO_MISS", 0x2224}},
   0, "without prefetches"},
  {"l2-accesses", WAY_NATIVE, TO_SKYMONT, {{"L2_REQUEST:HIT", 0x224}, {"L2_REQUEST:MISS", 0x124}},
   0, "data, code and prefetches"},
  {"l2-accesses", WAY_NATIVE, FAMILY_DARKMONT,
   {{"L2_REQUEST:DEMAND_DATA_RD", 0xc124}, {"L2_REQUEST:DEMAND_RFO", 0xc224}}, 0,
   "without prefetches"},
  {"l2-accesses", WAY_NATIVE, ZEN, {{ZEN_L2 ":LS_RD_BLK_C" ZEN_L2_HITS, 0xf864}}, AS_PRESET, NULL},
  {"l2-accesses", WAY_NATIVE, ARM, {{"L2D_CACHE", 0x16}}, AS_PRESET, NULL},
  {"l2-accesses", WAY_NATIVE, ARM, {{"L2D_CACHE_ACCESS", 0x16}}, AS_PRESET, NULL},
  {"l2-accesses", WAY_SIM, ANY, {{"l1-misses", SIM_L1_MISSES}}, AS_PRESET, NULL},

  {"l2-hits", WAY_NATIVE, INTEL_CORE | FAMILY_LION_COVE | FAMILY_COUGAR_COVE,
   {{"MEM_LOAD_RETIRED:L2_HIT", 0x2d1}}, LOADS_ONLY, "loads only"},
  {"l2-hits", WAY_NATIVE, FAMILY_COYOTE_COVE, {{"L2_RQSTS:DEMAND_DATA_RD_HIT", 0x4124}}, LOADS_ONLY,
   "loads only"},
  {"l2-hits", WAY_NATIVE, TO_DARKMONT, {{"MEM_LOAD_UOPS_RETIRED:L2_HIT", 0x2d1}}, LOADS_ONLY,
   "loads only"},
  {"l2-hits", WAY_NATIVE, ZEN, {{ZEN_L2 ZEN_L2_HITS, 0xf064}}, 0, NULL},
  {"l2-hits", WAY_NATIVE, ARM, {{"L2D_CACHE", 0x16}, {"L2D_CACHE_REFILL", 0x17}}, DIFFERENCE,
   "includes write-backs from level 1"},
  {"l2-hits", WAY_SIM, ANY, {{"l1-misses", SIM_L1_MISSES}, {"l2-misses", SIM_L2_MISSES}},
   DIFFERENCE, NULL},

  UNLISTED_PRESET("l2-misses", "PAPI_L2_DCM"),
  {"l2-misses", WAY_NATIVE, INTEL_CORE, {{"L2_RQSTS:ALL_DEMAND_MISS", 0x2724}}, 0,
   "data and code, without prefetches"},
  {"l2-misses", WAY_NATIVE, FROM_LION_COVE,
   {{"L2_RQSTS:DEMAND_DATA_RD_MISS", 0x2124}, {"L2_RQSTS:RFO_MISS", 0x2224}}, 0,
   "without prefetches"},
  {"l2-misses", WAY_NATIVE, TO_SKYMONT, {{"L2_REQUEST:MISS", 0x124}}, 0,
   "data, code and prefetches"},
  {"l2-misses", WAY_NATIVE, FAMILY_DARKMONT,
   {{"L2_REQUEST:DEMAND_DATA_RD_MISS", 0x4124}, {"L2_REQUEST:DEMAND_RFO_MISS", 0x4224}}, 0,
   "without prefetches"},
  {"l2-misses", WAY_NATIVE, ZEN, {{ZEN_L2 ":LS_RD_BLK_C", 0x864}}, AS_PRESET, NULL},
  {"l2-misses", WAY_NATIVE, ARM, {{"L2D_CACHE_REFILL", 0x17}}, AS_PRESET, NULL},
  {"l2-misses", WAY_SIM, ANY, {{"l2-misses", SIM_L2_MISSES}}, AS_PRESET, NULL},

  /* The kernel's cache-references and cache-misses are level 2 on AMD and level 1 on Arm. */
  UNLISTED_PRESET("llc-accesses", "PAPI_L3_TCA"),
  {"llc-accesses", WAY_NATIVE, ARM, {{"LL_CACHE_RD", 0x36}}, LOADS_ONLY, "loads only"},
  {"llc-accesses", WAY_GENERIC, INTEL, {{"cache-references", PERF_COUNT_HW_CACHE_REFERENCES}},
   AS_PRESET, NULL},
  {"llc-accesses", WAY_NATIVE, INTEL_CORE | TO_DARKMONT, {{"LONGEST_LAT_CACHE:REFERENCE", 0x4f2e}},
   AS_PRESET, NULL},
  {"llc-accesses", WAY_CACHE, ANY, {{"LLC-loads", CACHE_READ(LL, ACCESS)}}, LOADS_ONLY, "loads only"},
  {"llc-accesses", WAY_SIM, ANY, {{"l2-misses", SIM_L2_MISSES}}, 0, NULL},

  UNLISTED_PRESET("llc-misses", "PAPI_L3_TCM"),
  {"llc-misses", WAY_NATIVE, ARM, {{"LL_CACHE_MISS_RD", 0x37}}, LOADS_ONLY, "loads only"},
  {"llc-misses", WAY_GENERIC, INTEL, {{"cache-misses", PERF_COUNT_HW_CACHE_MISSES}}, AS_PRESET,
   NULL},
  {"llc-misses", WAY_NATIVE, INTEL_CORE | TO_DARKMONT, {{"LONGEST_LAT_CACHE:MISS", 0x412e}},
   AS_PRESET, NULL},
  {"llc-misses", WAY_CACHE, ANY, {{"LLC-load-misses", CACHE_READ(LL, MISS)}}, LOADS_ONLY,
   "loads only"},
  {"llc-misses", WAY_SIM, ANY, {{"llc-misses", SIM_LLC_MISSES}}, 0, NULL},

  UNLISTED_PRESET("branches", "PAPI_BR_INS"),
  {"branches", WAY_NATIVE, INTEL, {{"BR_INST_RETIRED:ALL_BRANCHES", 0xc4}}, AS_PRESET, NULL},
  {"branches", WAY_NATIVE, ZEN, {{"RETIRED_BRANCH_INSTRUCTIONS", 0xc2}}, AS_PRESET, NULL},
  {"branches", WAY_NATIVE, ARM, {{"BR_RETIRED", 0x21}}, AS_PRESET, NULL},
  {"branches", WAY_NATIVE, ARM, {{"BR_PRED", 0x12}}, 0, "includes speculation"},
  {"branches", WAY_NATIVE, ARM, {{"BRANCH_PRED", 0x12}}, 0, "includes speculation"},
  {"branches", WAY_GENERIC, ANY, {{"branches", PERF_COUNT_HW_BRANCH_INSTRUCTIONS}}, AS_PRESET,
   NULL},
  {"branches", WAY_SIM, ANY,
   {{"conditional-branches", SIM_CONDITIONAL_BRANCHES}, {"indirect-branches", SIM_INDIRECT_BRANCHES},
    {"other-branches", SIM_OTHER_BRANCHES}},
   AS_PRESET, NULL},

  {"branch-misses", WAY_NATIVE, INTEL, {{"BR_MISP_RETIRED:ALL_BRANCHES", 0xc5}}, 0, NULL},
  {"branch-misses", WAY_NATIVE, ZEN, {{"RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED", 0xc3}}, 0, NULL},
  {"branch-misses", WAY_NATIVE, ARM, {{"BR_MIS_PRED_RETIRED", 0x22}}, 0, NULL},
  {"branch-misses", WAY_NATIVE, ARM, {{"BR_MIS_PRED", 0x10}}, 0, "includes speculation"},
  {"branch-misses", WAY_NATIVE, ARM, {{"BRANCH_MISPRED", 0x10}}, 0, "includes speculation"},
  {"branch-misses", WAY_GENERIC, ANY, {{"branch-misses", PERF_COUNT_HW_BRANCH_MISSES}}, 0, NULL},
  {"branch-misses", WAY_SIM, ANY,
   {{"conditional-misses", SIM_CONDITIONAL_MISSES}, {"indirect-misses", SIM_INDIRECT_MISSES}}, 0,
   NULL},

  {"PAPI_BR_MSP", WAY_PRESET, ZEN | ARM, {{"PAPI_BR_MSP", 0}}, 0,
   "on this CPU, not only conditional branches"},
  {"PAPI_BR_MSP", WAY_NATIVE, SKYLAKE, {{"BR_MISP_RETIRED:CONDITIONAL", 0x1c5}}, 0, NULL},
  {"PAPI_BR_MSP", WAY_NATIVE, AFTER_SKYLAKE, {{"BR_MISP_RETIRED:COND", 0x11c5}}, 0, NULL},
  {"PAPI_BR_MSP", WAY_NATIVE, AFTER_LION_COVE, {{"BR_MISP_RETIRED:COND", 0x7c5}}, 0, NULL},
  {"PAPI_BR_MSP", WAY_NATIVE, TO_SKYMONT, {{"BR_MISP_RETIRED:COND", 0x7ec5}}, 0, NULL},
  {"PAPI_BR_MSP", WAY_SIM, ANY, {{"conditional-misses", SIM_CONDITIONAL_MISSES}}, 0, NULL},

  {"indirect-branch-misses", WAY_NATIVE, SKYLAKE, {{"BR_MISP_EXEC:INDIRECT", 0xe489}}, 0,
   "includes speculation"},
  {"indirect-branch-misses", WAY_NATIVE, AFTER_SKYLAKE | FAMILY_LION_COVE,
   {{"BR_MISP_RETIRED:INDIRECT", 0x80c5}}, 0, NULL},
  {"indirect-branch-misses", WAY_NATIVE, TO_SKYMONT, {{"BR_MISP_RETIRED:INDIRECT", 0xebc5}}, 0,
   NULL},
  {"indirect-branch-misses", WAY_NATIVE, AFTER_LION_COVE | FAMILY_DARKMONT,
   {{"BR_MISP_RETIRED:NEAR_INDIRECT", 0x50c5}}, 0, NULL},
  {"indirect-branch-misses", WAY_NATIVE, ZEN,
   {{"RETIRED_INDIRECT_BRANCH_INSTRUCTIONS_MISPREDICTED", 0xca}}, 0, NULL},
  {"indirect-branch-misses", WAY_SIM, ANY, {{"indirect-misses", SIM_INDIRECT_MISSES}}, 0, NULL},

  {"stalls-frontend", WAY_NATIVE, SKYLAKE,
   {{"IDQ_UOPS_NOT_DELIVERED:CYCLES_0_UOPS_DELIV_CORE", 0x400019c}}, AS_PRESET, NULL},
  {"stalls-frontend", WAY_NATIVE, AFTER_SKYLAKE, {{"IDQ_UOPS_NOT_DELIVERED:CORE", 0x19c}},
   COUNTS_SLOTS, NULL},
  {"stalls-frontend", WAY_NATIVE, FROM_LION_COVE, {{"IDQ_BUBBLES:CORE", 0x19c}}, COUNTS_SLOTS,
   NULL},
  {"stalls-frontend", WAY_NATIVE, FROM_SKYMONT, {{"TOPDOWN_FE_BOUND:ALL_P", 0x19c}}, COUNTS_SLOTS,
   NULL},
  {"stalls-frontend", WAY_NATIVE, BEFORE_SKYMONT, {{"TOPDOWN_FE_BOUND:ALL", 0x71}}, COUNTS_SLOTS,
   NULL},
  {"stalls-frontend", WAY_NATIVE, FAMILY_ZEN1,
   {{"INSTRUCTION_PIPE_STALL:IC_STALL_DQ_EMPTY", 0x287}}, 0, "stalls of instruction fetch only"},
  {"stalls-frontend", WAY_NATIVE, ZEN23, {{"UOPS_QUEUE_EMPTY", 0xa9}}, 0, NULL},
  {"stalls-frontend", WAY_NATIVE, ZEN45, {{"DISPATCH_STALLS_1:FE_NO_OPS", 0x1000001a0}},
   COUNTS_SLOTS, NULL},
  {"stalls-frontend", WAY_NATIVE, ARM, {{"STALL_FRONTEND", 0x23}}, 0, NULL},
  {"stalls-frontend", WAY_GENERIC, UNLISTED,
   {{"stalled-cycles-frontend", PERF_COUNT_HW_STALLED_CYCLES_FRONTEND}}, 0, NULL},
  {"stalls-frontend", WAY_SIM, ANY, {{"stalls-frontend", SIM_STALLS_FRONTEND}}, 0, NULL},

  UNLISTED_PRESET("stalls-backend", "PAPI_RES_STL"),
  {"stalls-backend", WAY_NATIVE, SKYLAKE, {{"RESOURCE_STALLS:ANY", 0x1a2}}, AS_PRESET, NULL},
  {"stalls-backend", WAY_NATIVE, AFTER_SKYLAKE, {{"CYCLE_ACTIVITY:STALLS_TOTAL", 0x40004a3}}, 0,
   "cycles in which nothing executed, whatever the cause"},
  {"stalls-backend", WAY_NATIVE, FROM_LION_COVE, {{"TOPDOWN:BACKEND_BOUND_SLOTS", 0x2a4}},
   COUNTS_SLOTS, NULL},
  {"stalls-backend", WAY_NATIVE, FROM_SKYMONT, {{"TOPDOWN_BE_BOUND:ALL_P", 0x2a4}}, COUNTS_SLOTS,
   NULL},
  {"stalls-backend", WAY_NATIVE, BEFORE_SKYMONT, {{"TOPDOWN_BE_BOUND:ALL", 0x74}}, COUNTS_SLOTS,
   NULL},
  {"stalls-backend", WAY_NATIVE, FAMILY_ZEN1,
   {{"INSTRUCTION_PIPE_STALL:IC_STALL_BACK_PRESSURE", 0x187}}, 0,
   "cycles in which later stages held up instruction fetch"},
  {"stalls-backend", WAY_NATIVE, ZEN23,
   {{"DISPATCH_RESOURCE_STALL_CYCLES_1:LOAD_QUEUE_RSRC_STALL:STORE_QUEUE_RSRC_STALL", 0x6ae}}, 0,
   "full load or store queue only"},
  {"stalls-backend", WAY_NATIVE, ZEN45, {{"DISPATCH_STALLS_1:BE_STALLS", 0x100001ea0}},
   COUNTS_SLOTS, NULL},
  {"stalls-backend", WAY_NATIVE, ARM, {{"STALL_BACKEND", 0x24}}, 0, NULL},
  {"stalls-backend", WAY_GENERIC, UNLISTED,
   {{"stalled-cycles-backend", PERF_COUNT_HW_STALLED_CYCLES_BACKEND}}, 0, NULL},
  {"stalls-backend", WAY_SIM, ANY, {{"stalls-backend", SIM_STALLS_BACKEND}}, 0, NULL},

  {"stalls-branch", WAY_SIM, ANY, {{"stalls-branch", SIM_STALLS_BRANCH}}, 0, NULL},
  {"stalls-memory", WAY_SIM, ANY, {{"stalls-memory", SIM_STALLS_MEMORY}}, 0, NULL},
  {"l1i-misses", WAY_SIM, ANY, {{"l1i-misses", SIM_L1I_MISSES}}, 0, NULL},
  {"first-touches", WAY_SIM, ANY, {{"first-touches", SIM_FIRST_TOUCHES}}, 0, NULL},

  UNLISTED_PRESET("dtlb-misses", "PAPI_TLB_DM"),
  {"dtlb-misses", WAY_NATIVE, SKYLAKE | FAMILY_ICE_LAKE | TO_DARKMONT,
   {{"DTLB_LOAD_MISSES:WALK_COMPLETED", 0xe08}, {"DTLB_STORE_MISSES:WALK_COMPLETED", 0xe49}}, 0,
   "page walks"},
  {"dtlb-misses", WAY_NATIVE, FAMILY_GOLDEN_COVE | FROM_LION_COVE,
   {{"DTLB_LOAD_MISSES:WALK_COMPLETED", 0xe12}, {"DTLB_STORE_MISSES:WALK_COMPLETED", 0xe13}}, 0,
   "page walks"},
  {"dtlb-misses", WAY_NATIVE, ZEN, {{ZEN_TLB_MISSES, 0xff45}}, AS_PRESET, "first-level misses"},
  {"dtlb-misses", WAY_NATIVE, ARM, {{"L1D_TLB_REFILL", 0x05}}, 0, "first-level misses"},
  {"dtlb-misses", WAY_CACHE, ANY, {{"dTLB-load-misses", CACHE_READ(DTLB, MISS)}}, LOADS_ONLY,
   "loads only"},
  {"dtlb-misses", WAY_SIM, ANY, {{"tlb-misses", SIM_TLB_MISSES}}, AS_PRESET, NULL},

  {"cpu-time-ns", WAY_OS, ANY, {{"CLOCK_THREAD_CPUTIME_ID", OS_CPU_TIME}}, 0, NULL},
  {"cpu-time-ns", WAY_SOFTWARE, ANY, {{"perf::TASK-CLOCK", PERF_COUNT_SW_TASK_CLOCK}}, 0, NULL},
  {"page-faults", WAY_OS, ANY, {{"ru_minflt", OS_MINOR_FAULTS}, {"ru_majflt", OS_MAJOR_FAULTS}}, 0,
   NULL},
  {"page-faults", WAY_SOFTWARE, ANY, {{"perf::PAGE-FAULTS", PERF_COUNT_SW_PAGE_FAULTS}}, 0, NULL},
  {"minor-faults", WAY_OS, ANY, {{"ru_minflt", OS_MINOR_FAULTS}}, 0, NULL},
  {"minor-faults", WAY_SOFTWARE, ANY, {{"perf::MINOR-FAULTS", PERF_COUNT_SW_PAGE_FAULTS_MIN}}, 0,
   NULL},
  {"major-faults", WAY_OS, ANY, {{"ru_majflt", OS_MAJOR_FAULTS}}, 0, NULL},
  {"major-faults", WAY_SOFTWARE, ANY, {{"perf::MAJOR-FAULTS", PERF_COUNT_SW_PAGE_FAULTS_MAJ}}, 0,
   NULL},
  {"context-switches", WAY_OS, ANY, {{"ru_nvcsw + ru_nivcsw", OS_CONTEXT_SWITCHES}}, 0, NULL},
  {"context-switches", WAY_SOFTWARE, ANY,
   {{"perf::CONTEXT-SWITCHES", PERF_COUNT_SW_CONTEXT_SWITCHES}}, NEEDS_KERNEL, NULL},
  {"cpu-migrations", WAY_SOFTWARE, ANY, {{"perf::CPU-MIGRATIONS", PERF_COUNT_SW_CPU_MIGRATIONS}},
   NEEDS_KERNEL, NULL},
};
/* clang-format on */

static const struct preset *find_preset(const char *name) {
  for (size_t i = 0; i < COUNT_OF(presets); i++)
    if (strcmp(presets[i].event.name, name) == 0)
      return &presets[i];
  return NULL;
}

const struct catalogue_event *catalogue_find(const char *name) {
  for (const struct catalogue_event *event = catalogue_events; event->name; event++)
    if (strcmp(event->name, name) == 0)
      return event;
  const struct preset *preset = find_preset(name);
  return preset ? &preset->event : NULL;
}

const char *catalogue_nearest(const char *name) {
  const struct preset *preset = find_preset(name);
  return preset ? preset->nearest : NULL;
}

const struct way *catalogue_next_way(const struct catalogue_event *event, unsigned kinds,
                                     unsigned family, const struct way *previous) {
  const char *nearest = catalogue_nearest(event->name);
  for (const struct way *way = previous ? previous + 1 : ways; way < ways + COUNT_OF(ways); way++)
    if (kinds & 1U << way->kind && way->families & family &&
        strcmp(way->event, nearest && way->traits & AS_PRESET ? nearest : event->name) == 0)
      return way;
  return NULL;
}

const struct way *catalogue_only_way(const char *name, enum way_kind kind) {
  const struct catalogue_event *known = catalogue_find(name);
  return known ? catalogue_next_way(known, 1U << kind, ANY, NULL) : NULL;
}

unsigned catalogue_sim_models(const char *name) {
  const struct way *way = catalogue_only_way(name, WAY_SIM);
  unsigned models = 0;
  for (size_t part = 0; way && part < way_part_count(way); part++)
    models |= sim_models_for((enum sim_counter)way->parts[part].code);
  return models;
}

size_t way_part_count(const struct way *way) {
  size_t count = 0;
  while (count < MAX_PARTS && way->parts[count].name)
    count++;
  return count;
}

bool raw_code_parse(const char *name, uint64_t *code) {
  if (name[0] != 'r' && name[0] != '#')
    return false;
  size_t digits = strspn(name + 1, "0123456789abcdefABCDEF");
  *code = strtoull(name + 1, NULL, 16);
  return digits > 0 && digits <= 16 && !name[1 + digits];
}
