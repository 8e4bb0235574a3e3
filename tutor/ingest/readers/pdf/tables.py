"""Finds lines whose wide spaces line up. They are a table, or columns of text that were drawn across the page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import median

from tutor.ingest.readers.pdf.lines import TIGHT_CELL_GAP, Line

Columns = list[tuple[float, float]]
"""The left and right edge of each."""
_MAX_CELL_LINES = 6
# A quantity such as 0.1, 95% or 7B. A year may well head a column.
_NUMBER = re.compile(r"(?!(19|20)\d\d$)[\d.,]+[%kKMB]?")


@dataclass(frozen=True)
class Table:
    rows: list[list[list[Line]]]
    """The lines of each cell of each row."""
    page: int

    @property
    def has_header(self) -> bool:
        first = [line.text for cell in self.rows[0] for line in cell]
        return len(first) > 2 or not any(map(_NUMBER.fullmatch, first))


def with_tables(lines: list[Line]) -> Iterator[Line | Table]:
    lines = [_with_cell_edges(line, lines[max(0, at - 2) : at + 3]) for at, line in enumerate(lines)]
    start = 0
    while start < len(lines):
        rows, columns = _aligned_rows(lines, start)
        count = sum(map(len, rows))
        cells = [[_within(column, row) for column in columns] for row in rows]
        if sum(sum(map(bool, row)) > 1 for row in cells) < 2:
            count = 1
            yield lines[start]
        elif _is_running_text(by_column := [[line for row in cells for line in row[at]] for at in range(len(columns))]):
            yield from (line for column in by_column for line in column)
        else:
            yield Table(cells, lines[start].page)
        start += count


def _with_cell_edges(line: Line, near: list[Line]) -> Line:
    rows = (other for other in near if not other.is_code and abs(other.y - line.y) < 4 * line.size)
    edges = frozenset(round(cell.left) for row in rows for cell in row.cells[1:])
    return replace(line, cell_edges=edges) if edges else line


def _aligned_rows(lines: list[Line], start: int) -> tuple[list[list[Line]], Columns]:
    """The rows from `start` on, for as long as they keep to the same columns, type and spacing."""
    rows: list[list[Line]] = []
    columns: Columns = []
    while start < len(lines):
        row = _row(lines[start : start + 8 * _MAX_CELL_LINES])
        first, cells = row[0], [cell for line in row for cell in line.cells]
        wider = _merged([*columns, *((cell.left, cell.right) for cell in cells)], first.size)
        if len(wider) < max(2, len(columns) - 1) or (not rows and first.is_code):
            break
        if rows:
            above = rows[-1][-1]
            drop = first.y - max(line.y for line in rows[-1])
            is_lone = len(cells) == 1
            if abs(first.size - above.size) > 1.5 or drop > (1.6 if is_lone else 3) * first.size:
                break
            if first.y < rows[0][0].y or (is_lone and len(wider) != len(columns)):
                break
        # A lone cell that leaves the first column empty goes on with the row just above.
        if rows and len(cells) == 1 and first.left > wider[0][1] and 0 < first.y - rows[-1][-1].y < 1.35 * first.size:
            rows[-1] += row
        else:
            rows.append(row)
        columns = wider
        start += len(row)
    return rows, columns


def _row(lines: list[Line]) -> list[Line]:
    """The first line, with those after it if they are cells of several lines, each drawn whole."""
    first, end, right = lines[0], 1, lines[0].right
    for position, line in enumerate(lines[1:], start=1):
        above = lines[position - 1]
        if line.size != first.size or line.y - above.y > 1.5 * line.size or position - end > _MAX_CELL_LINES:
            break
        if line.y < above.y - line.size / 3:  # back up, to the top of the next cell
            if line.left < max(cell.right for cell in above.cells[:1]) or line.y < first.y - 2 * line.size:
                break
            end, right = position + 1, line.right
        elif line.left < first.left + line.size and (len(first.cells) > 1 or end > 1):
            break
        elif end == position > 1 and line.left < right and line.left > first.left + line.size:
            end = position + 1
    return lines[:end]


def _merged(spans: Columns, size: float) -> Columns:
    """Spans that overlap or nearly touch are one column."""
    columns: Columns = []
    for left, right in sorted(spans):
        if columns and left - columns[-1][1] < TIGHT_CELL_GAP * size:
            columns[-1] = (columns[-1][0], max(right, columns[-1][1]))
        else:
            columns.append((left, right))
    return columns


def _within(column: tuple[float, float], row: list[Line]) -> list[Line]:
    return [cell for line in row for cell in line.cells if column[0] <= cell.left <= column[1]]


def _is_running_text(columns: list[list[Line]]) -> bool:
    """Each column is wide and full, and its sentences run on from line to line."""
    widths = [median(line.right - line.left for line in column) for column in columns]
    return min(widths) > 0.6 * max(widths) and all(
        median(len(line.words) for line in column) >= 4
        and not any(line.is_code for line in column)
        and (len(column) > 12 or any(line.text[0].islower() or line.text.endswith(".") for line in column))
        for column in columns
    )
