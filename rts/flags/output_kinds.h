/* The outputs that a run can write. */
#ifndef PAPIRTS_OUTPUT_KINDS_H
#define PAPIRTS_OUTPUT_KINDS_H

/* The formats in which a flag writes the report to a file. A row is X(KIND, writer, flag, help),
 * where `writer` is a function in a file of its own in rts/report/; see report/writers.h. */
#define REPORT_FORMATS(X)                                                                          \
  X(JSON, report_write_json, "--papi-json=",                                                       \
    "Write the report as JSON. In a FILE, %n is the program's name, %p its pid, %h the hostname "  \
    "and %% a percent sign.")

#define OUTPUT_ENUMERATOR(kind, writer, flag, help) OUTPUT_##kind,
enum output_kind {
  OUTPUT_SUMMARY,
  REPORT_FORMATS(OUTPUT_ENUMERATOR) OUTPUT_PROFILE, /* this and the next are the monitor's */
  OUTPUT_TRACE,
  OUTPUT_KINDS
};
#undef OUTPUT_ENUMERATOR

#endif
