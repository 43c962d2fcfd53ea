"""What commands write to a redirected stream."""

import os
import subprocess
import sys


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "SMHD_CACHE": str(tmp_path / "東京")}

    def smhd(*arguments):
        command = [sys.executable, "-m", "smhd_core", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")

    assert "東京" in smhd("cache").stdout
    assert "Łódź.yaml" in smhd("analyze", "Łódź.yaml").stderr
