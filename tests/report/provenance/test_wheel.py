import subprocess
import sys
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

from smhd_core.report.provenance.manifest import read_manifest
from smhd_core.report.provenance.wheel import own_wheel

ITS_OWN = """
import sys, smhd_core
from smhd_core.report.provenance.software import running_software
from smhd_core.report.provenance.wheel import own_wheel

assert smhd_core.__file__.startswith(sys.argv[1])
assert own_wheel() == open(sys.argv[2], "rb").read()
print(running_software().source_sha256)
"""


def test_it_holds_every_file_that_the_project_builds_into_a_wheel():
    builder = WheelBuilder(str(Path(__file__).parents[3]))
    built = {Path(each.distribution_path).as_posix() for each in builder.recurse_included_files()}
    packed = ZipFile(BytesIO(own_wheel())).namelist()
    assert {name for name in packed if ".dist-info/" not in name} == built


@pytest.mark.slow
def test_pip_installs_it_as_the_smhd_that_built_the_report(moved, tmp_path):
    manifest, target = read_manifest(moved / "report"), tmp_path / "installed"
    wheel = moved / "report" / manifest.wheel
    assert manifest.wheel in (moved / "report" / "requirements.txt").read_text()
    offline = ["--no-index", "--no-deps", "--no-compile", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, wheel], check=True)
    command = [sys.executable, "-c", ITS_OWN, target, wheel]
    said = subprocess.check_output(command, cwd=target, text=True)
    assert said.strip() == manifest.software.source_sha256
