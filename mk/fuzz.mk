# make fuzz-NAME: runs testsuite/fuzz/NAME.c under libFuzzer, with ASan and UBSan. It needs clang and
# its runtime libraries, and is not part of make test.

FUZZ_SECONDS ?= 60
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

fuzz-%: FORCE
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' $(BUILD)/fuzz/fuzzers/$*
	@mkdir -p $(BUILD)/fuzz/corpus/$*
	$(FIXED_ADDRESSES) $(BUILD)/fuzz/fuzzers/$* -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$(BUILD)/fuzz/ \
	  $(BUILD)/fuzz/corpus/$* $(wildcard testsuite/fuzz/$*-seeds)

.SECONDEXPANSION:
$(BUILD)/fuzzers/%: $(BUILD)/obj/testsuite/fuzz/%.o $(LIBRARY_OBJECTS) $$(filter-out $(BUILD)/obj/tools/main.o,$$(TOOL_OBJECTS))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBRARY_LIBS) -lm -o $@
