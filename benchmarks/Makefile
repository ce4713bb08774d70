# The suite. `make` builds the programs, and `make papi=1` also runs them with -a1; see README.md.
.DELETE_ON_ERROR:

BUILD = build
mode = fast
programs = $(patsubst %/benchmark,%,$(wildcard */benchmark))
results = $(OUT)/results/papi-$(papi)-$(mode)
EXTRA_HC_OPTS =
EXTRA_CFLAGS =
BENCH_FLAGS =
resume = no

ROOT := $(abspath ..)
TOP := $(if $(filter /%,$(BUILD)),$(BUILD),$(ROOT)/$(BUILD))
OUT := $(TOP)/benchmarks
COMMA := ,
SPACE := $(subst ,, )

PRESETS := 1 2 3 b s e t o
ifneq ($(filter-out $(PRESETS),$(papi))$(word 2,$(papi)),)
  $(error papi is "$(papi)"; it must be one of $(PRESETS))
endif
$(foreach name,$(programs),$(if $(wildcard $(name)/benchmark),,$(error $(name) is not a program of the suite)))

.PHONY: all built FORCE
# A second make, because the programs depend on what the first one builds.
all:
	@$(MAKE) --no-print-directory -s -C $(ROOT) BUILD=$(BUILD)
	@$(MAKE) --no-print-directory built
ifneq ($(papi),)
	$(TOP)/bin/papirts bench --suite=. --programs=$(OUT)/bin --only=$(subst $(SPACE),$(COMMA),$(strip $(programs))) \
	  --size=$(mode) --flags=-a$(papi) --output='$(results)' $(if $(filter yes,$(resume)),--resume) $(BENCH_FLAGS)
endif

built: $(programs:%=$(OUT)/bin/%)
	@:

# Changes when the compilers' flags do.
$(OUT)/flags: FORCE
	@mkdir -p $(OUT)/bin
	@echo '$(EXTRA_HC_OPTS); $(EXTRA_CFLAGS)' >$@.new; if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

HC_OPTS_parallel = -threaded -with-rtsopts=-N2

$(OUT)/bin/%: %/Main.hs $(OUT)/flags $(TOP)/lib/libpapirts.a
	$(TOP)/bin/papirts-ghc -v0 -fforce-recomp -rtsopts -Wall -O2 $(HC_OPTS_$*) $(EXTRA_HC_OPTS) -outputdir $(OUT)/obj/$* $< -o $@

$(OUT)/bin/%: %/main.c $(OUT)/flags $(TOP)/lib/libpapirts.a
	$(CC) -Wall -O2 -g $(EXTRA_CFLAGS) $< -o $@ \
	  $$(PKG_CONFIG_PATH=$(TOP)/lib/pkgconfig pkg-config --cflags --libs papirts-boehm)
