"""What only a GPU can show. Skipped where there is none."""

from pins import BUILT, PASSED, Pin


class OnGpu(Pin):
    hides_gpus = False

    def setUp(self) -> None:
        super().setUp()
        devices = {each["name"]: each for each in self.document(PASSED, "list")["devices"]}
        if not devices["gpu"]["available"]:
            self.skipTest(devices["gpu"]["description"])

    def test_the_examples(self) -> None:
        for example in ("named", "fused", "ecosystem"):
            self.expect(PASSED, BUILT / example)

    def test_the_keys_of_bench(self) -> None:
        times = self.document(PASSED, "bench", "--subject", "assay", "sum_f32")
        self.assert_includes(times, "version device rows not_timed standings")
        self.assert_includes(times["rows"][0], "workload subject microseconds bytes spread")
