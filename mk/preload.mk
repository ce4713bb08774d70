# The library that papirts run preloads: the counting half of the core, and the hosts for unmodified
# programs. It has no writer, and so brings no library of its own into the program.
# mk/hosts.mk adds to PRELOAD_LEFT_OUT, PRELOAD_EXTRA_SOURCES and HOST_FLAGS.

PRELOAD := $(LIBEXEC)/libpapirts-preload.so
PRELOAD_SOURCES := $(filter-out $(PRELOAD_LEFT_OUT),$(wildcard rts/preload/*.c rts/hosts/*/preloaded.c)) \
  $(PRELOAD_EXTRA_SOURCES)
PRELOAD_OBJECTS := $(PRELOAD_SOURCES:%.c=$(BUILD)/obj/preloaded/%.o)

$(PRELOAD_OBJECTS): $(BUILD)/obj/preloaded/%.o: %.c $(SETTINGS)
	@mkdir -p $(@D)
	$(COMPILE) $(HOST_FLAGS) -c $< -o $@

NOT_PRELOADED := $(addprefix $(BUILD)/obj/rts/,session/linked.o tally/%.o flags/arguments.o papi/listing.o \
  report/output.o report/json_%.o report/summary.o report/profile_summary.o report/notes.o base/file.o base/table.o)

define link_preload
	@mkdir -p $(@D)
	$(CC) -shared -Wl,-z,nodelete,-z,now,-z,defs,--version-script=mk/preload.map $(CFLAGS) $(LDFLAGS) \
	  $(filter-out $(NOT_PRELOADED),$(filter %.o,$^)) -lpthread -ldl -o $@
endef

$(PRELOAD): $(PRELOAD_OBJECTS) $(LIBRARY_OBJECTS) mk/preload.map
	$(link_preload)

all: $(PRELOAD)
$(eval $(call relink,libexec/papirts/libpapirts-preload.so,link_preload,$(PRELOAD_OBJECTS)))

-include $(PRELOAD_OBJECTS:.o=.d)
