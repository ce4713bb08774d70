# make test: the unit tests, plain and under the sanitizers, then the end-to-end tests.

PYTEST ?= pytest-3

UNIT_SOURCES := $(sort $(wildcard testsuite/unit/test_*.c))
UNIT_PROGRAMS := $(UNIT_SOURCES:testsuite/unit/%.c=$(BUILD)/unit/%)

# A unit test may include and call any part of the library, the tools and the monitor.
UNIT_FLAGS := -I. $(TOOL_FLAGS)
$(eval $(call own_flags,$(UNIT_SOURCES),UNIT_FLAGS))

# Each variant is a build of the library and the unit tests in $(BUILD)/VARIANT.
VARIANTS := asan tsan
VARIANT_CFLAGS_asan := -fsanitize=address,undefined -fno-sanitize-recover=all
VARIANT_CFLAGS_tsan := -fsanitize=thread

# The sanitizers of GCC 12 and 13 crash at random where the kernel randomises 32 address bits.
# Containers may forbid the remedy.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)

$(UNIT_PROGRAMS): $(BUILD)/unit/%: $(BUILD)/obj/testsuite/unit/%.o $(BUILD)/obj/monitor.a $(TOOL_ARCHIVES) \
  $(call recorded,LINK)
	$(call step,link)$(LINK) $(INPUTS) $(shell $(PKG_CONFIG) --libs cmocka) $(MONITOR_LIBS) $(TOOL_LIBS) -o $@

.PHONY: test check check-unit check-end-to-end test-programs variants $(VARIANTS)
test-programs: $(BUILD)/lib/libpapirts.a $(UNIT_PROGRAMS)

variants: $(VARIANTS)
$(VARIANTS):
	@$(MAKE) BUILD=$(BUILD)/$@ \
	  CFLAGS='-O1 -g -fno-omit-frame-pointer $(VARIANT_CFLAGS_$@)' test-programs

check-unit: all test-programs variants
	@failed=; \
	for program in $(foreach folder,$(BUILD) $(VARIANTS:%=$(BUILD)/%),$(UNIT_PROGRAMS:$(BUILD)/%=$(folder)/%)); do \
	  echo "$$program"; \
	  $(FIXED_ADDRESSES) "$$program" || failed="$$failed $$program"; \
	done; \
	[ -z "$$failed" ] || { echo "unit tests failed:$$failed" >&2; exit 1; }

check-end-to-end: all variants
	PAPIRTS_BUILD=$(BUILD) PYTHONDONTWRITEBYTECODE=1 $(PYTEST) testsuite $(PYTEST_FLAGS)

# One after the other even under -j, so that the output can be read.
check: check-unit
	@$(MAKE) check-end-to-end

test: packages-test
	@$(MAKE) check
