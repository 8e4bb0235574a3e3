"""Every graded answer, and the schedule that follows from them.

Only the answers are stored. FSRS replays them, so overruling a verdict needs no undoing.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tutor.study.database import transaction

VERDICTS = ("right", "partly", "wrong")
_FADED = 0.7


@dataclass(frozen=True)
class Standing:
    """Where the learner stands on one card."""

    card: str
    section: str
    question: str
    missed: bool
    """The last answer was not right."""
    due: datetime
    is_due: bool
    is_weak: bool
    """Missed, or probably forgotten by now."""


def now() -> datetime:
    return datetime.now(UTC)


def record(home: Path, card: str, section: str, question: str, answer: str, verdict: str, hinted: bool = False) -> int:
    with transaction(home, writes=True) as database:
        row = (now().isoformat(), card, section, question, answer, verdict, hinted)
        return database.execute("INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0


def overrule(home: Path, review: int, verdict: str) -> None:
    with transaction(home, writes=True) as database:
        database.execute("UPDATE reviews SET verdict = ? WHERE id = ?", (verdict, review))


def standings(home: Path, at: datetime | None = None) -> dict[str, Standing]:
    """For each card ever answered, in the order of review: missed ones first, then by date."""
    from fsrs import Card, Rating, Scheduler

    at = at or now()
    at_once = (timedelta(0),)  # a missed card stays due until it is answered right
    scheduler = Scheduler(learning_steps=at_once, relearning_steps=at_once, enable_fuzzing=False)
    with transaction(home) as database:
        rows = database.execute("SELECT * FROM reviews ORDER BY at, id").fetchall()
    cards: dict[str, Card] = {}
    for row in rows:
        rating = Rating.Good if row["verdict"] == "right" else Rating.Again
        card = cards.get(row["card"]) or Card(card_id=row["id"])
        if row["verdict"] == "partly" or (row["verdict"] == "right" and row["hinted"]):
            rating = Rating.Hard
        cards[row["card"]], _ = scheduler.review_card(card, rating, datetime.fromisoformat(row["at"]))
    found = []
    for name, row in {row["card"]: row for row in rows}.items():
        missed, due = row["verdict"] != "right", cards[name].due
        is_due = missed or due.astimezone().date() <= at.astimezone().date()  # the morning counts for the whole day
        is_weak = missed or scheduler.get_card_retrievability(cards[name], at) < _FADED
        found.append(Standing(name, row["section"], row["question"], missed, due, is_due, is_weak))
    return {one.card: one for one in sorted(found, key=lambda one: (not one.missed, one.due))}
