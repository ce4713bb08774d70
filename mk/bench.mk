# make bench: papirts's own overhead, as ratios. SECTIONS picks some. Run it on an idle machine.

.PHONY: bench
bench: all
	$(QUIETLY)PAPIRTS_BUILD=$(BUILD) PAPI_SONAME=$(PAPI_SONAME) python3 -B benchmarks/overhead/bench.py $(SECTIONS)
