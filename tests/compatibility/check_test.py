"""The check fails for each kind of break, and passes for an addition."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import check
import command_line
import headers
import libraries
import sources

BREAKS, PASSES = False, True


class Check(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def judge_edits(self, describe, text, edits):
        """Each edit is (old, new, verdict). `describe` gives the facts of a text."""
        baseline = self.folder / "baseline.txt"
        self.assertTrue(check.update(baseline, set(describe(text))))
        for old, new, verdict in edits:
            with self.subTest(old=old, new=new), contextlib.redirect_stdout(io.StringIO()):
                self.assertIn(old, text)
                self.assertEqual(
                    check.check(baseline, set(describe(text.replace(old, new)))), verdict
                )

    def judge_file(self, describe, path, edits):
        def describe_text(text):
            path.write_text(text)
            return describe()

        self.judge_edits(describe_text, path.read_text(), edits)

    def test_updating_keeps_what_has_gone(self):
        baseline = self.folder / "baseline.txt"
        check.update(baseline, {"old"})
        with contextlib.redirect_stdout(io.StringIO()):
            self.assertFalse(check.update(baseline, {"new"}))
        self.assertEqual(baseline.read_text(), "new\nold\n")

    def test_symbols(self):
        def describe(text):
            source, soname = text.split("\n")
            library = self.folder / "library.so"
            command = ["cc", "-shared", "-xc", "-", f"-Wl,-soname,{soname}", "-o", library]
            subprocess.run(command, input=source, text=True, check=True)
            return libraries.symbols_of(library)

        edits = [
            ("void f", "static void f", BREAKS),
            ("int flag", "long flag", BREAKS),
            ("so.1", "so.2", BREAKS),
            ("int flag;", "int flag; void g(void) {}", PASSES),
        ]
        self.judge_edits(describe, "void f(void) {} int flag;\nlibx.so.1", edits)

    @unittest.skipUnless(shutil.which(headers.CLANG), f"needs {headers.CLANG}")
    def test_c_header(self):
        shutil.copytree(check.ROOT / "include", self.folder / "include")
        path = self.folder / "include/temper/temper.h"
        edits = [
            ("TEMPER_NO_DEVICE = 2", "TEMPER_NO_DEVICE = 9", BREAKS),
            ("int64_t has_fp64;", "int32_t has_fp64;", BREAKS),
            ("int64_t has_fp64;", "int64_t more; int64_t has_fp64;", BREAKS),
            ("_count(size_t* count)", "_count(int* count)", BREAKS),
            ("/* Devices */", "#pragma pack(1)", BREAKS),
            ("int64_t has_fp64;", "int64_t has_fp64; int64_t more;", PASSES),
            ("TEMPER_CUDA = 2", "TEMPER_CUDA = 2, TEMPER_OTHER = 3", PASSES),
            ("_count(size_t* count)", "_count(size_t* number)", PASSES),
        ]
        self.judge_file(lambda: headers.declarations_in(path, headers.C, "temper_"), path, edits)

        (self.folder / "baseline.txt").unlink()
        path.write_text("struct temper_pair { int a; };")
        edits = [("int a;", "int a, b;", BREAKS)]
        self.judge_file(lambda: headers.declarations_in(path, headers.C, "temper_"), path, edits)

    @unittest.skipUnless(shutil.which(headers.CLANG), f"needs {headers.CLANG}")
    def test_cpp_header(self):
        path = self.folder / "include/x.hpp"
        path.parent.mkdir()
        path.write_text("""namespace temper { enum class Side { left, right };
            class Queue { int own; public: template <class T> void add(T x, int y = 0); };
            namespace detail { void helper(); } }""")
        edits = [
            ("left, right", "left, middle, right", BREAKS),
            ("public:", "", BREAKS),
            ("int y = 0", "int y", BREAKS),
            ("T x", "T& x", BREAKS),
            ("int own", "long other", PASSES),
            ("void helper();", "", PASSES),
        ]
        self.judge_file(lambda: headers.declarations_in(path, headers.CXX, "temper"), path, edits)

    def test_flags(self):
        command = [os.environ["TEMPER_COMMAND"], "db", "export", "--help"]
        edits = [
            ("--kernel", "--routine", BREAKS),
            ("--configs NUMBER", "--configs", BREAKS),
            ("  --json", "  --force TEXT REQUIRED\n  --json", BREAKS),
            ("  --json", "  --force TEXT\n  --json", PASSES),
            ("--kernel", "-k,--kernel", PASSES),
        ]
        text = subprocess.check_output(command, text=True)
        self.judge_edits(lambda text: command_line.flags_in(text, "export"), text, edits)

    def test_every_subcommand_has_a_scenario(self):
        flags = command_line.flags(Path(os.environ["TEMPER_COMMAND"]))
        self.assertEqual(
            {fact for fact in flags if fact.endswith(" --json")},
            {f"temper {command} --json" for command in command_line.SCENARIOS},
        )

    def test_json(self):
        edits = [
            ('"seconds"', '"time"', BREAKS),
            ("1.5", '"1.5"', BREAKS),
            ("1.5", "null", BREAKS),
            ('"failure"', '"error"', BREAKS),
            ("1.5", '2, "more": 1', PASSES),
            ('"tile"', '"block"', PASSES),
        ]
        text = '{"rows": [{"seconds": 1.5, "failure": null, "parameters": {"tile": 8}}]}'
        self.judge_edits(lambda text: command_line.fields_in(json.loads(text), ""), text, edits)

    def test_environment(self):
        path = self.folder / "src/settings.cpp"
        path.parent.mkdir()
        shutil.copy(check.ROOT / "src/os/settings.cpp", path)
        edits = [
            ('"TEMPER_RECORD"', '"TEMPER_TRACE"', BREAKS),
            ('"TEMPER_RECORD"', '"TEMPER_RECORD", "TEMPER_TRACE"', PASSES),
        ]
        self.judge_file(lambda: sources.environment_variables(self.folder), path, edits)

    def test_python(self):
        package = shutil.copytree(check.ROOT / "python/temper", self.folder / "temper")
        edits = [
            ("def explain(", "def _explain(", BREAKS),
            ("budget_seconds: float", "seconds: float", BREAKS),
            ("explain(problem: Problem, *,", "explain(problem: Problem, *, more: int,", BREAKS),
            ("batch: int = 1", "batch: int = 2", BREAKS),
            ("    trials: int\n", "    first: int\n    trials: int\n", BREAKS),
            ("explain(problem: Problem, *,", "explain(problem: Problem | str, *, x=0,", PASSES),
            ("    count: int = 0\n", "    count: int = 0\n    more: int = 0\n", PASSES),
        ]
        self.judge_file(lambda: sources.python_module(package), package / "_tuning.py", edits)


if __name__ == "__main__":
    unittest.main()
