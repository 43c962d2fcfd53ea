"""Small copies of the public cohorts' layouts."""

import json
import lzma
import struct
from zipfile import ZipFile

import numpy as np
import pandas as pd
import rdata

GENUS = "k__Bacteria|p__Firmicutes|c__Clostridia|o__Clostridiales|f__Lachnospiraceae|g__Blautia"
NO_ANTIBIOTICS = "I have not taken antibiotics in the past year."


def _integers(*values):
    return struct.pack(f">{len(values)}i", *values)


def _string(text):
    return _integers(0x8009, len(text.encode())) + text.encode()


def _strings(texts):
    return _integers(16, len(texts)) + b"".join(map(_string, texts))


def _pairlist(**members):
    cells = (_integers(0x402, 1) + _string(name) + value for name, value in members.items())
    return b"".join(cells) + _integers(254)


def write_matrix(path, frame):
    """A named numeric matrix, as R's save() writes it."""
    names = _integers(19, 2) + _strings(frame.index) + _strings(frame.columns)
    attributes = _pairlist(dim=_integers(13, 2, *frame.shape), dimnames=names)
    matrix = _integers(0x20E, frame.size) + frame.to_numpy(">f8").tobytes("F") + attributes
    content = b"RDX2\nX\n" + _integers(2, 0x40100, 0x20300) + _pairlist(**{path.stem: matrix})
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lzma.compress(content, preset=0))


def add_profile(hub, study, date, frame, data="relative_abundance"):
    path = hub / "curatedMetagenomicData" / date / study / f"{date}.{study}.{data}.rda"
    write_matrix(path, frame)


def stacked(percent_by_sample):
    """All seven ranks of some species of one genus."""
    species = pd.DataFrame(percent_by_sample).fillna(0).rename(lambda s: f"{GENUS}|s__Blautia_{s}")
    steps = GENUS.split("|")
    above = {"|".join(steps[: depth + 1]): species.sum() for depth in range(len(steps))}
    return pd.concat([pd.DataFrame(above).T, species])


def write_cmd(folder):
    """Two studies that share the sample ID `S1`. The first has two dates."""
    rows = [("Ada_2020", "S1"), ("Ada_2020", "S2"), ("Bo_2021", "S1"), ("Bo_2021", "S3")]
    sheet = pd.DataFrame(rows, columns=["study_name", "sample_id"], dtype="string[python]")
    sheet["subject_id"] = pd.array(["p1", "p2", "p3", "p4"], dtype="string[python]")
    sheet.columns = sheet.columns.astype(object)
    rdata.write_rda(folder / "metadata.rda", {"sampleMetadata": sheet})
    hub = folder / "hub"
    add_profile(hub, "Ada_2020", "2021-03-31", stacked({"S1": {"old": 100}, "S2": {"old": 100}}))
    newer = {"S2": {"obeum": 100}, "S1": {"obeum": 40, "wexlerae": 60}}
    add_profile(hub, "Ada_2020", "2021-10-14", stacked(newer))
    other = {"S1": {"hansenii": 75, "obeum": 25}, "S3": {"hansenii": 100}}
    add_profile(hub, "Bo_2021", "2021-03-31", stacked(other))
    return {"mirror": hub, "metadata": folder / "metadata.rda"}


def biom_json(counts_by_sample, lineages=True):
    counts = pd.DataFrame(counts_by_sample).fillna(0)
    rows = [
        {
            "id": name,
            "metadata": {"taxonomy": ["k__Bacteria", f"g__G{name[:4]}"]} if lineages else None,
        }
        for name in counts.index
    ]
    table = {
        "format": "Biological Observation Matrix 1.0.0",
        "matrix_type": "dense",
        "shape": counts.shape,
        "rows": rows,
        "columns": [{"id": name, "metadata": None} for name in counts.columns],
        "data": np.asarray(counts).tolist(),
    }
    return json.dumps(table)


def survey_map(answers_by_sample):
    """A map of healthy adults, but for the answers given."""
    healthy = {
        "body_site": "UBERON:feces",
        "country": "USA",
        "sex": "female",
        "age_years": "40",
        "bmi": "25",
        "height_cm": "200",
        "weight_kg": "100",
        "ibd": "I do not have this condition",
        "diabetes": "I do not have this condition",
        "antibiotic_history": NO_ANTIBIOTICS,
    }
    rows = [
        {"#SampleID": sample, "host_subject_id": f"person {place}", **healthy, **answers}
        for place, (sample, answers) in enumerate(answers_by_sample.items())
    ]
    return pd.DataFrame(rows).to_csv(sep="\t", index=False)


def write_zip(path, members):
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def profiles(table, name=lambda feature: feature.rpartition("_")[2]):
    """Each sample's abundances that are not zero."""
    values = table.to_frame()
    return {
        sample: {name(feature): value for feature, value in row.items() if value}
        for sample, row in values.iterrows()
    }
