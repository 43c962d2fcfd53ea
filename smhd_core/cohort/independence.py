"""Whether each sample is from another person. Counting one several times gives false certainty.

A run stops where a column's levels agree in profiles and fixed traits as one person's samples do.
Where they agree less, or differ in sex or age, they are taken for relatives and get a caution.
"""

from dataclasses import replace

from smhd_core.cohort.copies import cluster_copies
from smhd_core.cohort.participants import Participants
from smhd_core.cohort.recurrence import (
    on_relatives,
    recurring_people,
    sketch,
    undeclared_recurrence,
)
from smhd_core.cohort.remarks import Remarks
from smhd_core.table import Samples, Table


def check_independence(
    samples: Samples, table: Table, people: Participants, outcome: str
) -> tuple[Participants, Remarks, tuple[str, ...]]:
    """Stop where people recur unannounced, and put any few copies of samples in clusters.

    Also gives any lesser doubt, and the column behind it.
    """
    profiles = sketch(table)
    found = undeclared_recurrence(samples, profiles, people, outcome)
    if found and found.is_person and found.merit:
        raise recurring_people(found, len(profiles))
    cluster, remarks = cluster_copies(table, profiles, people, samples.subject)
    if found and found.is_person and not remarks.cautions:  # copies share measurements too
        raise recurring_people(found, len(profiles))
    people = replace(people, cluster=cluster)
    if found and not found.is_person:
        return people, on_relatives(found) + remarks, (found.column,)
    return people, remarks, ()
