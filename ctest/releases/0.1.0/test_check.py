"""The flags, exit statuses and JSON keys of `assay check`."""

import json
import os

from pins import BAD_USAGE, COULD_NOT_RUN, FAILED, PASSED, Pin
from promised import EDGES, EMULATOR_LAWS, LAWS, RIGHT, WRONG


class Check(Pin):
    def test_the_keys_of_a_passing_run(self) -> None:
        results = self.check(PASSED, "assay", "--op", "exp,sum", "--dtype", "f32,bf16")
        self.assert_includes(
            results,
            """version subject backend device limits versions seed shard complete seconds cases
            passed failed expected unsupported skipped reasons failures unexpected_passes edges laws
            operations bound_use""",
        )
        promised = {"version": 1, "subject": "assay", "backend": "emulator", "seed": 1}
        promised |= {"shard": "0/1", "complete": True, "cases": 100, "passed": 100, "failures": []}
        self.assertEqual({key: results[key] for key in promised}, promised)
        self.assert_includes(results["reasons"], "unsupported skipped")
        self.assert_includes(results["edges"], EDGES)
        self.assert_includes(results["laws"], f"{LAWS} {EMULATOR_LAWS} want")
        self.assertEqual(set(results["operations"]), {"exp", "sum"})
        self.assertEqual(set(results["operations"]["sum"]["dtypes"]), {"f32", "bf16"})
        self.assert_includes(results["operations"]["sum"], "pass fail unsupported skipped expected")

    def test_a_failing_run_and_its_files(self) -> None:
        self.environment["ASSAY_RUNNER"] = "runner-7"
        results = self.check(FAILED, WRONG, "--op", "add", "--out", "out", "--timeout", 30)
        keys = "case law detail got want dtypes replay original"
        self.assert_includes(results["failures"][0], keys)
        stem = "emulator-seed1-shard0of1"
        self.assert_includes(
            os.listdir(self.folder / "out"),
            f"{stem}.cases {stem}.json {stem}.xml {stem}-failure1.json",
        )
        record = json.loads((self.folder / f"out/{stem}-failure1.json").read_text())
        self.assert_includes(record, f"{keys} version subject backend device limits versions")
        self.assertEqual(record["runner"], "runner-7")

    def test_each_family(self) -> None:
        for family in ("small", "large", "span", "plan", "misuse"):
            options = f"--family {family} --op sum --seed 1 --cases 3 --backend auto".split()
            self.assertEqual(self.document(PASSED, "check", *options)["passed"], 3)
        # A huge case needs gigabytes. Not knowing the name would be bad usage.
        self.assay(COULD_NOT_RUN, "check", "--family", "small,huge", "--backend", "gpu")

    def test_shards_share_the_cases_and_default_to_seed_0(self) -> None:
        options = ["--family", "small", "--cases", "31", "--jobs", "2", "--shard"]
        shards = [self.document(PASSED, "check", *options, each) for each in ("0/2", "1/2")]
        self.assertEqual([(each["cases"], each["seed"]) for each in shards], [(16, 0), (15, 0)])

    def test_time_alone_ends_a_run(self) -> None:
        options = ["--time", "1.5", "--family", "small", "--jobs", "1", "--for-sanitizer"]
        self.assertGreater(self.document(PASSED, "check", *options)["passed"], 0)

    def test_max_failures_ends_a_run(self) -> None:
        results = self.check(FAILED, WRONG, "--max-failures", 1, cases=100000)
        self.assertLess(results["cases"], 50000)

    def test_bad_usage(self) -> None:
        for words in (
            "--nonsense",
            "--op nonsense",
            "--dtype f33",
            "--family nonsense",
            "--backend nonsense",
            "--subject nonsense",
            "--cases 0",
            "--jobs 0",
            "--shard 2/2",
            "--expectations missing.cases",
        ):
            self.assay(BAD_USAGE, "check", *words.split())

    def test_a_missing_back_end(self) -> None:
        for backend in ("gpu", "host"):
            self.assay(COULD_NOT_RUN, "check", "--subject", RIGHT, "--backend", backend)
