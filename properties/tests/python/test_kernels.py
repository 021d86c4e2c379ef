"""Triton and CUDA kernels that Python launches, on the emulator."""

import json
from pathlib import Path

from running import SUBJECTS, check, python, written

TRITON = SUBJECTS / "triton_kernels.py"
CUDA = SUBJECTS / "cuda_kernels.py"


def line_with(file: Path, text: str) -> str:
    lines = file.read_text().splitlines()
    return f"{file.name}:{next(place for place, line in enumerate(lines, 1) if text in line)}"


def test_right_triton_kernels_pass_with_no_warning() -> None:
    run = check(TRITON, "--strict", "--cases=600", "--family=small")
    assert run.status == 0, run.errors
    assert run.json["passed"] >= 0.95 * 600
    assert run.json["laws"]["race"] > 500


def test_each_fault_in_a_triton_kernel_is_found_at_its_line(tmp_path: Path) -> None:
    words = "--backend=emulator", "--cases=400", "--family=small", "--shrink-time=2"
    run = check(TRITON, *words, "--out", tmp_path, FAULTY="1")
    for op, laws, comment in (
        ("test_mask", ["bounds"], "# no mask"),
        ("test_race", ["race"], "# not atomic"),
        ("test_unwritten", ["uninitialised"], "never set"),
    ):
        assert run.failure_of(op)["law"] in laws
        assert line_with(TRITON, comment) in run.failure_of(op)["detail"]
    assert "tl.debug_barrier()" in run.failure_of("test_race_within_a_program")["detail"]
    assert "tuned_kernel ran with BLOCK: 32" in run.failure_of("test_configuration")["notes"][-1]
    assert run.failure_of("test_spare_threads")["law"] == "exact"
    assert run.failure_of("test_product")["law"] in ("exact", "bound")
    assert "grad_y.strides=" in run.failure_of("test_softmax_backward")["case"]
    assert run.json["operations"]["test_softmax"]["fail"] == 0

    # As a GPU would have written it.
    records = [json.loads(each.read_text()) for each in tmp_path.glob("*-failure*.json")]
    record = next(each for each in records if "op=test_configuration" in each["case"])
    record |= {"backend": "gpu", "device": "NVIDIA H200", "emulator": ""}
    (tmp_path / "gpu.json").write_text(json.dumps(record))
    replay = python("-m", "assay", "replay", "--subject", TRITON, tmp_path / "gpu.json", FAULTY="1")
    assert replay.status == 1
    assert "The failure reproduces" in replay.output


def test_a_sample_goes_on_past_a_large_fill() -> None:
    line = "op=test_after_zeros dtype=f32 dims=N:2147483649 mode=sample"
    replay = "-m", "assay", "replay", "--backend=emulator", "--subject", TRITON, line
    faulty = python(*replay, FAULTY="1")
    assert faulty.status == 1
    assert "out of bounds" in faulty.output
    right = python(*replay)
    assert right.status == 77
    assert "checked only for faults of memory" in right.output


def test_cuda_source_runs_on_numpy_arrays() -> None:
    run = check(CUDA, "--cases=200")
    assert (run.status, run.json["backend"], run.json["passed"]) == (0, "emulator", 200)
    failure = check(CUDA, "--cases=200", FAULTY="1").failure_of("test_reverse")
    assert failure["law"] in ("race", "uninitialised")
    assert line_with(CUDA, "scale * tile") in failure["detail"]


def test_a_misused_cuda_kernel_gets_its_cause(tmp_path: Path) -> None:
    run = check(written(tmp_path / "a.py", 'assay.cuda_kernel("__global__ void k() { m; }", "k")'))
    assert run.status == 2
    assert 'a.py(2): error: identifier "m" is undefined' in run.errors
    source = """
        kernel = assay.cuda_kernel("__global__ void k(float* x, char n) {}", "k")
        def claim(name, function):
            assay.operation("x: f32[3] -> x: f32[3]", name=name, reference=lambda x: x)(function)
        claim("few", lambda x: kernel[1, 1](x))
        claim("wide", lambda x: kernel[1, 1](x, 300))
        claim("swapped", lambda x: kernel[1, 1](x, x))
        claim("large", lambda x: kernel[1, 2048](x, 1))
        claim("idle", lambda x: None)
        """
    run = check(written(tmp_path / "b.py", source), "--cases=30")
    assert "k has 2 parameters, and got 1" in run.failure_of("few")["detail"]
    assert (
        "parameter 2 of k is an integer of 1 bytes, and got 300" in run.failure_of("wide")["detail"]
    )
    assert "parameter 2 of k is a number" in run.failure_of("swapped")["detail"]
    assert run.failure_of("large")["law"] == "launch"
    assert "idle launched no kernel" in run.json["warnings"][0]["detail"]


def test_a_file_with_no_kernel_is_not_emulated(tmp_path: Path) -> None:
    subject = written(tmp_path / "plain.py", 'assay.kernel("neg", "f32")(lambda a: -a)')
    assert check(subject, "--cases=20").json["backend"] == "host"
    run = check(subject, "--backend=emulator")
    assert run.status == 77
    assert "no emulator form" in run.errors


def test_the_extra_compiles_a_cu_subject(tmp_path: Path) -> None:
    source = tmp_path / "neg.cu"
    source.write_text("""#include <assay/subject.hpp>
        __global__ void negate(const float* x, float* y) { y[blockIdx.x] = -x[blockIdx.x]; }
        ASSAY_SUBJECT("neg", subject) {
          subject.add<float>("neg", {}, [](const auto& call) {
            if (call.count > 0) negate<<<call.count, 1, 0, call.stream>>>(call.a, call.out);
          });
        }""")
    run = check(source, "--cases=50", "--family=small")
    assert (run.status, run.json["emulator"]) == (0, "ptx"), run.errors
