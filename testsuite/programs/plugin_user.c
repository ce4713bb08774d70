/* Loads a plugin, uses it on a thread, and unloads it before that thread ends. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static void *use(void *path) {
  void *plugin = dlopen(path, RTLD_NOW), (*start)(void) = NULL;
  *(void **)&start = dlsym(plugin, "plugin_start");
  start();
  dlclose(plugin);
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t thread;
  pthread_create(&thread, NULL, use, argv[argc - 1]);
  pthread_join(thread, NULL);
  puts("done");
  return 0;
}
