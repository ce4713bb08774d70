# Counts words in a hash, which Ruby seeds afresh in each process. The argument is how often.
words = (1..16).map { |number| "word#{number}" }
tally = Hash.new(0)
Integer(ARGV[0]).times { words.each { |word| tally[word] += 1 } }
puts tally.values.sum
