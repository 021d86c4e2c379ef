"""Bounds and gradients that are derived from references in NumPy and PyTorch."""

from pathlib import Path

from running import SUBJECTS, check, written


def test_pytorchs_own_operations_raise_no_false_alarm() -> None:
    run = check(SUBJECTS / "torch_ready.py", "--backend=host", "--cases=4000")
    assert run.status == 0, run.errors
    assert len(run.json["operations"]) == 25
    assert run.json["passed"] >= 0.95 * 4000


def test_a_function_meets_the_bounds_of_its_own_mathematics() -> None:
    run = check(SUBJECTS / "references.py", "--backend=host", "--cases=2500", "--family=small")
    assert run.status == 0, run.errors
    assert run.json["passed"] >= 0.95 * 2500


def test_a_targets_gradient_may_be_summed_from_the_other_classes(tmp_path: Path) -> None:
    source = """
        import torch, torch.nn.functional as F

        def usual(x, t):
            return F.cross_entropy(x, t, reduction="none")

        class Loss(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x, t):
                ctx.save_for_backward(x, t[:, None])
                return usual(x, t)

            @staticmethod
            def backward(ctx, g):
                x, t = ctx.saved_tensors
                p = x.softmax(-1)
                others = p.scatter(1, t, 0.0).sum(-1, keepdim=True)
                return g[:, None] * p.scatter(1, t, -others), None

        @assay.operation("x: T[M,N] in -9..9, t: i64[M] in 0..N -> y: T[M]", "f32", arrays="torch",
                         reference=usual, backward=True, where="M >= 1, N >= 1")
        def loss(x, t):
            return Loss.apply(x, t)
        """
    words = "--backend=host", "--op=loss_backward", "--cases=200", "--family=small"
    run = check(written(tmp_path / "loss.py", source), *words)
    assert run.status == 0, run.errors
    assert run.json["passed"] >= 190


def test_those_bounds_show_an_error_in_the_fourth_digit() -> None:
    words = "--backend=host", "--cases=1500", "--family=small", "--dtype=f32", "--shrink-time=0"
    run = check(SUBJECTS / "references.py", *words, "--max-failures=1000", PLANTED_ERROR="3e-4")
    assert len(run.json["operations"]) > 60
    assert [op for op, counts in run.json["operations"].items() if counts["fail"] == 0] == []


def test_a_broken_reference_is_named_and_gives_no_verdict(tmp_path: Path) -> None:
    causes = {
        "1 // 0": "ZeroDivisionError",
        "np.fft.fft(x).real": "no error bound for numpy.fft",
        "np.arcsinh(x)": "no error bound for numpy.arcsinh",
        "np.array([math.exp(v) for v in x])": "becomes a Python float",
        "x[:1]": "its y has the shape (1,)",
        "(x, x)": "it returned 2 values",
    }
    source = "import math\n" + "".join(
        f"""assay.operation("x: T[N] -> y: T[N]", "f32", where="N >= 2", name="op{place}",
            reference=lambda x: {reference})(lambda x: x)\n"""
        for place, reference in enumerate(causes)
    )
    run = check(written(tmp_path / "broken.py", source), "--cases=60")
    assert (run.status, run.json["cases"]) == (77, 0)
    for place, cause in enumerate(causes.values()):
        assert any(f"op{place} failed" in each and cause in each for each in run.json["refusals"])
    assert "(broken.py:4)" in run.errors


def test_an_element_left_unwritten_does_not_hold_the_last_calls_value(tmp_path: Path) -> None:
    source = """
        @assay.operation("x: T[N] in 1..2 -> y: T[N]", "f32", reference=lambda x: 0 * x,
                         where="N >= 1")
        def zeros(x):
            np.zeros_like(x)
            y = np.empty_like(x)
            y[1:] = 0
            return y
        """
    run = check(written(tmp_path / "stale.py", source), "--cases=20")
    assert run.json["passed"] == 0
    assert run.failure_of("zeros")["law"] == "written"
