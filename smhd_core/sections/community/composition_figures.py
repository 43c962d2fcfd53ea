"""What each group's microbiome is made of, on average."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from smhd_core.cohort.result import Cohort
from smhd_core.content.numbers import is_few, percent
from smhd_core.content.wording import Label, features, group_label, if_weighted, taxon_label
from smhd_core.figures.chart import Chart
from smhd_core.figures.palette import CLADES, PALE
from smhd_core.figures.plot import Plot, styled
from smhd_core.figures.wrapping import wrap

_HEIGHT = 2.5
_VISIBLE = 0.005  # the least mean share, in either group, of a layer


@styled()
def composition(cohort: Cohort) -> Plot:
    """Stacked bars at the highest rank below kingdom, and at genus or else the lowest rank."""
    taxonomy, groups = cohort.table.taxonomy, [group_label(cohort, g) for g in cohort.levels]
    places = np.arange(len(groups))
    known = [r for r in taxonomy.columns if r != "kingdom" and taxonomy[r].ne("").any()]
    lowest = ["genus"] if "genus" in known else known[-1:]
    ranks: list[str | None] = [*dict.fromkeys(known[:1] + lowest)] or [None]
    chart, largest = Chart(cohort), []
    panels = chart.panels(len(ranks), _HEIGHT, xlim=(-0.55, places[-1] + 0.55), ylim=(0, 100))
    for axes, rank, shares in zip(panels, ranks, mean_shares(cohort, ranks), strict=True):
        labels = [_label(name, rank, cohort) for name in shares.index]
        layers, colours = 100 * shares.to_numpy(), CLADES[: len(shares)]
        if (rest := 100 - layers.sum(axis=0)).max() > 1e-6:
            labels, colours = [*labels, Label("All others")], [*colours, PALE]
            layers = np.vstack([layers, rest])
        bars = [
            axes.bar(places, layer, 0.8, top - layer, color=colour, ec="white", lw=0.5)
            for layer, top, colour in zip(layers, layers.cumsum(axis=0), colours, strict=True)
        ]
        names = [wrap(label.text, 1.3 if len(ranks) > 1 else 3.5, 2) for label in labels]
        legend = axes.legend(
            bars[::-1], names[::-1], loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=0.3
        )
        for text, label in zip(legend.texts, labels[::-1], strict=True):
            text.set_fontstyle("italic" if label.italic else "normal")
        title = (rank or features(cohort)[0]).capitalize()
        axes.set(title=title, ylabel="Mean relative abundance (%)")
        axes.set_xticks(places, [wrap(group, 0.58, 4) for group in groups])
        if len(shares):
            both = " and ".join(
                f"{percent(s)} in {g}" for g, s in zip(groups, shares.iloc[0], strict=True)
            )
            largest.append(f" The largest {title.lower()} is {labels[0].text}: {both}.")
    return chart.finish(
        "composition",
        "Mean composition of the analysed samples, before any filter and adjusted for nothing. "
        "Layers are in the legend's order. “All others” holds what is scarcer, unnamed at that "
        "rank, or found in only one to four people of a group."
        + if_weighted(cohort, "The means use the survey weights."),
        f"Stacked bars of the mean composition of {' and '.join(groups)}.{''.join(largest)}",
    )


def mean_shares(cohort: Cohort, ranks: list[str | None]) -> Iterator[pd.DataFrame]:
    """For each rank from the top, its largest clades (rows) by groups. None means the features.

    A mean over one to four carriers would tell of their values. So no such clade is given, and
    neither can one be had by subtracting those that are from a layer of the rank above.
    """
    people = cohort.analysed
    table = cohort.table.only(people.group.index)
    shares, subjects = table.shares().tocsc(), people.subject[people.group.index]
    sides = {g: people.group.eq(g).to_numpy() for g in cohort.levels}
    weights = {group: own * people.weights.to_numpy() for group, own in sides.items()}
    means = pd.DataFrame({group: own @ shares / own.sum() for group, own in weights.items()})

    def is_safe(members: np.ndarray) -> bool:
        carried = shares[:, members].sum(axis=1) > 0
        return not any(is_few(subjects[carried & own].nunique()) for own in sides.values())

    above = np.full(len(means), "")  # each feature's layer at the rank above
    for rank in ranks:
        names = np.asarray(table.taxonomy[rank] if rank else table.taxonomy.index)
        clades = means.groupby(names).sum().drop("", errors="ignore")
        sizes = clades[clades.max(axis=1) >= _VISIBLE].sum(axis=1).sort_values(ascending=False)
        given = list(islice((name for name in sizes.index if is_safe(names == name)), len(CLADES)))
        for layer in np.unique(above):
            for name in [name for name in given[::-1] if layer in above[names == name]]:
                if not is_safe((above == layer) & ~np.isin(names, given)):
                    given.remove(name)
        above = np.where(np.isin(names, given), names, "")
        yield clades.loc[given]


def _label(name: str, rank: str | None, cohort: Cohort) -> Label:
    if rank is None:
        return taxon_label(name, cohort)
    text = name.replace("_", " ")
    return Label(text, rank == "genus" and text.isalpha())  # codes and bins stay upright
