"""The seven acceptance rows, as JSON and as Markdown."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

Result = Literal["pass", "fail", "review", "not_applicable"]
_SHOWN = {
    "pass": "**pass**",
    "fail": "**FAIL**",
    "review": "**judge this yourself**",
    "not_applicable": "does not apply",
}


@dataclass(frozen=True)
class Row:
    status: Result
    measured: str
    fix: str = ""

    @property
    def detail(self) -> str:
        return f"{self.measured} Next: {self.fix}" if self.fix else self.measured


@dataclass(frozen=True)
class Report:
    option: str
    rows: dict[str, Row]
    notes: list[str]

    @property
    def passed(self) -> bool:
        return all(row.status != "fail" for row in self.rows.values())

    @property
    def markdown(self) -> str:
        counts = Counter(row.status for row in self.rows.values())
        tally = f"{counts['pass']} pass, {counts['fail']} fail, {counts['review']} for you to judge"
        title = f"**Option {self.option}: {tally}.**"
        rows = [
            f"{number}. {area.capitalize()}: {_SHOWN[row.status]}. {row.measured}"
            + (f"  \n   *Next:* {row.fix}" if row.fix else "")
            for number, (area, row) in enumerate(self.rows.items(), start=1)
        ]
        return "\n\n".join([title, "\n".join(rows), *self.notes])

    def as_json(self) -> dict[str, Any]:
        rows = [{"area": area, "status": row.status, "detail": row.detail} for area, row in self.rows.items()]
        return {"option": self.option, "rows": rows, "passed": self.passed, "notes": self.notes}


def code(text: object) -> str:
    """Text from the learner's files or program, shown as it is."""
    return "`" + re.sub(r"[`\s]+", " ", str(text)).strip() + "`"
