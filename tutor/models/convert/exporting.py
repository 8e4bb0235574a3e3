"""From a torch module to the files that ONNX Runtime opens."""

import warnings
from pathlib import Path

import onnx
import torch

from tutor.models.copies import GRAPH, WEIGHTS


def export(
    module: torch.nn.Module, example: dict[str, torch.Tensor], growing: dict[str, dict[int, str]], file: Path
) -> None:
    """Records the module's operations as it runs on the example. `growing` names the axes whose length varies."""
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(example.values()),
            str(file),
            input_names=list(example),
            dynamic_axes=growing,
            opset_version=17,
            dynamo=False,
        )


def store(file: Path, folder: Path) -> None:
    """Weights in a file of their own are mapped, not read, so the embeddings of unused words take no memory."""
    (folder / WEIGHTS).unlink(missing_ok=True)  # or they would be added to its end
    onnx.save(onnx.load(file), folder / GRAPH, save_as_external_data=True, location=WEIGHTS)
