# papirts-monitor: the process that samples a program, and writes its profile and its trace.

MONITOR := $(LIBEXEC)/papirts-monitor
MONITOR_MAIN := $(call objects_of,monitor/main.c)
MONITOR_OBJECTS := $(filter-out $(MONITOR_MAIN),$(call objects_of,$(sort $(wildcard monitor/*.c))))
# libstdc++ is named by its soname, so that the build needs no C++ compiler or headers.
MONITOR_LIBS := -ldw -lelf -l:libstdc++.so.6 $(if $(filter papi,$(LEFT_OUT)),,-lpfm)

MONITOR_ARCHIVES := $(BUILD)/obj/monitor.a $(LIBRARY_ARCHIVE)
$(eval $(call internal_archive,monitor,MONITOR_OBJECTS))

link_monitor = $(call step,link)$(LINK) $(INPUTS) $(MONITOR_LIBS) $(LIBRARY_LIBS) -o $@

$(MONITOR): $(MONITOR_MAIN) $(MONITOR_ARCHIVES) $(call recorded,LINK)
	$(link_monitor)

all: $(MONITOR)
$(eval $(call relink,libexec/papirts/papirts-monitor,link_monitor,$(MONITOR_MAIN) $(MONITOR_ARCHIVES)))
