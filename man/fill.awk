# Fills a template. The files before it are read by tables.awk or header.awk, which add to part[].
# A line that is just @NAME@ becomes part["NAME"]; @VERSION@ and @DATE@ are replaced anywhere.

# Text as roff must have it, so that options and code can be copied from the page.
function roff(text,    result, i, letter) {
  result = ""
  for (i = 1; i <= length(text); i++) {
    letter = substr(text, i, 1)
    result = result (letter in escapes ? escapes[letter] : letter)
  }
  return (result ~ /^\./ ? "\\&" : "") result
}

function add(name, line) {
  part[name] = part[name] line "\n"
}

BEGIN {
  escapes["\\"] = "\\e"
  escapes["-"] = "\\-"
  escapes["'"] = "\\(aq"
  escapes["`"] = "\\(ga"
  escapes["\""] = "\\(dq"
}

FILENAME ~ /\.in$/ && /^@[A-Z]+@$/ {
  name = substr($0, 2, length($0) - 2)
  if (!(name in part)) {
    print FILENAME ":" FNR ": there is nothing to put for " $0 >"/dev/stderr"
    exit 1
  }
  printf "%s", part[name]
  next
}

FILENAME ~ /\.in$/ {
  gsub(/@VERSION@/, version)
  gsub(/@DATE@/, date)
  print
  next
}
