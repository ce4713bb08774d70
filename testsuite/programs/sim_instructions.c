/* Runs single instructions in a loop, each turn on memory that no cache holds, and prints the
 * counts of each loop. The test knows what the CPU does for each. */
#include "sim_probe.h"

#include <stdbool.h>
#include <sys/mman.h>

enum { TURNS = 1000, STRIDE = 4096 + 64 };

/* In the code, rbx is the turn's memory, which starts a line and holds zeros. rsi is there too, and
 * rdi is half a page further. rax and rdx are 0. Around the code, a turn has 7 instructions and one
 * branch. The stack pointer is moved past the compiler's red zone. */
#define PROBE(name, code)                                                                          \
  do {                                                                                             \
    char *memory = fresh_memory();                                                                 \
    long turns = TURNS;                                                                            \
    struct reading before, after;                                                                  \
    read_counts(SIM_THIS_THREAD, &before);                                                         \
    __asm__ volatile("sub $256, %%rsp\n"                                                           \
                     "1: mov %%rbx, %%rsi; lea 2048(%%rbx), %%rdi\n"                               \
                     "xor %%eax, %%eax; xor %%edx, %%edx\n" code "\n"                              \
                     "add %2, %%rbx; dec %1; jnz 1b\n"                                             \
                     "add $256, %%rsp"                                                             \
                     : "+b"(memory), "+r"(turns)                                                   \
                     : "i"(STRIDE)                                                                 \
                     : "rax", "rcx", "rdx", "rsi", "rdi", "xmm0", "xmm1", "xmm2", "cc", "memory"); \
    read_counts(SIM_THIS_THREAD, &after);                                                          \
    print_difference(name, &before, &after);                                                       \
  } while (false)

