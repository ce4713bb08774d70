# The library by which papirts bench gives flags to a Haskell program that plain ghc linked.

GHCRTS_LIBRARY := $(LIBEXEC)/libpapirts-ghcrts.so

$(GHCRTS_LIBRARY): $(call objects_of,rts/ghcrts/getenv.c) $(call recorded,LINK)
	$(call step,link)$(LINK) -shared -Wl,-z,now,-z,defs $(INPUTS) -o $@

all: $(GHCRTS_LIBRARY)
