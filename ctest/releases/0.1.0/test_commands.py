"""The flags, exit statuses and JSON keys of the other commands, and of assay-tests."""

import re

from pins import BAD_USAGE, BUILT, COULD_NOT_RUN, FAILED, PASSED, PREFIX, Pin
from promised import EDGES, EMULATOR_LAWS, HERE, LAWS, RIGHT, STORED, WRONG

LINE = "op=add dtype=i32 shape=40"
RECORD = STORED / "failing-run/emulator-seed1-shard0of1-failure1.json"


class Commands(Pin):
    def test_help_and_version(self) -> None:
        self.assertRegex(self.assay(PASSED, "--version"), r"^assay \d+\.\d+\.\d+")
        self.assay(BAD_USAGE)
        for command in ("", "check", "replay", "save", "report", "sweep", "bench", "list"):
            for flag in ("-h", "--help"):
                self.assertIn("--help", self.assay(PASSED, *command.split(), flag))
            self.assay(BAD_USAGE, *command.split(), "--nonsense")

    def test_replay(self) -> None:
        line = "op=copy dtype=f32 shape=20 values=list:inf,-inf,-0,nan,1.5"
        options = ["--backend", "emulator", "--timeout", "0", "--for-sanitizer"]
        replayed = self.document(PASSED, "replay", line, *options)
        (result,) = replayed["results"]
        self.assert_includes(result, "case verdict got want digest")
        self.assertEqual((replayed["version"], result["verdict"]), (1, "pass"))
        self.assertEqual(result["got"], (["inf", "-inf", "-0", "nan", 1.5] * 4)[:16])
        self.assay(BAD_USAGE, "replay", "op=copy dtype=f32 shape=3 nonsense=1")
        self.assay(COULD_NOT_RUN, "replay", "--subject", RIGHT, line)

    def test_replay_shrinks(self) -> None:
        (result,) = self.document(FAILED, "replay", "--subject", WRONG, "--shrink", LINE)["results"]
        self.assertEqual(result["verdict"], "fail")
        self.assertIn(result["law"], ("exact", "written"))
        self.assertRegex(result["shrunk"], r"shape=(scalar|1)\b")

    def test_save(self) -> None:
        options: list[str] = ["--subject", str(WRONG), "--backend", "emulator", "--to", "kept"]
        self.assertEqual(self.document(PASSED, "save", RECORD, LINE, *options)["saved"], 2)
        self.assertIn(LINE, (self.folder / "kept").read_text())
        self.assay(PASSED, "save", RECORD, "--expected", *options)
        self.assertIn(" fails=exact", (self.folder / "kept").read_text())
        self.assay(BAD_USAGE, "save", LINE, "--expected", "--to", "kept")

    def test_report(self) -> None:
        options = ["--out", "page.html", "--junit", "junit.xml"]
        report = self.document(FAILED, "report", STORED / "failing-run", *options)
        self.assert_includes(report, "version groups unreadable")
        self.assert_includes(report["groups"][0], "totals operations edges failures gaps runs")
        self.assertIn("op=halve", (self.folder / "page.html").read_text())
        self.assertIn("<failure", (self.folder / "junit.xml").read_text())
        self.assay(PASSED, "report", STORED / "shards")
        self.assertTrue((self.folder / "report.html").exists())
        self.assay(COULD_NOT_RUN, "report", STORED / "shards/emulator-seed1-shard0of2.json")
        (self.folder / "cut.json").write_text('{"shard":')
        self.assay(BAD_USAGE, "report", STORED / "shards", "cut.json")

    def test_sweep(self) -> None:
        options = "--op neg --dtype f16 --full --jobs 1 --subject assay --backend emulator".split()
        (sweep,) = self.document(PASSED, "sweep", *options)["sweeps"]
        self.assert_includes(sweep, "op dtype out_dtype inputs failures worst_ulps worst_case")
        self.assertEqual((sweep["inputs"], sweep["failures"]), (65536, 0))
        self.assay(BAD_USAGE, "sweep", "--op", "neg", "--dtype", "f32")

    def test_bench_takes_its_flags_and_needs_a_gpu(self) -> None:
        options = "--widths --subject assay,cub --backend emulator --json".split()
        self.assay(COULD_NOT_RUN, "bench", "sum_f32", LINE, *options)
        self.assay(BAD_USAGE, "bench", "nonsense")

    def test_list(self) -> None:
        listing = self.document(PASSED, "list", "--backend", "emulator")
        names = {
            key: {each["name"]: each for each in listing[key]}
            for key in ("subjects", "operations", "laws", "edges", "devices")
        }
        self.assert_includes(names["subjects"], "assay numpy torch cupy")
        self.assert_includes(names["laws"], f"{LAWS} {EMULATOR_LAWS} want")
        self.assert_includes(names["edges"], EDGES)
        self.assert_includes(names["devices"], "gpu emulator")
        for row in (HERE / "operations.txt").read_text().splitlines():
            operation, dtypes = row.split(maxsplit=1)
            self.assert_includes(names["operations"][operation]["dtypes"], dtypes)
        claims = self.document(PASSED, "list", "--subject", RIGHT)["claims"]
        self.assertEqual({each["name"]: each["dtypes"] for each in claims}["sum"], ["i32>i64"])


class GoogleTestRunner(Pin):
    program = PREFIX / "bin/assay-tests"

    def listed(self, *options: str) -> list[str]:
        listing = self.expect(PASSED, self.program, "--gtest_list_tests", *options)
        suites = re.findall(r"^(\w+\.)\n((?:  .*\n)*)", listing, re.MULTILINE)
        return [suite + test for suite, tests in suites for test in tests.split()]

    def test_the_names_of_its_tests(self) -> None:
        self.assert_includes(self.listed(), "emulator.exact gpu.exact")
        known = str(STORED / "mine-known.cases")
        options = ["--regressions", known, "--expectations", known]
        found = self.listed(
            "--subject", str(BUILT / "mine"), "--backend", "emulator,host,gpu", *options
        )
        for backend, more in (("emulator", EMULATOR_LAWS), ("host", ""), ("gpu", "")):
            names = f"{LAWS} {more} regressions expectations".split()
            self.assert_includes(found, " ".join(f"{backend}.{name}" for name in names))

    def test_right_passes_and_wrong_fails(self) -> None:
        options = ["--cases", "200", "--seed", "5", "--regressions", f"{STORED}/claims-saved.cases"]
        for test in ("emulator.exact", "emulator.regressions"):
            for status, subject, word in ((PASSED, RIGHT, "OK"), (FAILED, WRONG, "FAILED")):
                output = self.expect(
                    status, self.program, "--subject", subject, *options, f"--gtest_filter={test}"
                )
                self.assertRegex(output, rf"{word} +\] {test}")

    def test_an_unexpected_pass_fails(self) -> None:
        options = ["--expectations", f"{STORED}/claims-known.cases", "--gtest_filter=e*.expect*"]
        self.expect(PASSED, self.program, "--subject", WRONG, *options)
        self.expect(FAILED, self.program, "--subject", RIGHT, *options)

    def test_a_missing_gpu_is_skipped_unless_it_is_required(self) -> None:
        self.assertIn("[  SKIPPED ]", self.expect(PASSED, self.program, "--gtest_filter=gpu.exact"))
        self.environment["ASSAY_REQUIRE_GPU"] = "1"
        self.expect(FAILED, self.program, "--gtest_filter=gpu.exact")

    def test_bad_usage(self) -> None:
        for words in ("--nonsense", "--cases 0", "--backend nonsense"):
            self.expect(BAD_USAGE, self.program, *words.split())
