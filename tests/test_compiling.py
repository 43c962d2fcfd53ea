import os
import subprocess
import sys

import pytest

SCRIPT = """
from smhd_core.community.compiling import kernel
from smhd_core.progress import listening

@kernel("a square")
def square(x):
    return x * x

with listening(lambda step, done, total: done or print(step)):
    print(square(3))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="numba's folder is moved by XDG_CACHE_HOME")
@pytest.mark.parametrize("home_is_writable", [True, False])
def test_a_read_only_install_compiles_once_and_says_so(tmp_path, home_is_writable):
    (tmp_path / "script.py").write_text(SCRIPT)
    (blocked := tmp_path / "__pycache__").touch()  # a file in a folder's place stops even root
    environment = {
        **{name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"},
        "XDG_CACHE_HOME": str(tmp_path / "home" if home_is_writable else blocked),
        "SMHD_CACHE": str(tmp_path / "cache"),
    }

    def run():
        command = [sys.executable, tmp_path / "script.py"]
        return subprocess.check_output(command, env=environment, text=True).splitlines()

    assert run() == ["Compiling a square (first run only)", "9"]
    assert run() == ["9"]


def test_a_notebook_does_not_wait_for_numba_until_it_needs_it():
    code = "import sys, smhd_core.report.comparison; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
