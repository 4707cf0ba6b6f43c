import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("options", [[], ["--q8_0"]])
def test_gpt2_gives_numpys_tokens(options):
    example = Path(__file__).parents[2] / "examples/gpt2.py"
    lines = subprocess.check_output([sys.executable, example, *options], text=True).splitlines()
    ours, numpys = (line.split()[1:] for line in lines)
    assert ours == numpys
    assert len(set(ours)) > 1
