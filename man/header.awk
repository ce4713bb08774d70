# Turns the public headers into the body of papirts(3). A comment at the margin is prose, and is put
# under the declarations that follow it; one that starts with "---- Title ----" opens a section.

function paragraph() {
  return part["API"] ~ /\.SS [^\n]*\n$/ ? "" : ".PP\n"
}

function end_entry() {
  if (code != "") add("API", paragraph() ".nf\n" code ".fi")
  if (code != "" && comment != "") add("API", ".RS 4\n" comment ".RE")
  else if (comment != "") add("API", paragraph() substr(comment, 1, length(comment) - 1))
  code = comment = ""
}

function take_comment(text) {
  in_comment = text !~ /\*\/$/
  sub(/ *\*\/$/, "", text)
  sub(/^(\/\*| \*) */, "", text)
  if (text ~ /^---- .* ----$/) add("API", ".SS " roff(substr(text, 6, length(text) - 10)))
  else if (text != "") comment = comment roff(text) "\n"
  else if (in_comment) comment = comment ".sp\n"
}

function take_code(text) {
  if (sub(/^PAPIRTS_API /, "", text)) {
    in_function = 1
    match(text, /papirts_[a-z0-9_]+\(/)
    add("NAMES", substr(text, RSTART, RLENGTH - 1) ",")
  } else if (in_function) {
    text = substr(text, length("PAPIRTS_API ") + 1)
  }
  code = code (in_function ? "\\fB" roff(text) "\\fR" : roff(text)) "\n"
  if (text ~ /;$/) in_function = 0
}

FNR == 1 { add("API", ".SS <" substr(FILENAME, index(FILENAME, "/") + 1) ">") }

in_comment || /^\/\*/ {
  if (code != "") end_entry()
  take_comment($0)
  next
}

/^$|^#|^extern "C"|^}$/ {
  end_entry()
  next
}

{ take_code($0) }
