/* Stands in for another version of libpapi: it has the same symbols under another file name. */
int PAPI_library_init(int version);

int PAPI_library_init(int version) {
  return version == 1 ? version : -1;
}
