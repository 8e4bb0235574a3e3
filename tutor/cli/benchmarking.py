"""`tutor bench`."""

from argparse import Namespace
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from tutor.cli.output import Commands, note, print_json, print_markdown, whole_number
from tutor.errors import TutorError

Row = dict[str, Any]
_MOST_ANSWERS = 58  # each goes with three searches, and the held-out set has 174 covered questions


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("bench", help="time the tutor beside the stock stack")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--material", type=Path, metavar="PATH", help="time adding and searching this, instead")
    instead.add_argument("--tasks", action="store_true", help="time checking, grading, adding and evaluating, instead")
    parser.add_argument(
        "--answers", type=whole_number(1, _MOST_ANSWERS), default=10, metavar="N", help="answers on each side"
    )
    parser.add_argument(
        "--starts", type=whole_number(1, 3), default=3, metavar="N", help="runs of each new process or small task"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON line for each row")
    parser.set_defaults(run=lambda options: _tasks(options) if options.tasks else _comparisons(options))


def _comparisons(options: Namespace) -> int:
    from tutor.evaluation.speed.bench import Bench

    if options.material and not options.material.exists():
        raise TutorError(f"There is no {options.material}.")
    bench = Bench(options.answers, options.starts, note)
    if options.material:
        rows: Iterable[Any] = bench.with_material(options.material)
    else:
        rows = chain(bench.against_stock(), bench.against_plain_scripts())
    titles = ["Median (95th percentile)", "Tutor", "Baseline", "Baseline ÷ tutor"]
    _print_table(titles, (row.as_json() for row in rows), _comparison_cells, options.json)
    return 0


def _comparison_cells(row: Row) -> list[str]:
    def cell(figures: Row | None) -> str:
        if not figures:
            return "not measured"
        median = f"{figures['median']:.0f}" if row["unit"] == "MB" else f"{figures['median']:.3g}"
        spread = f" ({figures['p95']:.3g})" if figures["samples"] > 1 else ""
        return f"{median}{spread} {row['unit']}"

    return [row["name"], cell(row["tutor"]), cell(row["baseline"]), str(row["ratio"] or "–")]


def _tasks(options: Namespace) -> int:
    from tutor.evaluation.speed.tasks import INTERFACES, time_tasks

    titles = ["Task", "Size", *map(str.capitalize, INTERFACES)]
    _print_table(titles, time_tasks(options.starts, note), _task_cells, options.json)
    return 0


def _task_cells(row: Row) -> list[str]:
    times = ["not offered" if seconds is None else f"{seconds:.2f} s" for seconds in row["seconds"].values()]
    return [row["task"], row["size"], *times]


def _print_table(titles: list[str], rows: Iterable[Row], cells_of: Callable[[Row], list[str]], as_json: bool) -> None:
    """As JSON each row is printed when it is ready, and the table goes to standard error."""
    table = [titles, ["---"] * len(titles)]
    for row in rows:
        if as_json:
            print_json(row)
        table.append(cells_of(row))
    (note if as_json else print_markdown)("\n".join(f"| {' | '.join(cells)} |" for cells in table))
