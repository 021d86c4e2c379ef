"""Modules built for versions 1 and 2 of the C interface are loaded and judged."""

from pins import BUILT, FAILED, PASSED, Pin
from promised import RIGHT, WRONG

PLAIN = "copy fill add sum"
FUSED = "swiglu gap_or_triple dot last_positive"


class WithNoClaims(Pin):
    def judge(self, status: int, kind: str, operations: str) -> None:
        for version in (1, 2):
            with self.subTest(version=version):
                selection = ["--op", operations.replace(" ", ","), "--dtype", "i32,f32"]
                results = self.check(
                    status, BUILT / f"version{version}_{kind}", *selection, cases=500
                )
                self.assert_each(results, operations, "pass" if status == PASSED else "fail")

    def test_right_kernels_pass(self) -> None:
        self.judge(PASSED, "right", PLAIN)

    def test_wrong_kernels_fail(self) -> None:
        self.judge(FAILED, "wrong", PLAIN)

    def test_right_fused_operations_pass(self) -> None:
        self.judge(PASSED, "right", FUSED)

    def test_wrong_fused_operations_fail(self) -> None:
        self.judge(FAILED, "wrong", FUSED)

    def test_a_refusal_and_a_finding_keep_their_words(self) -> None:
        for version in (1, 2):
            module = BUILT / f"version{version}_wrong.emulator.so"
            lines = ["op=copy dtype=f64 shape=3", "op=copy dtype=i32 shape=12345"]
            refused, racy = self.document(FAILED, "replay", "--subject", module, *lines)["results"]
            self.assertEqual(refused["verdict"], "unsupported")
            self.assertIn("not in this module", refused["detail"])
            self.assertEqual(racy["law"], "race")
            self.assertIn("the probe's own words", racy["detail"])


class WithClaims(Pin):
    # Built in; fused, with no definition; an expression; a host reference of each form.
    claimed = "add sum  dot swiglu  l1  halve positives reverse"

    def test_right_kernels_pass(self) -> None:
        results = self.check(PASSED, RIGHT, cases=800)
        self.assert_each(results, self.claimed, "pass")
        self.assertEqual(results["versions"]["subject"], "3.4")

    def test_wrong_kernels_fail(self) -> None:
        self.assert_each(self.check(FAILED, WRONG, cases=800), self.claimed, "fail")

    def test_each_field_of_a_contract_is_read_from_its_place(self) -> None:
        verdicts = {
            "op=add dtype=i32 shape=4 strides=-2 b.shape=scalar": "pass",
            "op=dot dtype=i32 shape=4 strides=2": "unsupported",
            "op=sum dtype=i32 shape=5000": "pass",
            "op=sum dtype=i32 shape=5001": "unsupported",
            "op=swiglu dtype=f32 shape=2 values=const:49": "pass",
            "op=swiglu dtype=f32 shape=2 values=const:51": "unsupported",
            "op=swiglu dtype=f32 shape=2 values=const:nan": "unsupported",
            "op=l1 dtype=f32 shape=2 offset=2": "pass",
            "op=l1 dtype=f32 shape=2 offset=1": "unsupported",
            "op=l1 dtype=f32 shape=0": "unsupported",
        }
        results = self.document(PASSED, "replay", "--subject", RIGHT, *verdicts)["results"]
        found = {line: result["verdict"] for line, result in zip(verdicts, results, strict=True)}
        self.assertEqual(found, verdicts)
