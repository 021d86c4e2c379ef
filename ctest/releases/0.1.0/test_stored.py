"""What users stored with the release still opens, and means what it meant."""

import json

from pins import BUILT, FAILED, PASSED, Pin
from promised import RIGHT, STORED, WRONG


class CaseLines(Pin):
    def test_exact_results_keep_their_digests(self) -> None:
        file = STORED / "digests.cases"
        rows = [line.split("  # ") for line in file.read_text().splitlines() if line[0] != "#"]
        results = self.document(PASSED, "replay", file)["results"]
        found = [[row[0], each["digest"]] for row, each in zip(rows, results, strict=True)]
        self.assertEqual(found, rows)

    def test_other_lines_pass(self) -> None:
        results = self.document(PASSED, "replay", STORED / "passing.cases")["results"]
        self.assertEqual([each["verdict"] for each in results], ["pass"] * 22)

    def test_want_is_checked(self) -> None:
        line = "op=sum dtype=i32 shape=3 values=iota want=4"
        self.assertEqual(self.document(FAILED, "replay", line)["results"][0]["law"], "want")

    def test_other_spellings(self) -> None:
        (self.folder / "log").write_bytes(
            b"\xef\xbb\xbfOP=SUM\tdtype=float16 shape=3\r\n"
            b"  case:   \x1b[31mop=sum dtype=half shape=3\x1b[0m # why\r\n"
        )
        results = self.document(PASSED, "replay", "log")["results"]
        self.assertEqual([each["case"] for each in results], ["op=sum dtype=f16 shape=3"] * 2)

    def test_saved_lines_on_a_subjects_own_operations(self) -> None:
        for status, subject, verdict in ((PASSED, RIGHT, "pass"), (FAILED, WRONG, "fail")):
            file = STORED / "claims-saved.cases"
            results = self.document(status, "replay", "--subject", subject, file)["results"]
            self.assertEqual([each["verdict"] for each in results], [verdict] * 10)


class Expectations(Pin):
    def test_they_cover_the_failures_that_they_were_saved_for(self) -> None:
        options = ["--op", "add,dot,halve,reverse", "--expectations"]
        results = self.check(PASSED, WRONG, *options, STORED / "claims-known.cases", cases=300)
        self.assert_each(results, "add dot halve reverse", "expected")

    def test_each_passes_unexpectedly_once_the_kernels_are_mended(self) -> None:
        results = self.check(FAILED, RIGHT, "--expectations", STORED / "claims-known.cases")
        self.assertEqual((len(results["unexpected_passes"]), results["failed"]), (10, 0))


class RecordsAndResults(Pin):
    def test_results_keep_their_counts_in_a_report(self) -> None:
        for status, files in (
            (FAILED, [STORED / "results-v1.json"]),
            (FAILED, [STORED / "failing-run/emulator-seed1-shard0of1.json"]),
            (PASSED, [STORED / "expected-run/emulator-seed1-shard0of1.json"]),
            (PASSED, sorted((STORED / "shards").iterdir())),
        ):
            runs = [json.loads(file.read_text()) for file in files]
            (group,) = self.document(status, "report", *files)["groups"]
            for then, now in (("passed", "emulated"), ("failed",) * 2, ("expected",) * 2):
                self.assertEqual(group["totals"][now], sum(run.get(then, 0) for run in runs))
            self.assertEqual(len(group["failures"]), len(runs[0]["failures"]))
            self.assertEqual(group["gaps"], [])

    def test_failures_reproduce_until_they_are_mended(self) -> None:
        files = {file: "claims" for file in (STORED / "failing-run").iterdir()}
        files |= {file: "version1" for file in STORED.glob("*-v1.*")}
        self.assertEqual(len(files), 8)
        for file, module in files.items():
            for status, kind in ((FAILED, "wrong"), (PASSED, "right")):
                subject = BUILT / f"{module}_{kind}"
                for each in self.document(status, "replay", "--subject", subject, file)["results"]:
                    self.assertEqual(each["verdict"], "fail" if status == FAILED else "pass")
                    if file.suffix == ".json":
                        self.assertEqual(each["reproduced"], status == FAILED)
