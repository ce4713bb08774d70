# make fuzz-NAME: runs testsuite/fuzz/NAME.c under libFuzzer, with ASan and UBSan. It needs clang and
# its runtime libraries, and is not part of make test.

FUZZ_SECONDS ?= 60
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

FUZZ_SOURCES := $(wildcard testsuite/fuzz/*.c)
$(eval $(call own_flags,$(FUZZ_SOURCES),TOOL_FLAGS))

fuzz-%: FORCE
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' $(BUILD)/fuzz/fuzzers/$*
	@mkdir -p $(BUILD)/fuzz/corpus/$*
	$(call step,fuzz,$*)$(FIXED_ADDRESSES) $(BUILD)/fuzz/fuzzers/$* -max_total_time=$(FUZZ_SECONDS) \
	  -artifact_prefix=$(BUILD)/fuzz/ $(BUILD)/fuzz/corpus/$* $(wildcard testsuite/fuzz/$*-seeds)

$(BUILD)/fuzzers/%: $(BUILD)/obj/testsuite/fuzz/%.o $(TOOL_ARCHIVES) $(call recorded,LINK)
	$(link_tool) -fsanitize=fuzzer
