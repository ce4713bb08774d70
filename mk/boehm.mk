# libpapirts-boehm, the host for programs linked with the Boehm collector.

BOEHM_SONAME := libpapirts-boehm.so.0
BOEHM_OBJECTS := $(call objects_of,rts/hosts/boehm/hooks.c rts/hosts/boehm/linked.c)
BOEHM_LIBRARIES := lib/libpapirts-boehm.a lib/libpapirts-boehm.so lib/$(BOEHM_SONAME)

$(BUILD)/lib/libpapirts-boehm.a: $(BOEHM_OBJECTS)
	$(archive_library)

# $ORIGIN: a program's run path does not serve the libraries that it loads. now: the dynamic linker
# must not run while the world is stopped.
$(BUILD)/lib/$(BOEHM_SONAME): $(BOEHM_OBJECTS) $(BUILD)/lib/$(SONAME) mk/exports.map $(call recorded,LINK)
	$(call step,link)$(LINK) -shared -Wl,-soname,$(BOEHM_SONAME),-rpath,'$$ORIGIN',-z,nodelete,-z,now \
	  -Wl,--version-script=mk/exports.map $(INPUTS) $(BUILD)/lib/$(SONAME) $(shell $(PKG_CONFIG) --libs bdw-gc) -o $@

$(BUILD)/lib/libpapirts-boehm.so: $(BUILD)/lib/$(BOEHM_SONAME)
	$(QUIETLY)ln -sf $(BOEHM_SONAME) $@

.PHONY: boehm
BOEHM_FILES := $(addprefix $(BUILD)/,$(BOEHM_LIBRARIES) include/papirts_boehm.h)
ifneq ($(filter boehm,$(HOSTS_BUILT)),)
boehm: library $(BOEHM_FILES)
else
# What an earlier build made would otherwise be used, and installed.
boehm:
	$(QUIETLY)rm -f $(BOEHM_FILES) $(BUILD)/lib/pkgconfig/papirts-boehm.pc
endif
all: boehm
COPIED += $(BOEHM_LIBRARIES) include/papirts_boehm.h
