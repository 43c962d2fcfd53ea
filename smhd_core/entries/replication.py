"""`taxa: {from: name}`, turned into what the other comparison modelled."""

from smhd_core.cohort import Cohort, build_cohort
from smhd_core.cohort.taxa import filter_taxa
from smhd_core.datasets.registry import open_dataset
from smhd_core.errors import InputError, concerning, unknown
from smhd_core.study.cohort import PAPER_TAXA
from smhd_core.study.schema import Comparison, Study
from smhd_core.taxon_names import is_local


def with_discovered_taxa(study: Study) -> list[Comparison]:
    """The study's comparisons, with `taxa.names` filled in wherever `taxa.from` asks for it."""
    comparisons = {each.name: each for each in study.comparisons}
    chains = [_chain(name, comparisons) for name in comparisons]
    cohorts: dict[str, Cohort] = {}
    for replication, discovery, *_ in sorted(
        (chain for chain in chains if len(chain) > 1), key=len
    ):
        source = comparisons[discovery]
        if discovery not in cohorts:
            with concerning(f"Comparison {discovery!r}"):
                adapter = open_dataset(study, source.dataset)
                cohorts[discovery] = build_cohort(
                    adapter, adapter.samples(), source, seed=study.seed
                )
        with concerning(f"Comparison {replication!r}"):
            comparisons[replication] = _with_taxa_of(
                comparisons[replication], source, cohorts[discovery]
            )
    return list(comparisons.values())


def _chain(name: str, comparisons: dict[str, Comparison]) -> list[str]:
    """A comparison, the one that it takes its taxa from, and so on."""
    chain = [name]
    while (taxa := comparisons[chain[-1]].taxa).from_ is not None and not taxa.names:
        with concerning(f"Comparison {chain[-1]!r}: taxa > from"):
            if taxa.from_ not in comparisons:
                raise unknown("comparison", taxa.from_, comparisons)
            if taxa.from_ in chain:
                circle = " → ".join([*chain[chain.index(taxa.from_) :], taxa.from_])
                raise InputError(
                    f"The taxa are taken in a circle ({circle}). One must choose its own."
                )
        chain.append(taxa.from_)
    return chain


def _with_taxa_of(replication: Comparison, discovery: Comparison, cohort: Cohort) -> Comparison:
    asked, rank = replication.taxa, cohort.taxa.rank
    if asked.rank and rank and asked.rank != rank:
        raise InputError(
            f"It asks for the rank {asked.rank}, but {discovery.name!r} has {rank}.",
            "Taxa of different ranks are never matched: give both one rank.",
        )
    is_foreign = replication.dataset != discovery.dataset
    shares, is_whole = cohort.taxa.shares, cohort.taxa.is_whole
    if is_whole:  # then the names serve only the paper's model
        in_comparison = (cohort.analysed.group == cohort.comparison).to_numpy(bool)
        shares = filter_taxa(cohort.community, in_comparison, PAPER_TAXA)[0]
    # Marked with its table, "OTU 1" matches no other table's "OTU 1".
    names = tuple(
        f"{name} in {discovery.dataset}" if is_foreign and is_local(name) else name
        for name in shares.columns
    )
    changes = {"names": names, "rank": rank or asked.rank, "whole": is_whole or asked.whole}
    taxa = asked.model_copy(update=changes)
    return replication.model_copy(update={"taxa": taxa})
