import os
import subprocess
import sys

from tests.support.servers import ROOT


def test_results_are_utf8_whatever_the_locale(tmp_path):
    settings = {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT), "ROADRISK_DB": "store.db"}
    command = [sys.executable, "-m", "roadrisk", "sql", "SELECT '車' AS a", "--format", "csv"]
    done = subprocess.run(command, capture_output=True, cwd=tmp_path, env=os.environ | settings)
    assert done.stdout.decode().split() == ["a", "車"], done.stderr