static char *fresh_memory(void) {
  char *memory = mmap(NULL, (size_t)(TURNS + 2) * STRIDE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    exit(2);
  return memory + 4096;
}

static void strings(void) {
  PROBE("rep stosb", "mov $1024, %%ecx; rep stosb");
  PROBE("rep stosq", "mov $128, %%ecx; rep stosq");
  PROBE("rep movsb", "mov $1024, %%ecx; rep movsb");
  PROBE("rep movsw", "mov $512, %%ecx; rep movsw");
  PROBE("rep lodsl", "mov $256, %%ecx; rep lodsl");
  PROBE("repe cmpsb", "mov $1024, %%ecx; repe cmpsb");
  PROBE("repe scasb", "mov $1024, %%ecx; repe scasb");
  PROBE("repne cmpsb that stops at once", "mov $1024, %%ecx; repne cmpsb");
  PROBE("repne scasb that stops in its third line",
        "mov $1024, %%ecx; inc %%eax; mov %%al, 130(%%rdi); repne scasb");
  PROBE("rep movsb of nothing", "xor %%ecx, %%ecx; rep movsb");
  PROBE("rep movsb of a byte", "mov $1, %%ecx; rep movsb");
  PROBE("rep movsb from the middle of a line", "add $7, %%rsi; mov $1024, %%ecx; rep movsb");
  PROBE("rep stosq of a word in two lines", "add $60, %%rdi; mov $1, %%ecx; rep stosq");
  PROBE("rep stosq downwards", "sub $8, %%rdi; mov $128, %%ecx; std; rep stosq; cld");
  PROBE("rep stosq downwards from two lines",
        "sub $4, %%rdi; mov $128, %%ecx; std; rep stosq; cld");
  PROBE("movsq", "movsq");
}

static void unused_loads(void) {
  PROBE("overwritten load", "mov (%%rbx), %%rax; xor %%eax, %%eax");
  PROBE("overwritten loads", "mov (%%rbx), %%al; mov 64(%%rbx), %%al; mov 128(%%rbx), %%eax");
  PROBE("overwritten vector load", "movups (%%rbx), %%xmm0; pxor %%xmm0, %%xmm0");
  PROBE("unread comparison", "cmpq $0, (%%rbx)");
  PROBE("load times zero", "and (%%rbx), %%rax");
  PROBE("cmov that does not move", "cmovnz (%%rbx), %%rax");
  PROBE("unused pop", "push %%rax; pop %%rcx; xor %%ecx, %%ecx");
}

static void integers(void) {
  PROBE("lock add", "lock addq $1, (%%rbx)");
  PROBE("lock xadd", "lock xadd %%rax, (%%rbx)");
  PROBE("lock cmpxchg", "lock cmpxchg %%rdx, (%%rbx)");
  PROBE("lock cmpxchg16b that fails", "inc %%eax; lock cmpxchg16b (%%rbx)");
  PROBE("lock bts", "lock btsq $3, (%%rbx)");
  PROBE("xchg", "xchg %%rax, (%%rbx)");
  PROBE("bit tests of registers",
        "bt %%rax, %%rdx; bts %%eax, %%edx; btr %%ax, %%dx; btc %%rax, %%rdx");
  PROBE("bts in memory", "bts %%rax, (%%rbx)");
  PROBE("shld in memory", "shld $3, %%rax, (%%rbx)");
  PROBE("push and pop of memory", "pushq (%%rbx); popq 64(%%rbx)");
  PROBE("push of the stack", "pushq 8(%%rsp); pop %%rax");
  PROBE("pushf and popf", "pushf; popf");
  PROBE("enter and leave", "enter $16, $0; leave");
  PROBE("call and ret", "call 2f; jmp 3f; 2: ret; 3:");
  PROBE("hints", "nopl (%%rbx); prefetcht0 (%%rbx); pause; mfence");
  PROBE("movnti", "movnti %%rax, (%%rbx)");
}

static void floats_and_vectors(void) {
  PROBE("x87", "fldl (%%rbx); fstpl 64(%%rbx)");
  PROBE("x87 of ten bytes", "fldt (%%rbx); fstpt 64(%%rbx)");
  PROBE("cvtps2pd", "cvtps2pd (%%rbx), %%xmm0");
  PROBE("movddup", "movddup (%%rbx), %%xmm0");
  PROBE("pcmpistri", "pcmpistri $0, (%%rbx), %%xmm0");
  PROBE("maskmovdqu", "pcmpeqb %%xmm1, %%xmm1; maskmovdqu %%xmm1, %%xmm0");
  PROBE("fxsave", "fxsave (%%rbx)");
}

static void wide_vectors(void) {
  PROBE("vmovdqu", "vmovdqu (%%rbx), %%ymm0; vmovntdq %%ymm0, 64(%%rbx)");
  PROBE("vmovddup", "vmovddup (%%rbx), %%ymm0");
  PROBE("vcvtps2pd", "vcvtps2pd (%%rbx), %%ymm0");
  PROBE("vfmadd", "vfmadd231ps (%%rbx), %%ymm1, %%ymm0");
  PROBE("vpsllv", "vpsllvd (%%rbx), %%ymm1, %%ymm0");
  PROBE("masked load", "vpcmpeqd %%ymm1, %%ymm1, %%ymm1; vpmaskmovd (%%rbx), %%ymm1, %%ymm0");
  PROBE("masked store", "vpcmpeqd %%ymm1, %%ymm1, %%ymm1; vmaskmovps %%ymm0, %%ymm1, (%%rbx)");
  PROBE("masked load of no lane",
        "vpxor %%ymm1, %%ymm1, %%ymm1; vpmaskmovd -16(%%rax), %%ymm1, %%ymm0");
  PROBE("gather of eight lanes", "vpcmpeqd %%ymm1, %%ymm1, %%ymm1; vpxor %%ymm2, %%ymm2, %%ymm2\n"
                                 "vpgatherdd %%ymm1, (%%rbx, %%ymm2, 4), %%ymm0");
  PROBE("gather of four lanes", "vpcmpeqd %%xmm1, %%xmm1, %%xmm1; vpxor %%ymm2, %%ymm2, %%ymm2\n"
                                "vpgatherdd %%ymm1, (%%rbx, %%ymm2, 4), %%ymm0");
}

int main(void) {
  PROBE("nothing", "");
  strings();
  unused_loads();
  integers();
  floats_and_vectors();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    wide_vectors();
  return 0;
}
