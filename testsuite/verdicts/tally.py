"""Counts words in a dictionary. Under -I, nothing can fix the seed of its hashes. The argument is how often."""

import sys


def count_words(rounds):
    tally = dict.fromkeys((f"word{number}" for number in range(500)), 0)
    for _ in range(rounds):
        for word in tally:
            tally[word] += 1
    return sum(tally.values())


print(count_words(int(sys.argv[1])))
