# libpapirts-boehm, the host for programs linked with the Boehm collector. Built where bdw-gc is installed.

WithBoehm ?= $(if $(shell $(PKG_CONFIG) --silence-errors --modversion bdw-gc),YES,NO)
BOEHM_SONAME := libpapirts-boehm.so.0
BOEHM_OBJECTS := $(BUILD)/obj/rts/hosts/boehm/hooks.o $(BUILD)/obj/rts/hosts/boehm/linked.o

$(BOEHM_OBJECTS): $(BUILD)/obj/%.o: %.c $(SETTINGS)
	@mkdir -p $(@D)
	$(COMPILE) $(shell $(PKG_CONFIG) --cflags bdw-gc) -c $< -o $@

$(BUILD)/lib/libpapirts-boehm.a: $(BOEHM_OBJECTS)
	$(archive_library)

# $ORIGIN: a program's run path does not serve the libraries that it loads. now: the dynamic linker
# must not run while the world is stopped.
$(BUILD)/lib/$(BOEHM_SONAME): $(BOEHM_OBJECTS) $(BUILD)/lib/$(SONAME) mk/exports.map
	$(CC) -shared -Wl,-soname,$(BOEHM_SONAME),-rpath,'$$ORIGIN',-z,nodelete,-z,now $(CFLAGS) $(LDFLAGS) \
	  -Wl,--version-script=mk/exports.map $(filter-out %.map,$^) $(shell $(PKG_CONFIG) --libs bdw-gc) -o $@

$(BUILD)/lib/libpapirts-boehm.so: $(BUILD)/lib/$(BOEHM_SONAME)
	ln -sf $(BOEHM_SONAME) $@

.PHONY: boehm
all: boehm
ifeq ($(WithBoehm),YES)
boehm: library $(BUILD)/lib/libpapirts-boehm.a $(BUILD)/lib/libpapirts-boehm.so $(BUILD)/include/papirts_boehm.h
else
boehm:
	@echo 'papirts: the Boehm GC host is left out; it needs bdw-gc (Debian: libgc-dev)'
endif

-include $(BOEHM_OBJECTS:.o=.d)
