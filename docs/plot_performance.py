"""Draws performance.svg with Matplotlib: plot_performance.py BENCH.json WIDTHS.json OUT.svg"""

import json
import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

Json = dict[str, Any]


def draw_workloads(axes: plt.Axes, bench: Json) -> None:
    large = [row for row in bench["standings"] if not row["workload"].startswith("small")]
    names = [row["workload"] for row in large]
    ours = [100 * row["share_of_ceiling"] for row in large]
    peers = [share / row["speed_over_peer"] for share, row in zip(ours, large, strict=True)]
    axes.hlines(names, peers, ours, color="#bbb", zorder=1)
    axes.scatter(peers, names, color="#d95f02", marker="x", label="Fastest peer")
    axes.scatter(ours, names, color="#1f6fb4", label="Assay")
    axes.axvline(90, color="#888", linestyle=":")
    axes.set(xlim=(0, 105), ylim=(len(names), -1), xlabel="% of the ceiling", title="Workloads")
    axes.legend(loc="upper left")


def draw_widths(axes: plt.Axes, widths: Json, kind: str, title: str) -> None:
    for dtype in ("f16", "f32"):
        rows = [row for row in widths["standings"] if row["workload"].startswith(f"{kind}_{dtype}")]
        across = [int(row["workload"].rpartition("_")[2]) for row in rows]
        axes.plot(across, [100 * row["share_of_ceiling"] for row in rows], ".-", label=dtype)
    axes.axhline(70, color="#888", linestyle=":")
    axes.set(xscale="log", ylim=(0, 105), xlabel="Width", ylabel="% of the ceiling", title=title)
    axes.legend(loc="lower right")


def main(bench: str, widths: str, out: str) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "font.size": 9})
    figure, axes = plt.subplot_mosaic("wr;wc", figsize=(10, 6.5), layout="constrained")
    draw_workloads(axes["w"], json.loads(Path(bench).read_text()))
    for key, kind, title in (("r", "rows", "Row sums"), ("c", "cols", "Column sums")):
        draw_widths(axes[key], json.loads(Path(widths).read_text()), kind, title)
    figure.savefig(out, metadata={"Date": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
