# Turns the rows that tables.c prints into parts of the manual page and of the completion.

function prose(text) {
  sub(/ +$/, "", text)
  return roff(text)
}

function definition(part_name) {
  add(part_name, ".TP\n\\fB" roff($3) "\\fI" roff($4) "\\fR\n" prose($5))
}

# What a value is completed with: file, folder, event, or the words of a help text that has
# "a (the default), b or c".
function values(    choices) {
  if (match($5, /[a-z+]+ \(the default\)(, [a-z+]+)* or [a-z+]+/)) {
    choices = substr($5, RSTART, RLENGTH)
    gsub(/ \(the default\)|,/, "", choices)
    sub(/ or /, " ", choices)
    return "words " choices
  }
  if ($4 ~ /^\[?FILE\]?$/) return "file"
  if ($4 == "DIR") return "folder"
  if ($4 == "FLAGS" && $5 ~ /PAPIRTS/) return "flag"
  if ($4 == "NAME" && $5 ~ /event/) return "event"
  return $4 == "" || $4 ~ /^\[=/ ? "none" : "text"
}

function completion(owner) {
  add("COMPLETIONS", owner " " $3 " " values())
}

BEGIN { FS = "\t" }

$1 == "command" {
  usage = "\\fBpapirts " roff($3) "\\fR" ($4 == "" ? "" : " " roff($4))
  add("SYNOPSIS", usage "\n.br")
  add("COMMANDS", ".SS " roff($3) "\n" usage "\n.PP\n" prose($5))
  completion("command")
}

$1 == "option" {
  definition("COMMANDS")
  completion($2 "-option")
}

$1 == "flag" {
  definition("FLAGS")
  completion("flag")
}

$1 == "event" {
  definition("EVENTS")
  completion("event")
}
