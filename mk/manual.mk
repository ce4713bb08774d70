# The manual pages and the bash completion. Commands, flags and events come from their tables, through
# man/tables.c, and the API from the headers.

# NO for a cross build, which cannot run man/tables.c.
WithManual ?= YES

# The time of the last commit, which is also that of each file in the tarball.
SOURCE_DATE_EPOCH ?= $(shell [ -e .git ] && git log -1 --format=%ct 2>/dev/null || date -r Makefile +%s)

HEADERS := $(sort $(wildcard include/*.h))
OPEN_PARENTHESIS := (
API_FUNCTIONS := $(shell sed -n 's/^PAPIRTS_API .*\(papirts_[a-z0-9_]*\)$(OPEN_PARENTHESIS).*/\1/p' $(HEADERS) 2>/dev/null)
API_PAGES := $(API_FUNCTIONS:%=share/man/man3/%.3)
COMPLETION := share/bash-completion/completions/papirts
MANUAL := share/man/man1/papirts.1 share/man/man1/papirts-ghc.1 share/man/man3/papirts.3 $(API_PAGES) $(COMPLETION)

$(BUILD)/man/tables: $(call objects_of,$(wildcard man/*.c)) $(TOOL_ARCHIVES) $(call recorded,LINK)
	$(link_tool)
$(eval $(call own_flags,$(wildcard man/*.c),TOOL_FLAGS))

$(BUILD)/man/tables.tsv: $(BUILD)/man/tables
	$(QUIETLY)$< >$@

# The prerequisites are the template, then the awk programs and their input in order.
define fill_template
	$(call step,write)awk -v version=$(VERSION) -v date="$$(date -u -d @$(SOURCE_DATE_EPOCH) +%F)" \
	  $(addprefix -f ,$(filter %.awk,$^)) $(filter %.tsv %.h,$^) $< >$@
endef

FROM_TABLES := man/fill.awk man/tables.awk $(BUILD)/man/tables.tsv

$(BUILD)/share/man/man1/%.1: man/%.1.in $(FROM_TABLES)
	$(fill_template)

$(BUILD)/$(COMPLETION): man/completion.bash.in $(FROM_TABLES)
	$(fill_template)

$(BUILD)/share/man/man3/papirts.3: man/papirts.3.in man/fill.awk man/header.awk $(HEADERS) $(call recorded,VERSION)
	$(fill_template)

$(API_PAGES:%=$(BUILD)/%): | $(BUILD)/share/man/man3/papirts.3
	@echo '.so man3/papirts.3' >$@

.PHONY: manual
manual: $(MANUAL:%=$(BUILD)/%)
all: $(if $(filter YES,$(WithManual)),manual)
COPIED += $(MANUAL)
