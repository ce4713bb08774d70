# Turns the rows that tables.c prints into parts of the manual page and of the completion.

function prose(text) {
  sub(/ +$/, "", text)
  return roff(text)
}

function definition(part_name) {
  add(part_name, ".TP\n\\fB" roff($3) "\\fI" roff($4) "\\fR\n" prose($5))
}

# What a value is completed with, as completion.bash.in names it. A row gives a <kind> or choices.
function values() {
  if ($6 ~ /^<.*>$/) return substr($6, 2, length($6) - 2)
  if ($6 != "") return "words " $6
  return $4 == "" ? "none" : "text"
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
