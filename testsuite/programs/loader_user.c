/* Starts threads while the loader is in use. With -DPLUGIN it is a library whose constructor waits
 * for a thread that starts another; the program loads the library that its argument names. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static void *start_and_join(void *again) {
  pthread_t thread;
  if (again) {
    pthread_create(&thread, NULL, start_and_join, *(void **)again);
    pthread_join(thread, NULL);
  }
  return NULL;
}

static void *once = NULL;

#ifdef PLUGIN
__attribute__((constructor)) static void construct(void) {
  void *twice = &once;
  start_and_join(&twice);
}
#else
int main(int argc, char **argv) {
  void *library = dlopen(argv[argc - 1], RTLD_NOW);
  start_and_join(&once);
  const char *error = dlerror();
  printf("%s, %s\n", library ? "loaded" : "not loaded", error ? error : "no error");
}
#endif
