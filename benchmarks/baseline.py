"""The R package's speed on this machine, without R.

SparseMCMM 2.1.1 took 7.1 CPU seconds for one split fit of China–USA (328 pairs, 25 species) in
a run where the loop below took 0.34. So one split fit counts as 21 of these loops.
"""

from functools import cache
from time import process_time

from benchmarks.timing import fastest

LOOPS_IN_A_SPLIT_FIT = 21


@cache
def loop_seconds():
    """CPU seconds. The fastest of several loops, so that a busy machine does not flatter us."""
    return fastest(lambda: sum(i * i for i in range(10**7)), process_time, patience=2)


def r_split_fit_seconds():
    return LOOPS_IN_A_SPLIT_FIT * loop_seconds()
