"""The code that README.md and docs/ show is compiled, or run."""

import contextlib
import io
import json
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
COMMAND = Path(sys.executable).with_name("temper")
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    page: str
    line: int
    language: str
    code: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def read_blocks(page):
    text = page.read_text("utf-8")
    for found in FENCE.finditer(text):
        line = text.count("\n", 0, found.start(2)) + 1
        yield Block(page.name, line, found[1], textwrap.dedent(found[2]))


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = [block for page in PAGES for block in read_blocks(page)]


def blocks_in(*languages):
    return [block for block in BLOCKS if block.language in languages]


def test_every_block_is_of_a_language_that_is_checked_or_is_data():
    known = {"python", "c", "cpp", "sh", "console", "json", "csv", "text"}
    assert [str(block) for block in BLOCKS if block.language not in known] == []


@pytest.mark.parametrize("block", blocks_in("python"), ids=str)
def test_python_prints_what_it_says(block, tmp_path, monkeypatch):
    program = compile("\n" * (block.line - 1) + block.code, block.page, "exec")
    if "import torch" in block.code:
        torch = pytest.importorskip("torch")
        if "cuda" in block.code and not torch.cuda.is_available():
            pytest.skip("it is only compiled, for want of a CUDA device")
    monkeypatch.chdir(tmp_path)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(program, {})
    assert printed.getvalue().splitlines() == re.findall("# Prints (.*)", block.code)


@pytest.mark.parametrize(
    ("language", "compiler", "names"),
    [
        ("c", ["cc", "-xc", "-std=c99"], "manual_names.h"),
        ("cpp", ["c++", "-xc++", "-std=c++20"], "manual_names.hpp"),
    ],
)
def test_fragments_compile(language, compiler, names):
    # tests/api/install_test.sh builds and runs the README's whole program.
    fragments = [block for block in blocks_in(language) if block.page != "README.md"]
    assert fragments
    source = "".join(
        f'void fragment_{i}(void) {{\n#line {block.line} "{block.page}"\n{block.code}}}\n'
        for i, block in enumerate(fragments)
    )
    flags = ["-fsyntax-only", "-Werror", f"-I{ROOT}/include", "-include", HERE / names]
    subprocess.run([*compiler, *flags, "-"], input=source, text=True, check=True)


@pytest.mark.parametrize("block", blocks_in("sh"), ids=str)
def test_shell_commands_parse_and_use_flags_that_exist(block):
    """Most would take minutes, or need a program of the reader's. The quick ones are run."""
    subprocess.run(["bash", "-n"], input=block.code, text=True, check=True)
    for script in re.findall(r"^scripts/\S+", block.code, re.MULTILINE):
        assert (ROOT / script).is_file()
    commands = re.sub("#.*", "", block.code)
    for subcommand, rest in re.findall(r"(?<![\w/.-])temper ((?:db )?\w+)([^'\n]*)", commands):
        words = [COMMAND, *subcommand.split()]
        usage = subprocess.check_output([*words, "--help"], text=True)
        assert f"temper {subcommand} " in usage
        flags = re.findall(r" (--?[a-z][\w-]*)", rest.split(" -- ")[0])
        assert set(flags) <= set(re.findall(r"--?[a-z][\w-]*", usage))
        if subcommand in ("devices", "explain"):
            subprocess.run([*words, *shlex.split(rest)], check=True, cwd=ROOT)


@pytest.mark.parametrize("block", blocks_in("console"), ids=str)
def test_sessions_are_as_shown(block):
    command, _, shown = block.code.removeprefix("$ temper ").partition("\n")
    assert subprocess.check_output([COMMAND, *shlex.split(command)], text=True) == shown


@pytest.mark.parametrize("block", blocks_in("json"), ids=str)
def test_database_files_are_accepted(block, tmp_path):
    name = json.loads(block.code)["format"].removeprefix("temper-")
    (tmp_path / f"{name}.json").write_text(block.code)
    subprocess.run([COMMAND, "db", "check", "--db", tmp_path], check=True)


def test_the_chart_shows_the_current_figures():
    drawn = subprocess.check_output([sys.executable, ROOT / "scripts/draw_chart.py"], text=True)
    assert drawn == (ROOT / "docs/gemm.svg").read_text(), "run scripts/draw_chart.py again"
