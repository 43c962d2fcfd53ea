"""The fixed part of the page."""

import json
from inspect import getdoc

from htmltools import HTMLDependency, Tag, TagList, tags
from shiny import ui

from smhd_core.app.sources import DEMO, TITLES, UPLOAD, Operator, public_sources
from smhd_core.report.provenance.resolving import locations

_PURPOSE = "How much of a health gap would close if two groups' microbiomes were the same?"
_STEPS = {
    "Data": "Abundances, and a sheet of each sample's group and health.",
    "Cohort and matching": "Who is included, and how alike the groups are made.",
    "Association": "Whether the groups' microbiomes differ at all.",
    "Disparity": "How much of the gap runs through the microbiome, and through which taxa.",
}
# Displaces Shiny's spinners, whose inline script the page's security policy would refuse.
_NO_SPINNERS = HTMLDependency("shiny-busy-indicators", "999")
_EXAMPLE = {
    "source": DEMO,
    "group": "region",
    "reference@region": "Coast",
    "comparison@region": "Highland",
    "outcome": "BMI",
    "match": True,
    "match.covariates": ["age", "sex"],
}


def page(operator: Operator) -> TagList:
    panels = {
        "data": _data_panel(operator),
        "cohort": _result_panel("cohort"),
        "association": _result_panel("association"),
        "disparity": _result_panel("overview", "disparity", "robustness"),
    }
    tabs = [
        tags.button(title, type="button", data_panel=name, aria_current=str(name == "data").lower())
        for title, name in zip(_STEPS, panels, strict=True)
    ]
    sections = [
        tags.section(panel, id=f"panel-{name}", hidden=name != "data")
        for name, panel in panels.items()
    ]
    head = ui.head_content(
        tags.title("smhd"),
        tags.meta(name="viewport", content="width=device-width, initial-scale=1"),
        tags.link(rel="icon", href="data:,"),
        tags.link(rel="stylesheet", href="static/report.css"),
        tags.link(rel="stylesheet", href="static/app.css"),
        tags.script(src="static/app.js", defer=True),
        tags.script(src="static/connection.js", defer=True),
    )
    question = tags.aside(
        tags.h2("Your question", id="question", tabindex=-1),
        tags.div(tags.button("Go to the panels", type="button", data_field="tabs"), class_="skip"),
        tags.div(id="form-question"),
        tags.p("Its choices will come from your data's own columns.", class_="help unread"),
    )
    to_question = tags.button("Go to your question", type="button", data_field="question")
    main = tags.main(
        tags.nav(*tabs, id="tabs", tabindex=-1),
        _status_bar(),
        tags.div(to_question, class_="skip"),
        tags.div(id="form-shown"),
        *sections,
    )
    delete = tags.button("Delete my data now", type="button", id="delete", class_="button")
    header = tags.header(tags.h1("smhd"), tags.p(_PURPOSE), delete)
    return TagList(head, _NO_SPINNERS, header, tags.div(question, main, class_="columns"))


def _status_bar() -> Tag:
    def action(label: str, name: str) -> Tag:
        return tags.button(label, type="button", data_action=name, class_="button")

    return tags.div(
        tags.div(
            tags.p(id="connection"),
            ui.output_ui("status"),
            tags.p(id="notice"),
            role="status",
            tabindex=-1,
        ),
        action("Cancel", "cancel"),
        action("Try again", "resume"),
        ui.output_ui("downloads"),
        class_="bar",
    )


def _data_panel(operator: Operator) -> Tag:
    cards = [
        _card(
            UPLOAD,
            "Your own files",
            "CSV, Excel, BIOM, QIIME 2, MetaPhlAn, Kraken, HUMAnN, mothur or R objects. "
            "Or a study file that you saved.",
        )
    ]
    for name, adapter in sorted(public_sources().items(), key=lambda each: each[0] != DEMO):
        about = (getdoc(adapter) or "").partition(". ")[0].rstrip(".")
        is_local = locations(adapter) <= {*operator.settings.get(name, ())}
        note = "" if is_local else " Choosing it starts a download."
        cards.append(_card(name, TITLES.get(name, name), f"{about}.{note}"))
    example = tags.button(
        "See an example: BMI in Highland against Coast",
        type="button",
        data_choose=json.dumps(_EXAMPLE),
        class_="button example",
    )
    return tags.div(
        tags.ol(*(tags.li(tags.b(step), words) for step, words in _STEPS.items()), class_="steps"),
        tags.h2("Start from"),
        tags.div(*cards, class_="cards"),
        example,
        tags.div(id="form-files", data_most_bytes=operator.upload_bytes),
        tags.p(
            f"Up to {operator.upload_bytes / 2**20:,.0f} MiB in all. Your files go only to the "
            "computer that runs this app, and are deleted "
            f"{operator.keep_minutes:g} minutes after you close this page.",
            class_="help limit",
        ),
        tags.div(id="form-reading"),
        ui.output_ui("read"),
    )


def _card(source: str, title: str, about: str) -> Tag:
    choice = json.dumps({"source": source})
    return tags.button(tags.b(title), about, type="button", data_choose=choice, data_source=source)


def _result_panel(*outputs: str) -> Tag:
    empty = tags.p("Results appear here, for your present choices only.", class_="empty")
    return tags.div(*map(ui.output_ui, outputs), empty, class_="result")
