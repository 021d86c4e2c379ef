"""The pytest plug-in, and assay.check."""

import re
import shlex
import subprocess
from pathlib import Path

from running import Run, python, written

CLAIMS = """
    import os, pytest
    def claim(dtypes="f32", **options):
        options.setdefault("reference", lambda x: 2 * x)
        return assay.operation("x: T[N] -> y: T[N]", dtypes, **options)

    @claim("f16 f32")
    def test_right(x):
        return x + x

    @claim()
    def test_wrong(x):
        return x + x if len(x) < 3 else x

    @claim()
    def test_crash(x):
        os.abort()

    @claim(needs_gpu=True)
    def test_on_a_gpu(x):
        return x + x

    @claim(reference=lambda x: 1 // 0)
    def test_broken_reference(x):
        return x

    @pytest.mark.skip(reason="marked")
    @claim()
    def test_marked(x):
        return x

    @claim()
    def helper(x):
        return x

    def test_ordinary():
        assert helper(1) == 1
    """


def pytest(folder: Path, *words: str) -> Run:
    command = "-m", "pytest", "-v", "-rs", "--assay-seed=1", "--assay-cases=100", *words
    return python(*command, folder=folder, ASSAY_REQUIRE_GPU="")


def outcomes(run: Run) -> dict[str, str]:
    found = re.findall(r"(?m)::(\S+) ([A-Z]+)\b", run.output)
    return dict(found) | {
        name: word for word, name in re.findall(r"\] ([A-Z]+) .*::(\S+)", run.output)
    }


def test_each_claim_is_an_item_with_its_verdict(tmp_path: Path) -> None:
    written(tmp_path / "test_mine.py", CLAIMS)
    for words in ["--assay-backend=host"], ["--assay-backend=host", "-n2"]:
        run = pytest(tmp_path, *words)
        assert outcomes(run) == {
            "test_right[f16]": "PASSED",
            "test_right[f32]": "PASSED",
            "test_wrong[f32]": "FAILED",
            "test_crash[f32]": "FAILED",
            "test_on_a_gpu[f32]": "SKIPPED",
            "test_broken_reference[f32]": "FAILED",
            "test_marked[f32]": "SKIPPED",
            "test_ordinary": "PASSED",
        }
        assert "PASSED (on the host)" in run.output
        assert "Nothing ran on a GPU" in run.output
        assert "ZeroDivisionError" in run.output
        (command,) = re.findall(r"replay: (.*op=test_wrong .*N:3.*)", run.output)
        replay = subprocess.run(shlex.split(command), cwd=tmp_path, capture_output=True)
        assert replay.returncode == 1


def test_what_cannot_run_fails_where_a_gpu_is_required(tmp_path: Path) -> None:
    written(tmp_path / "test_mine.py", CLAIMS)
    run = pytest(tmp_path, "-k", "right and f32", "--assay-require-gpu")  # NumPy never runs on one
    assert outcomes(run) == {"test_right[f32]": "FAILED"}
    assert "a GPU is required" in run.output


def test_saved_cases_are_items_and_known_failures_are_xfails(tmp_path: Path) -> None:
    file, cases = written(tmp_path / "test_mine.py", CLAIMS), tmp_path / "test_mine.cases"

    def wrong(*words: str) -> dict[str, str]:
        return outcomes(pytest(tmp_path, "-k", "wrong", *words))

    assert wrong("--assay-save") == {"test_wrong[f32]": "FAILED"}
    line = cases.read_text().splitlines()[0]
    cases.write_text(line)
    assert wrong() == {"test_wrong[f32]": "FAILED", "test_wrong[line1]": "FAILED"}
    cases.write_text(f"# known\n{line} fails=exact\n")
    assert wrong() == {"test_wrong[f32]": "XFAIL", "test_wrong[line2]": "XFAIL"}
    file.write_text(file.read_text().replace(" if len(x) < 3 else x", ""))
    assert wrong() == {"test_wrong[f32]": "FAILED", "test_wrong[line2]": "FAILED"}
    cases.write_text(f"{line}\nop=test_wrong_name dtype=f32 N=1\n")
    assert wrong() == {
        "test_wrong[f32]": "PASSED",
        "test_wrong[line1]": "PASSED",
        "test_wrong_name[line2]": "FAILED",
    }


def test_a_file_in_a_package_keeps_its_relative_imports(tmp_path: Path) -> None:
    written(tmp_path / "mine" / "__init__.py", "FACTOR = 2")
    source = """
        from . import FACTOR
        @assay.operation("x: f32[N] -> y: f32[N]", reference=lambda x: 2 * x)
        def test_double(x):
            return FACTOR * x
        """
    written(tmp_path / "mine" / "test_mine.py", source)
    assert outcomes(pytest(tmp_path)) == {"test_double": "PASSED"}


def test_check_raises_unless_the_function_passes(tmp_path: Path) -> None:
    script = (
        CLAIMS
        + """
    assert assay.check(test_right, cases=40).results["passed"] == 40
    with pytest.raises(assay.Failed, match="FAILED law exact") as failed:
        assay.check(test_wrong, seed=1)
    with pytest.raises(assay.Failed):
        assay.check(test_wrong, replay=failed.value.report.results["failures"][0]["case"])
    with pytest.raises(assay.CouldNotRun, match="needs a GPU"):
        assay.check(test_on_a_gpu, backend="host")
    with pytest.raises(ValueError, match="ZeroDivisionError"):
        assay.check(test_broken_reference, cases=5)
    with pytest.raises(TypeError, match="neither"):
        assay.check(test_ordinary)
    """
    )
    run = python(written(tmp_path / "script.py", script))
    assert run.status == 0, run.errors
    assert "40 cases passed on the host" in run.output


def test_check_takes_a_triton_kernel_from_a_notebook(tmp_path: Path) -> None:
    cell = """
import assay, torch, triton, triton.language as tl

@triton.autotune([triton.Config({"BLOCK": 32}), triton.Config({"BLOCK": 64})], key=[])
@triton.jit
def kernel(x, y, n, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    tl.store(y + at, -tl.load(x + at), at < n)

@assay.operation("x: f32[N] -> y: f32[N]", arrays="torch", where="N == 5", reference=lambda x: -x)
def negate(x, y, N):
    kernel[(1,)](x, y, N)

assay.check(negate, cases=5, backend="emulator")
"""
    # A notebook's cells are in linecache, and in no file.
    notebook = f"""
        import linecache
        cell = {cell!r}
        linecache.cache["<cell>"] = (len(cell), None, cell.splitlines(True), "<cell>")
        exec(compile(cell, "<cell>", "exec"))
        """
    run = python(written(tmp_path / "notebook.py", notebook))
    assert "Failed" in run.errors
    assert "<cell>:8 is out of bounds" in run.errors
