"""The examples' study files, on local copies of their data."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from smhd_core import load_study

EXAMPLES = Path(__file__).parents[1] / "examples"


def local_example(name, shared, folder, **changes):
    settings = yaml.safe_load((EXAMPLES / name / "study.yaml").read_text("utf-8"))
    cmd = shared / "data/cmd"
    for dataset in settings["datasets"].values():
        if dataset.get("adapter") == "cmd":
            dataset |= {"mirror": cmd / "hub", "metadata": cmd / "sampleMetadata_3.2.3.rda"}
        elif dataset.get("adapter") == "nhanes":
            dataset["mirror"] = shared / "data/nhanes"
        elif dataset.get("adapter") == "agp":
            agp = shared / "data/agp"
            dataset |= {"abundance": agp / "usa_genus_counts.biom", "metadata": agp / "usa_map.txt"}
        elif name == "migration":
            dataset["abundance"] = shared / "data/imp" / dataset["abundance"]
            dataset["metadata"] = [str(shared / "data/imp" / each) for each in dataset["metadata"]]
        else:
            dataset |= {
                key: shared / "data/hmp2" / dataset[key] for key in ("abundance", "metadata")
            }
        if dataset.get("adapter") == "humann":
            dataset["abundance"] = _pathways_for_hmp2(shared, folder)
        dataset |= {key: str(value) for key, value in dataset.items() if isinstance(value, Path)}
    settings["comparisons"] = [each | changes for each in settings["comparisons"]]
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(settings))
    return load_study(folder / f"{name}.yaml")


def _pathways_for_hmp2(shared, folder):
    """The real HUMAnN table has 16 samples, too few. Each HMP2 sample gets a mixture of them."""
    real = shared / "data/formats/humann/example_HUMAnN_MetaCyc_abund.tsv"
    pathways = pd.read_csv(real, sep="\t", index_col=0).head(600)
    species = pd.read_csv(shared / "data/hmp2/HMP2_taxonomy.tsv", sep="\t", index_col=0)
    mixture = species.iloc[:, :16].to_numpy().T + np.random.default_rng(1).random(
        (16, len(species))
    )
    table = pd.DataFrame(
        pathways.to_numpy() @ mixture, pathways.index, species.index + "_Abundance"
    )
    table.to_csv(folder / "pathabundance_relab.tsv", sep="\t", float_format="%.5g")
    return folder / "pathabundance_relab.tsv"
