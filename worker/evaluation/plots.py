"""Plots of scores. The one home of matplotlib, which is an optional dependency."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kp_core.errors import KpError
from kp_core.evaluation.keyphrases import Estimate, Score

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def new_figure(width: float = 6.4, height: float = 4.4) -> "Figure":
    """An empty figure that needs no display; its size is in inches."""
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise KpError("plots need matplotlib; install it with: pip install matplotlib") from error
    return Figure(figsize=(width, height), dpi=110, layout="constrained")


def save(figure: "Figure", path: Path) -> None:
    """Write a figure in the format that the file's name gives."""
    try:
        figure.savefig(path)
    except (OSError, ValueError) as error:
        raise KpError(f"cannot write the plot to {path}: {error}") from error


def precision_recall(axes: "Axes", curves: Mapping[str, Sequence[Score]]) -> None:
    """One micro-averaged curve a name, with a point at each cut-off."""
    for name, scores in curves.items():
        micro = [score for score in scores if score.average == "micro"]
        axes.plot([s.recall.value for s in micro], [s.precision.value for s in micro], ".-", label=name)
        for score in micro if len(curves) == 1 else ():
            point = (score.recall.value, score.precision.value)
            axes.annotate(f"@{score.cutoff}", point, xytext=(4, 4), textcoords="offset points")
    axes.set(xlabel="Recall (%)", ylabel="Precision (%)")
    axes.margins(0.08)
    axes.grid(alpha=0.3)
    axes.legend()


def f1_by_alpha(axes: "Axes", sweep: Mapping[float, Sequence[Score]]) -> None:
    """Micro F1 against α, with its interval: one line a cut-off."""
    alphas = sorted(sweep)
    for place, first in enumerate(sweep[alphas[0]]):
        if first.average == "micro":
            f1_band(axes, alphas, [sweep[alpha][place].f1 for alpha in alphas], f"{first.cutoff} phrases")


def f1_band(axes: "Axes", alphas: Sequence[float], estimates: Sequence[Estimate], label: str) -> None:
    """One line of F1 against α, in a band that shows its interval."""
    values, lows, highs = zip(*estimates, strict=True)
    [line] = axes.plot(alphas, values, ".-", label=label)
    axes.fill_between(alphas, lows, highs, color=line.get_color(), alpha=0.12, linewidth=0)
    axes.set(xlabel="α", ylabel="F1 (%), with its 95% interval")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=4, frameon=False)
