"""Runs inside the sandbox: executes program.py, then writes what plan.json asks for to report.json."""

import ast
import json
import sys
import traceback
import types
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

PROGRAM = "program.py"
_MAX_FIGURES = 4


def _compile(source: bytes, loss: str, own: bool) -> types.CodeType:
    # Python finds no file of the second name, so no warning can show a line of the book's solution.
    filename = PROGRAM if own else "<listing>"
    tree = ast.parse(source, filename)
    for statement in tree.body:
        if loss and isinstance(statement, ast.For) and ast.unparse(statement.target) == "epoch":
            statement.body += ast.parse(f"__losses__.append({loss})").body
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):  # shown, as in a notebook
        last.value = ast.copy_location(ast.Call(ast.Name("__show__", ast.Load()), [last.value], []), last)
    return compile(ast.fix_missing_locations(tree), filename, "exec")


def _describe(error: BaseException) -> dict[str, Any]:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == PROGRAM]
    if isinstance(error, SyntaxError) and error.filename == PROGRAM:
        return {"kind": type(error).__name__, "message": error.msg, "line": error.lineno}
    return {"kind": type(error).__name__, "message": str(error), "line": lines[-1] if lines else None}


def _save_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        for number in pyplot.get_fignums()[:_MAX_FIGURES]:
            pyplot.figure(number).savefig(f"figure-{number}.png")


def main() -> int:
    plan, report_file = json.loads(Path("plan.json").read_bytes()), Path("report.json").absolute()
    program = sys.modules["__main__"] = types.ModuleType("__main__")
    variables = vars(program)
    variables.update(__file__=PROGRAM, __losses__=[], __show__=sys.displayhook)
    sys.argv, sys.path[:0] = [PROGRAM], [""]
    warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
    report: dict[str, Any] = {}
    try:
        exec(_compile(Path(PROGRAM).read_bytes(), plan["loss"], plan["own"]), variables)
    except SystemExit as end:
        report = {"error": _describe(end)} if end.code else {}
    except Exception as error:
        report = {"error": _describe(error)}
    measured = report["measured"] = {"losses": variables["__losses__"]}
    warnings.simplefilter("ignore")
    for name, expression in plan["measure"].items():
        with suppress(NameError):  # the program did not get that far
            measured[name] = eval(expression, variables)
    report_file.write_text(json.dumps(report, default=lambda array: array.tolist()))
    _save_figures()
    return int("error" in report)


if __name__ == "__main__":
    sys.exit(main())
