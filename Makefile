# Settings are in mk/build.mk, rules in the other mk/*.mk. Every output goes under $(BUILD).
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

include mk/build.mk
include mk/library.mk
include $(filter-out mk/build.mk mk/library.mk,$(sort $(wildcard mk/*.mk)))

.PHONY: all clean
clean:
	rm -rf $(BUILD)
