"""Rates as Markdown, and the page that holds them."""

import re
from dataclasses import dataclass

import numpy as np

LEAST_COVERAGE, MOST_FALSE_ALARMS, MOST_FDR = 0.905, 0.09, 0.08
COVERAGES = ("mdm", "odm", "rdm", "mediator_parts", "worst_part", "worst_path")
USUAL = ("truth", "mdm", "odm", "rdm", "width", "omd", "cmd", "fdr", "found")
HEADINGS = {
    "truth": "True MDM",
    "bias": "Bias",
    "mdm": "Covers MDM",
    "mediator_parts": "MDMj, mediators",
    "worst_part": "MDMj, worst taxon",
    "worst_path": "Worst path",
    "width": "Width",
    "own_width": "Own-data width",
    "disagrees": "Said to disagree",
    "found": "Found",
    "oracle": "Oracle's OMD",
}


@dataclass(frozen=True)
class Row:
    label: str
    rates: dict
    published: dict | None = None


@dataclass(frozen=True)
class Results:
    rows: list[Row]
    columns: tuple[str, ...] = USUAL
    note: str = ""


def is_false_alarm(column, rates):
    if column == "cmd":
        return rates["mediators"] == 0
    return column in ("omd", "oracle") and abs(rates["truth"]) < 1e-9


def misses(column, rates):
    if column in COVERAGES:
        return rates[column] < LEAST_COVERAGE
    if column == "fdr":
        return rates[column] > MOST_FDR
    return is_false_alarm(column, rates) and rates[column] > MOST_FALSE_ALARMS


def markdown(results, replicates, seconds):
    headings = ["Scenario", *(HEADINGS.get(column, column.upper()) for column in results.columns)]
    lines = [headings, ["---", *["--:"] * len(results.columns)]]
    lines += [[row.label, *(_cell(row, each) for each in results.columns)] for row in results.rows]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    error = np.sqrt(0.05 * 0.95 / replicates)
    run = f"{replicates:,} studies a row, Monte Carlo SE {error:.3f}; {seconds:.0f} CPU seconds."
    return "\n".join(filter(None, [table + "\n", _means(results.rows), results.note, run]))


def rewrite(page, name, text):
    """The page with `text` between the comments that carry `name`."""
    block = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    if not block.search(page):
        raise ValueError(f"The page has no <!-- {name} --> followed by <!-- end -->.")
    return block.sub(lambda found: f"{found[1]}{text}\n{found[2]}", page)


def _cell(row, column):
    both = [row.rates, row.published] if row.published and column != "truth" else [row.rates]
    return " / ".join(filter(None, (_number(column, each) for each in both)))


def _number(column, rates):
    value = rates.get(column, np.nan)
    if np.isnan(value):
        return ""
    if column == "truth" and abs(value) < 1e-9:
        return "0"
    text = f"{value:.2f}".replace("-0.00", "0.00").replace("-", "−")
    return f"**{text}**" if misses(column, rates) else text


def _means(rows):
    rates = [row.rates for row in rows]
    coverage = np.mean([each[column] for each in rates for column in ("mdm", "odm", "rdm")])
    alarms = [each[test] for each in rates for test in ("omd", "cmd") if is_false_alarm(test, each)]
    fdr = np.nanmean([each["fdr"] for each in rates])
    return f"Means: coverage {coverage:.3f}, false alarms {np.mean(alarms):.3f}, FDR {fdr:.3f}."
