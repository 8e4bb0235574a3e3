"""`tutor bench`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from tutor.cli.output import Commands, note, print_json, print_markdown, whole_number
from tutor.errors import TutorError


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("bench", help="time the tutor beside the stock stack")
    parser.add_argument("--answers", type=whole_number(1, 58), default=10, metavar="N", help="answers on each side")
    parser.add_argument("--starts", type=whole_number(1, 3), default=3, metavar="N", help="runs of each new process")
    parser.add_argument("--material", type=Path, metavar="PATH", help="time adding and searching this, instead")
    parser.add_argument("--json", action="store_true", help="print one JSON line for each row")
    parser.set_defaults(run=_bench)


def _bench(options: Namespace) -> int:
    from tutor.evaluation.speed.bench import Bench

    if options.material and not options.material.exists():
        raise TutorError(f"There is no {options.material}.")
    bench = Bench(options.answers, options.starts, note)
    parts = (
        [bench.with_material(options.material)]
        if options.material
        else [bench.against_stock(), bench.against_plain_scripts()]
    )
    lines = ["| Median (95th percentile) | Tutor | Baseline | Baseline ÷ tutor |", "|---|---|---|---|"]
    for row in (row.as_json() for part in parts for row in part):
        if options.json:
            print_json(row)
        cells = [row["name"], _cell(row, "tutor"), _cell(row, "baseline"), f"{row['ratio'] or '–'}"]
        lines.append(f"| {' | '.join(cells)} |")
    (note if options.json else print_markdown)("\n".join(lines))
    return 0


def _cell(row: dict[str, Any], side: str) -> str:
    if not (figures := row[side]):
        return "not measured"
    spread = f" ({figures['p95']:.3g})" if figures["samples"] > 1 else ""
    return f"{figures['median']:{'.0f' if row['unit'] == 'MB' else '.3g'}}{spread} {row['unit']}"
