# papirts-monitor: the process that samples a program, and writes its profile and its trace.

MONITOR := $(LIBEXEC)/papirts-monitor
MONITOR_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard monitor/*.c))
# libstdc++ is named by its soname, so that the build needs no C++ compiler or headers.
MONITOR_LIBS := -ldw -lelf -l:libstdc++.so.6 $(if $(filter YES,$(GhcRtsWithPapi)),-lpfm)

define link_monitor
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(MONITOR_LIBS) $(LIBRARY_LIBS) -o $@
endef

$(MONITOR): $(MONITOR_OBJECTS) $(LIBRARY_OBJECTS)
	$(link_monitor)

all: $(MONITOR)
$(eval $(call relink,libexec/papirts/papirts-monitor,link_monitor,$(MONITOR_OBJECTS)))

-include $(MONITOR_OBJECTS:.o=.d)
