# The simulator: a Valgrind tool, linked statically with Valgrind's core and without libc.

.PHONY: simulator
all: simulator

ifeq ($(WithSimulator),YES)

valgrind_variable = $(shell $(PKG_CONFIG) --variable=$(1) valgrind)

SIM_FLAGS := -std=gnu11 -Irts -isystem $(call valgrind_variable,includedir) \
  -DPAPIRTS_VERSION='"$(VERSION)"' \
  -DVGA_amd64=1 -DVGO_linux=1 -DVGP_amd64_linux=1 -DVGPV_amd64_linux_vanilla=1 \
  -fno-builtin -fno-stack-protector -fno-strict-aliasing -fno-pie
SIM_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard sim/*.c))

# Skylake-family CPUs run a jump slowly if it crosses a 32-byte boundary. clang is its own assembler.
TO_ASSEMBLER := -Wa,
ALIGN_JUMPS = $(if $(findstring clang,$(shell $(CC) --version)),,$(TO_ASSEMBLER))-mbranches-within-32B-boundaries

# CFLAGS and LDFLAGS are left out: sanitizers, coverage and hardening all need libc.
SIM_CFLAGS ?= -O2 -g $(ALIGN_JUMPS)

# valgrind.pc does not say where the core's preload is.
VALGRIND_PRELOAD ?= $(firstword $(wildcard $(addsuffix /valgrind/vgpreload_core-amd64-linux.so, \
  $(call valgrind_variable,prefix)/libexec $(call valgrind_variable,libdir) \
  $(call valgrind_variable,prefix)/lib)))

# Helpers of the compiler's that the core may call. valgrind.pc leaves this archive out.
SIM_LIBS := $(shell $(PKG_CONFIG) --libs valgrind) \
  $(wildcard $(call valgrind_variable,libdir)/valgrind/libgcc-sup-amd64-linux.a)

# Functions of the core's that sim/main.c replaces. When changing the IR that the tool writes, leave
# out the second to have that IR checked.
SIM_SKIPPED ?= vgPlain_di_notify_mmap sanityCheckIRSB

$(BUILD)/obj/sim/%.o: sim/%.c $(SETTINGS)
	@mkdir -p $(@D)
	$(CC) $(SIM_FLAGS) $(WARNINGS) $(SIM_CFLAGS) -MMD -MP -c $< -o $@

$(LIBEXEC)/papirts-amd64-linux: $(SIM_OBJECTS)
	@mkdir -p $(@D)
	$(CC) -static -nodefaultlibs -nostartfiles -u _start -Wl,--build-id=none \
	  -Wl,-Ttext-segment=$(call valgrind_variable,valt_load_address) \
	  $(SIM_SKIPPED:%=-Wl,--wrap=%) $^ $(SIM_LIBS) -o $@

$(LIBEXEC)/vgpreload_core-amd64-linux.so:
	$(if $(VALGRIND_PRELOAD),,$(error Valgrind's $(@F) was not found; \
	  give its path as VALGRIND_PRELOAD=..., or build with WithSimulator=NO))
	@mkdir -p $(@D)
	ln -sf $(VALGRIND_PRELOAD) $@

simulator: $(LIBEXEC)/papirts-amd64-linux $(LIBEXEC)/vgpreload_core-amd64-linux.so

-include $(SIM_OBJECTS:.o=.d)

else

simulator:
	@echo 'papirts: the simulator is left out; $(if $(filter file,$(origin WithSimulator)),it needs \
	Valgrind for x86-64 and its valgrind.pc (Debian: valgrind),WithSimulator is $(WithSimulator))'

endif
