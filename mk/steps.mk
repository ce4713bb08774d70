# How make runs: what a step prints, how many run at once, and how a change of setting is noticed.

COMMA := ,
SPACE := $(subst ,, )
HASH := \#

# $(call quoted,TEXT) is one word for the shell.
quoted = '$(subst ','\'',$1)'

# $(call step,VERB[,WHAT]) opens a recipe. It makes the target's folder, and prints a line such as
# "  link      build/bin/papirts". Further commands of the recipe start with $(QUIETLY).
QUIETLY := $(if $(filter 1,$V),,@)
step = $(QUIETLY)$(if $(QUIETLY),printf '  %-9s %s\n' $1 $(call quoted,$(or $2,$@)) && )$(if $2,,mkdir -p $(@D) && )

MAKEFLAGS += --no-print-directory --no-builtin-rules

# All cores, unless -j is given: make lets the command line win. Several goals, as in `make clean all`,
# are meant to be made in turn, and a make that another has started shares the jobs of that one.
JOBS := $(shell nproc)
ifeq ($(MAKELEVEL)$(word 2,$(MAKECMDGOALS))$(filter -j%,$(MAKEFLAGS) $(shell echo "$$MAKEFLAGS")),0)
  MAKEFLAGS += -j$(JOBS)
endif

# $(call write_if_changed,COMMAND) gives the target what COMMAND prints, and keeps its date if that is no news.
write_if_changed = mkdir -p $(@D) && { $1; } >$@.$$$$ && if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv $@.$$$$ $@; fi

# $(call recorded,VARIABLES) are files that hold their values. What depends on one is made again when
# that variable changes, and only then.
recorded = $(addprefix $(BUILD)/recorded/,$1)
$(BUILD)/recorded/%: FORCE
	@$(call write_if_changed,echo $(call quoted,$($*)))
.PRECIOUS: $(BUILD)/recorded/%

.PHONY: FORCE
