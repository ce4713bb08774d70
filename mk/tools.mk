# The papirts command. It holds the library's objects, for the flag table, the sources and the writers.

TOOL_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tools/*.c tools/*/*.c))

define link_tool
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -lm -o $@
endef

$(BUILD)/bin/papirts: $(TOOL_OBJECTS) $(LIBRARY_OBJECTS)
	$(link_tool)

all: $(BUILD)/bin/papirts
$(eval $(call relink,bin/papirts,link_tool,$(TOOL_OBJECTS)))

-include $(TOOL_OBJECTS:.o=.d)
