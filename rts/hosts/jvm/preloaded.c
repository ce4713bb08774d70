/* The host for HotSpot's java command and its tools: this library is also a JVMTI agent. It adds
 * itself to the launcher's arguments, since JAVA_TOOL_OPTIONS would make the JVM print a line. */
#include "hosts/preloaded.h"

#include <dlfcn.h>
#include <jvmti.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The callbacks run on the VM thread, which does little of the work, except in Serial. */
static const struct {
  const char *prefix;
  papirts_phase phase;
} collector_threads[] = {
    {"GC Thread#", PAPIRTS_PHASE_GC},
    {"ParGC Thread#", PAPIRTS_PHASE_GC},
    {"G1 ", PAPIRTS_PHASE_CONCURRENT_GC},
    {"ZWorker", PAPIRTS_PHASE_CONCURRENT_GC},
    {"ZDriver", PAPIRTS_PHASE_CONCURRENT_GC},
    {"ZDirector", PAPIRTS_PHASE_CONCURRENT_GC},
    {"ZStat", PAPIRTS_PHASE_CONCURRENT_GC},
    {"ZUncommitter", PAPIRTS_PHASE_CONCURRENT_GC},
    {"ZUnmapper", PAPIRTS_PHASE_CONCURRENT_GC},
    {"XWorker#", PAPIRTS_PHASE_CONCURRENT_GC}, /* ZGC without generations, in 21 to 23 */
    {"XDriver", PAPIRTS_PHASE_CONCURRENT_GC},
    {"XDirector", PAPIRTS_PHASE_CONCURRENT_GC},
    {"Shenandoah", PAPIRTS_PHASE_CONCURRENT_GC},
};

static bool is_wanted;

static void JNICALL on_start(jvmtiEnv *jvmti) {
  (void)jvmti;
  papirts_gc_begin();
}

static void JNICALL on_finish(jvmtiEnv *jvmti) {
  (void)jvmti;
  papirts_gc_end(NULL);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): jvmti.h declares it. */
INTERPOSED jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  static jvmtiEnv *jvmti;
  (void)options, (void)reserved;
  if (jvmti || !is_wanted || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK)
    return JNI_OK;
  jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = on_start,
                                   .GarbageCollectionFinish = on_finish};
  (*jvmti)->AddCapabilities(jvmti,
                            &(jvmtiCapabilities){.can_generate_garbage_collection_events = 1});
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_START,
                                     NULL);
  (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
                                     NULL);
  return JNI_OK;
}

static Dl_info self; /* this library */

/* A tool such as javac takes the JVM's options after -J. */
static char **with_agent(int argc, char **argv, bool is_tool) {
  static char **longer;
  longer = calloc((size_t)argc + 2, sizeof *longer);
  if (!longer || !self.dli_fname ||
      asprintf(&longer[1], "%s-agentpath:%s", is_tool ? "-J" : "", self.dli_fname) < 0)
    return NULL;
  longer[0] = argv[0];
  memcpy(longer + 2, argv + 1, (size_t)(argc - 1) * sizeof *argv);
  return longer;
}

/* A JVM that writes a class archive refuses to start with an agent. The text is searched, not
 * parsed, so any doubt costs only the split; a file that it names is such a doubt. */
static bool may_ask_for_an_archive(const char *options) {
  static const char *const signs[] = {"-Xshare:dump",          "DumpSharedSpaces",
                                      "ArchiveClassesAtExit",  "AutoCreateSharedArchive",
                                      "RecordDynamicDumpInfo", "-XX:Flags=",
                                      "-XX:VMOptionsFile="};
  for (size_t i = 0; options && i < sizeof signs / sizeof *signs; i++)
    if (strstr(options, signs[i]))
      return true;
  return false;
}

/* Only a regular file is opened: what we read from a pipe, the JVM would miss. */
static bool file_may_ask_for_an_archive(const char *path) {
  struct stat status;
  FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
  if (!file)
    return true;
  char *line = NULL;
  size_t size = 0;
  bool may = false;
  while (!may && getline(&line, &size, file) >= 0)
    may = may_ask_for_an_archive(line);
  free(line);
  (void)fclose(file);
  return may;
}

/* The launcher has put the words of @files and JDK_JAVA_OPTIONS among these arguments. The other
 * variables and files are read later, by the JVM. */
static bool may_write_an_archive(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    bool names_file = strstr(argv[i], "-XX:Flags=") || strstr(argv[i], "-XX:VMOptionsFile=");
    if (names_file ? file_may_ask_for_an_archive(strchr(argv[i], '=') + 1)
                   : may_ask_for_an_archive(argv[i]))
      return true;
  }
  return may_ask_for_an_archive(getenv("JAVA_TOOL_OPTIONS")) ||
         may_ask_for_an_archive(getenv("_JAVA_OPTIONS"));
}

typedef int launch_function(int, char **, int, const char **, int, const char **, const char *,
                            const char *, const char *, const char *, jboolean, jboolean, jboolean,
                            jint);

INTERPOSED launch_function JLI_Launch;
int JLI_Launch(int argc, char **argv, int tool_argc, const char **tool_argv, int class_count,
               const char **classes, const char *full_version, const char *version,
               const char *program, const char *launcher, jboolean is_tool, jboolean wildcards,
               jboolean windowed, jint policy) {
  launch_function *real = NULL;
  *(void **)&real = next_definition("JLI_Launch");
  if (is_wanted && may_write_an_archive(argc, argv)) {
    is_wanted = false;
    host_withdraw("These are totals: a JVM that writes a class archive refuses agents, and this "
                  "one's options ask for an archive, or name a file of options that may. To split "
                  "them, run without the archive, and give the options as arguments.");
  }
  char **longer = is_wanted ? with_agent(argc, argv, is_tool) : NULL;
  return real(argc + (longer != NULL), longer ? longer : argv, tool_argc, tool_argv, class_count,
              classes, full_version, version, program, launcher, is_tool, wildcards, windowed,
              policy);
}

static bool is_present(void) {
  return dlsym(RTLD_NEXT, "JLI_Launch");
}

static void start(unsigned options) {
  papirts_config config = {
      .size = sizeof config,
      .options = options,
      .host_name = "jvm",
      .host_note = "A collection is one pause, of whatever kind. The JIT's threads, the "
                   "collector's barriers and the wait for a safepoint are counted as mutator. "
                   "The workers of ZGC and Shenandoah are concurrent-gc even during their pauses."};
  papirts_init(NULL, NULL, &config);
  is_wanted = papirts_counting();
  dladdr(&is_wanted, &self);
  for (size_t i = 0; i < sizeof collector_threads / sizeof *collector_threads; i++)
    papirts_threads_adopt(collector_threads[i].prefix, collector_threads[i].phase);
}

const struct preloaded_host jvm_host = {is_present, start};
