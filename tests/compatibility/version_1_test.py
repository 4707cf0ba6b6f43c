"""A user's folder in the formats of version 1 means what it always did.

The files in version_1/ must never change. Their times are made up.
"""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

import command_line

RADEON = "--name 'Radeon RX 7600'"


class Version1(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copytree(command_line.VERSION_1, self.folder / "db")

    def temper(self, command, arguments):
        return command_line.run(Path(os.environ["TEMPER_COMMAND"]), self.folder, command, arguments)

    def tiles(self, arguments, database="db"):
        answer = self.temper("db lookup", f"--db {database} --kernel blur {arguments}")
        found = [c for c in answer["candidates"] if c["level"] == answer["level"]]
        return answer["level"], [candidate["parameters"]["tile"] for candidate in found]

    def test_every_file_loads(self):
        self.assertEqual(self.temper("db check", "--db db"), {"files": 2, "problems": []})

    def test_records_and_their_journal_rank_the_configs(self):
        self.assertEqual(self.tiles(f"{RADEON} -m 1024"), ("device", [32, 8, 16]))

    def test_every_kind_of_failure_rules_its_config_out(self):
        self.assertEqual(self.tiles("--name 'Acme Rocket 7' -m 1024 --top 20"), ("device", [16, 8]))

    def test_identity_rules_apply(self):
        self.assertEqual(self.tiles("--name 'Acme Rocket 8' -m 1024")[0], "neighbour")

    def test_overrides_apply(self):
        self.assertEqual(self.tiles(f"{RADEON} -m 64"), ("override", [2]))

    def test_rewriting_keeps_every_record(self):
        self.assertEqual(self.temper("db merge", "db --db copy")["added"], 13)
        self.assertEqual(self.tiles(f"{RADEON} -m 1024", "copy"), ("device", [32, 8, 16]))

    def test_a_recorded_workload_loads(self):
        self.assertEqual(self.temper("warm", "axpy --workload db/workload.csv")["problems"], 1)


if __name__ == "__main__":
    unittest.main()
