"""test_wine.py TEMPER.EXE TEMPER: the command for Windows, under Wine, and beside Linux's."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WINDOWS = ["wine", str(Path(sys.argv[1]).resolve())]
LINUX = [str(Path(sys.argv[2]).resolve())]
SQUARE = ["gemm", "-m", "64", "-n", "64", "-k", "64"]


class Command(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="temper путь-路径-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.variables = os.environ | {"TEMPER_DB_DIR": "записи"}

    def ask(self, command, *arguments):
        printed = subprocess.check_output(
            [*command, *arguments, "--json"], cwd=self.folder, env=self.variables
        )
        return json.loads(printed)

    def kernels(self, command, folder="записи"):
        """How many records the folder has for each kernel."""
        (device,) = self.ask(command, "db", "list", "--db", folder)["devices"]
        return device["kernels"]

    def tune_until_killed(self, command):
        """Returns the configs that the tuner had reported as stored."""
        configs = set()
        with subprocess.Popen(
            [*command, "tune", "--budget", "3000", *SQUARE],
            cwd=self.folder,
            env=self.variables | {"TEMPER_LOG": "debug"},
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as tuner:
            for line in tuner.stderr:
                if " s (screening" in line:
                    configs.add(line.split(") for ")[1])
                if len(configs) == 2:
                    break
            tuner.kill()
            # The workers share the pipe, so this also waits for them to end.
            tuner.communicate(timeout=120)
        assert len(configs) == 2
        return configs

    def test_a_killed_tuner_loses_nothing_and_the_next_goes_on(self):
        first = self.tune_until_killed(WINDOWS)
        assert self.kernels(WINDOWS)[0]["times"] >= len(first)
        second = self.tune_until_killed(WINDOWS)
        assert first.isdisjoint(second)
        assert self.kernels(WINDOWS)[0]["times"] >= len(first | second)

    def test_each_system_opens_the_others_database(self):
        for number, (writer, reader) in enumerate([(WINDOWS, LINUX), (LINUX, WINDOWS)]):
            journal, merged = f"журнал {number}", f"合并 {number}"
            self.variables["TEMPER_DB_DIR"] = journal
            self.tune_until_killed(writer)
            self.ask(writer, "db", "merge", journal, "--db", merged)
            for folder in (journal, merged):
                assert self.kernels(reader, folder) == self.kernels(writer, folder) != []
                self.ask(reader, "db", "check", "--db", folder)
            assert self.ask(reader, "explain", *SQUARE)["level"] == "device"

    def test_a_report_goes_to_the_path_that_is_named(self):
        self.ask(WINDOWS, "bench", *SQUARE, "--against", "none", "--report", "報告.html")
        assert "<h1>" in (self.folder / "報告.html").read_text("utf-8")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
