# make test: the unit tests, plain and under the sanitizers, then the end-to-end tests.

PYTEST ?= pytest-3

UNIT_PROGRAMS := $(patsubst testsuite/unit/%.c,$(BUILD)/unit/%,$(wildcard testsuite/unit/test_*.c))
UNIT_OBJECTS := $(UNIT_PROGRAMS:$(BUILD)/unit/%=$(BUILD)/obj/testsuite/unit/%.o)

# Each variant is a build of the library and the unit tests in $(BUILD)/VARIANT.
VARIANTS := asan tsan
VARIANT_CFLAGS_asan := -fsanitize=address,undefined -fno-sanitize-recover=all
VARIANT_CFLAGS_tsan := -fsanitize=thread

# The sanitizers of GCC 12 and 13 crash at random where the kernel randomises 32 address bits.
# Containers may forbid the remedy.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)

$(UNIT_PROGRAMS): $(BUILD)/unit/%: $(BUILD)/obj/testsuite/unit/%.o $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(shell $(PKG_CONFIG) --libs cmocka) $(LIBRARY_LIBS) -lm -o $@

.PHONY: test check check-unit check-end-to-end test-programs variants $(VARIANTS)
test-programs: $(BUILD)/lib/libpapirts.a $(UNIT_PROGRAMS)

variants: $(VARIANTS)
$(VARIANTS):
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/$@ \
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
	@$(MAKE) --no-print-directory check-end-to-end

test: packages-test
	@$(MAKE) --no-print-directory check

-include $(UNIT_OBJECTS:.o=.d)
