# How a C file becomes an object in $(BUILD)/obj, and how objects become archives and programs.
# $(BUILD) is laid out like an installation: bin, lib, libexec.

LIBEXEC := $(BUILD)/libexec/papirts

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wvla
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -Iinclude -Irts -I$(dir $(BUILT_HEADER)) -DPAPIRTS_VERSION='"$(VERSION)"' \
  $(foreach module,jansson papi valgrind,$(call system_headers,$(module)))
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden
LINK = $(CC) $(CFLAGS) $(LDFLAGS)

objects_of = $(1:%.c=$(BUILD)/obj/%.o)

# A recipe's objects, then its archives, and none of its other prerequisites.
INPUTS = $(filter %.o,$^) $(filter %.a,$^)

# Werror changes no object. So turning it off compiles nothing again, and turning it on does so only
# if something was compiled without it, which leaves the file LENIENT.
STRICT := $(BUILD)/recorded/strict
LENIENT := $(BUILD)/recorded/lenient
ifeq ($(Werror),YES)
  WARNINGS_ARE_ERRORS := $(STRICT)
  WERROR := -Werror
$(STRICT): FORCE
	@mkdir -p $(@D) && if [ -e $(LENIENT) ] || [ ! -e $@ ]; then touch $@ && rm -f $(LENIENT); fi
endif

# $(call compile,COMPILER AND FLAGS). The .d file lists the headers that were read.
compile = $(call step,compile,$<)mkdir -p $(@D) && $1 $(WERROR) -MMD -MP -c $< -o $@$(if $(WERROR),, && : >$(LENIENT))

# A missing package is named before the compiler trips on it.
BEFORE_COMPILING := $(WARNINGS_ARE_ERRORS) | have-packages $(BUILT_HEADER)

$(BUILD)/obj/%.o: %.c $(call recorded,COMPILE) $(BEFORE_COMPILING)
	$(call compile,$(COMPILE) $(OWN_FLAGS))

# $(eval $(call own_flags,SOURCES,VARIABLE)): these are compiled with that variable's flags too.
define own_flags
$(call objects_of,$1): $(call recorded,$2)
$(call objects_of,$1): private OWN_FLAGS += $$($2)
endef

# $(eval $(call internal_archive,NAME,VARIABLE)): $(BUILD)/obj/NAME.a holds the objects in VARIABLE.
# What links with it gets only those that it calls. q, unlike r, keeps two files of the same name.
define internal_archive
$(BUILD)/obj/$1.a: $$($2) $(call recorded,$2)
	$$(call step,archive)rm -f $$@ && $(AR) qcs $$@ $$(INPUTS)
endef

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
