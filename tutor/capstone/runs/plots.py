"""Draws what a run measured. The latest plots are kept under TUTOR_HOME."""

import io
import time
from pathlib import Path
from threading import Lock
from typing import Any

from tutor.capstone.runs.running import Run
from tutor.storage import replacing

_KEPT = 30
_drawing = Lock()  # matplotlib is not safe across threads


def draw(run: Run, home: Path) -> tuple[Path, ...]:
    if not (run.execution.outcome.ok and run.listing.measure):
        return ()
    from matplotlib.figure import Figure

    picture, measured = io.BytesIO(), run.execution.measured
    with _drawing:
        figure = Figure(figsize=(8, 3.4), layout="constrained")
        match run.listing.name:
            case "B":
                left, right = figure.subplots(1, 2)
                _loss_curve(left, measured["losses"])
                _boundary(right, measured)
            case "C":
                _digits(figure, measured, run.data)
            case "D":
                _attention(figure, measured)
            case _:
                _loss_curve(figure.subplots(), measured["losses"])
        figure.savefig(picture, format="png")
    return (keep_picture(picture.getvalue(), run.listing.name, home),)


def keep_picture(png: bytes, name: str, home: Path) -> Path:
    path = home / "plots" / f"{time.time_ns()}-{name}.png"
    with replacing(path) as partial:
        partial.write_bytes(png)
    for old in sorted(path.parent.glob("[0-9]*-*.png"))[:-_KEPT]:
        old.unlink(missing_ok=True)
    return path


def _loss_curve(axes: Any, losses: list[float], unit: str = "epoch") -> None:
    drawable = [loss if loss < 1e100 else float("nan") for loss in losses]  # a diverging run overflows the axis
    axes.plot(drawable, linewidth=1.2, marker="." if len(losses) < 30 else "")
    axes.set(title="Training loss", xlabel=unit, ylabel="loss")


def _boundary(axes: Any, measured: dict[str, Any]) -> None:
    import numpy as np

    grid, points = np.array(measured["grid"]), np.array(measured["points"])
    chances = np.nan_to_num(measured["chances"], nan=0.5)
    axes.contourf(grid[..., 0], grid[..., 1], chances, levels=[-1, 0.5, 2], colors=["#cfe0f5", "#fbe0c4"])
    axes.scatter(points[:, 0], points[:, 1], s=10, c=np.where(points[:, 2], "#c55a00", "#1f5fa8"))
    axes.set(title="Decision boundary and test points")


def _digits(figure: Any, measured: dict[str, Any], data: str) -> None:
    figure.set_size_inches(8, 5.2)
    top, bottom = figure.subfigures(2, 1, height_ratios=[3, 1])
    top.suptitle(f"Data: {data}")
    left, right = top.subplots(1, 2)
    _loss_curve(left, measured["losses"], "step")
    right.imshow(measured["confusion"], cmap="Blues", aspect="auto")
    right.set(title="Confusion matrix", xlabel="predicted", ylabel="true", xticks=range(10), yticks=range(10))
    darkest = max(map(max, measured["confusion"]))
    for true, row in enumerate(measured["confusion"]):
        for predicted, count in enumerate(row):
            colour = "white" if count > darkest / 2 else "black"
            right.text(predicted, true, count or "", ha="center", va="center", fontsize=7, color=colour)
    bottom.suptitle("The first mistakes (true → predicted)" if measured["mistakes"] else "No mistakes")
    for place, (image, true, predicted) in enumerate(measured["mistakes"], start=1):
        axes = bottom.add_subplot(1, 10, place, title=f"{true} → {predicted}", xticks=[], yticks=[])
        axes.imshow(image, cmap="gray_r")


def _attention(figure: Any, measured: dict[str, Any]) -> None:
    titles = {"weights": "Attention weights", "causal_weights": "With the causal mask"}
    for axes, (name, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        image = axes.imshow(measured[name], cmap="Blues", vmin=0, vmax=1)
        axes.set(title=title, xlabel="key position", ylabel="query position")
        axes.locator_params(integer=True)
    figure.colorbar(image, ax=figure.axes)
