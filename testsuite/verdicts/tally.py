"""Counts words in a dictionary. Under -I, nothing can fix the seed of its hashes. The argument is how often."""

import sys

tally = dict.fromkeys((f"word{number}" for number in range(16)), 0)
for _ in range(int(sys.argv[1])):
    for word in tally:
        tally[word] += 1
print(sum(tally.values()))
