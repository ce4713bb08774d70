# make lint and make format. Files are found by pattern, so a new one is covered at once.

find_sources = $(sort $(patsubst ./%,%,$(shell find . \( -name .git -o -name build -o -name dist-newstyle \
  -o -path './$(BUILD)' \) -prune -o -type f \( $1 \) -print)))

C_FILES = $(call find_sources,-name '*.[ch]')
PYTHON_FILES = $(call find_sources,-name '*.py')
SHELL_FILES = $(shell awk 'FNR == 1 { if (/^$(HASH)!.*[ \/](ba)?sh$$/) print FILENAME; nextfile }' \
  $(call find_sources,-true))

GHC_INCLUDES = $(addprefix -isystem ,$(shell ghc-pkg field rts include-dirs --simple-output))
TIDY_FLAGS = $(SOURCE_FLAGS) $(WARNINGS) -DPAPIRTS_LIBEXEC='"$(LIBEXEC)"' $(GHC_INCLUDES) $(UNIT_FLAGS) \
  $(foreach host,$(HOSTS),$(HOST_FLAGS_$(host)))
tidy/sim/%: TIDY_FLAGS = $(SIM_FLAGS)

.PHONY: lint lint-format lint-shell lint-python format
lint:
	@$(PACKAGES) check $(PACKAGE_GROUPS_lint)
	@$(MAKE) --no-print-directory --keep-going --output-sync $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) \
	  lint-format lint-shell lint-python $(addprefix tidy/,$(filter %.c,$(C_FILES)))

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	@shellcheck $(SHELL_FILES)

lint-python:
	@flake8 $(PYTHON_FILES)

# Without carets, clang does not count aloud the warnings that it hid in system headers.
tidy/%: FORCE $(BUILT_HEADER)
	@clang-tidy --quiet $* -- $(TIDY_FLAGS) -fno-caret-diagnostics

format:
	@clang-format -i $(C_FILES)
