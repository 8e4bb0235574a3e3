"""Turns a notebook into the script that Restart and Run All would run."""

import json
import re
from pathlib import Path

from tutor.errors import TutorError

_NOT_PYTHON = re.compile(r"\s*%%(?!time|capture)")  # a cell such as `%%bash`
_TIMED = re.compile(r"^([ \t]*)%(?:time|timeit) +(?=\w.*[(=])", re.M)  # `%time fit()` still runs `fit()`
_COMMAND = re.compile(r"^([ \t]*)(?:[%!][A-Za-z%].*|\??[\w.]+\?+|pip install .*)$", re.M)


def script_of(notebook: Path) -> str:
    """The code cells in order, without IPython's commands."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise TutorError(f"{notebook.name} is not a Jupyter notebook, or is damaged.") from error
    script = "\n\n".join(source for source in sources if not _NOT_PYTHON.match(source))
    return _COMMAND.sub(r"\1pass", _TIMED.sub(r"\1", script)) + "\n"
