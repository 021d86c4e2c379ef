"""The release's examples, and the snippets of its docs."""

from pins import BUILT, COULD_NOT_RUN, FAILED, HAS_CUDA, PASSED, PREFIX, Pin
from promised import EMULATOR_LAWS, HERE, LAWS


class Subjects(Pin):
    def test_the_tutorial_finds_both_bugs(self) -> None:
        results = self.check(FAILED, BUILT / "half_sum", "--backend", "emulator", cases=500)
        laws = {failure["law"] for failure in results["failures"]}
        self.assertTrue(laws & {"exact", "bound"} and laws & {"race", "uninitialised"}, laws)

    def test_claims_in_cuda(self) -> None:
        results = self.check(FAILED, BUILT / "mine", cases=400)
        self.assert_each(results, "sum l1 hypot scan", "pass")
        self.assertEqual({each["case"].split()[0] for each in results["failures"]}, {"op=fill"})
        self.assertEqual(results["versions"]["subject"], "7.1")
        self.assertEqual((BUILT / "mine.gpu.so").exists(), HAS_CUDA)

    def test_assay_add_subject_adds_its_tests(self) -> None:
        listing = self.expect(PASSED, "ctest", "--test-dir", BUILT, "--show-only").split()
        names = f"{LAWS} {EMULATOR_LAWS} regressions expectations".split()
        self.assert_includes(listing, " ".join(f"mine.emulator.{name}" for name in names))
        self.assertEqual("mine.gpu.exact" in listing, HAS_CUDA)
        self.assertNotIn("half_sum.emulator.exact", listing)
        chosen = "emulator.(exact|regressions|expectations)"
        output = self.expect(PASSED, "ctest", "--test-dir", BUILT, "-R", chosen)
        self.assertEqual(output.count("Passed"), 3, output)

    def test_the_python_example(self) -> None:
        results = self.check(FAILED, HERE / "examples/kernels.py", cases=400)
        self.assertEqual(results["backend"], "host")
        self.assert_each(results, "logsumexp", "fail")
        self.assert_each(results, "leaky_relu", "pass")
        self.assertEqual(results["operations"]["leaky_relu"]["fail"], 0)

    def test_claims_in_python(self) -> None:
        results = self.check(PASSED, HERE / "snippets/functions.py", "--backend", "host", cases=900)
        claimed = "add sum argmax var fill maximum cast hypot positives reverse halve"
        self.assert_each(results, claimed, "pass")
        self.assertEqual(results["versions"]["subject"].split()[0].rstrip(",;"), "2.5")

    def test_a_built_in_subject_with_its_known_failures(self) -> None:
        known = PREFIX / "share/assay/expectations/numpy.cases"
        results = self.check(PASSED, "numpy", "--op", "add", "--expectations", known)
        self.assert_each(results, "add", "pass")


if HAS_CUDA:

    class Library(Pin):
        def test_the_interface(self) -> None:
            self.expect(PASSED, BUILT / "library")

        def test_fusion(self) -> None:
            self.expect(PASSED, BUILT / "fusion")

        def test_the_examples_start_and_miss_the_gpu(self) -> None:
            for example in ("named", "fused", "ecosystem"):
                self.expect(COULD_NOT_RUN, BUILT / example)
