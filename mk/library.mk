# libpapirts, static and shared. $(BUILD) is laid out like an installation: bin, lib, libexec.

VERSION := 0.1.0
SONAME := libpapirts.so.0
LIBEXEC := $(BUILD)/libexec/papirts

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
  -Wformat=2 -Wundef -Wvla $(if $(filter YES,$(Werror)),-Werror)
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -Iinclude -Irts -Itools -DPAPIRTS_VERSION='"$(VERSION)"' \
  $(shell $(PKG_CONFIG) --silence-errors --cflags jansson)
LIBRARY_LIBS := -ljansson -lpthread -ldl

LIBRARY_SOURCES := $(wildcard $(patsubst %,rts/%/*.c,base events flags papi count ledger report tally session))

ifeq ($(GhcRtsWithPapi),YES)
  LIBRARY_SOURCES := $(filter-out rts/papi/papi_absent.c,$(LIBRARY_SOURCES))
  # libpapi is loaded when a flag needs it, by the soname of the version whose header we compile with.
  PAPI_SONAME ?= $(shell objdump -p \
    "$$($(PKG_CONFIG) --silence-errors --variable=libdir papi)/libpapi.so" 2>/dev/null | sed -n 's/ *SONAME *//p')
  SOURCE_FLAGS += $(shell $(PKG_CONFIG) --silence-errors --cflags papi) -DPAPIRTS_PAPI_SONAME='"$(PAPI_SONAME)"'
else ifeq ($(GhcRtsWithPapi),NO)
  LIBRARY_SOURCES := $(filter-out rts/papi/papi_library.c rts/papi/papi_source.c,$(LIBRARY_SOURCES))
else
  $(error GhcRtsWithPapi is "$(GhcRtsWithPapi)"; it must be YES or NO)
endif

# The simulator is built where Valgrind's headers are, for x86-64.
WithSimulator ?= $(if $(filter amd64,$(shell $(PKG_CONFIG) --silence-errors --variable=arch valgrind)),YES,NO)
ifeq ($(WithSimulator),YES)
  SOURCE_FLAGS += -DPAPIRTS_WITH_SIMULATOR \
    -isystem $(shell $(PKG_CONFIG) --variable=includedir valgrind)
endif

LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/obj/%.o)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden -MMD -MP

# Holds the settings, so that changing one rebuilds what depends on it.
SETTINGS := $(BUILD)/settings
$(SETTINGS): FORCE
	@mkdir -p $(@D)
	@echo '$(subst ',,$(COMPILE) $(LDFLAGS) $(abspath $(BUILD)))' >$@.$$$$; \
	  if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv $@.$$$$ $@; fi
.PHONY: FORCE

$(BUILD)/obj/%.o: %.c $(SETTINGS)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# The one object that knows where it is installed.
$(BUILD)/obj/rts/base/paths.o: rts/base/paths.c $(SETTINGS)
	@mkdir -p $(@D)
	$(COMPILE) -DPAPIRTS_LIBEXEC='"$(abspath $(LIBEXEC))"' -c $< -o $@

# The archive holds one object with its internal names made local, so that none can clash with a
# name in the program.
define archive_library
	@mkdir -p $(@D)
	$(CC) -r -nostdlib $^ -o $(@:.a=.o)
	$(OBJCOPY) --localize-hidden $(@:.a=.o)
	rm -f $@ && $(AR) rcs $@ $(@:.a=.o) && rm $(@:.a=.o)
endef

# nodelete: exit and thread-exit handlers point into the library. now: a phase switch must not call
# the dynamic linker.
define link_shared_library
	@mkdir -p $(@D)
	$(CC) -shared -Wl,-soname,$(SONAME) -Wl,-z,nodelete,-z,now $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@
endef

$(BUILD)/lib/libpapirts.a: $(LIBRARY_OBJECTS)
	$(archive_library)

$(BUILD)/lib/$(SONAME): $(LIBRARY_OBJECTS)
	$(link_shared_library)

$(BUILD)/lib/libpapirts.so: $(BUILD)/lib/$(SONAME)
	ln -sf $(SONAME) $@

$(BUILD)/include/%.h: include/%.h
	install -D -m 644 $< $@

.PHONY: library
library: $(BUILD)/lib/libpapirts.a $(BUILD)/lib/libpapirts.so $(BUILD)/include/papirts.h
all: library

-include $(LIBRARY_OBJECTS:.o=.d)
