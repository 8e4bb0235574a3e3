"""Each section as unseen, weak or solid, and what to study next."""

from collections import Counter
from dataclasses import dataclass

from tutor.study.cards import book_cards, is_fair, label_of, section_of
from tutor.study.reviews import Standing


@dataclass(frozen=True)
class SectionProgress:
    section: str
    status: str
    seen: int
    cards: int | None
    """Not counted for added material."""
    due: int

    @property
    def counts(self) -> str:
        seen = f"{self.seen} of {self.cards} seen" if self.cards else f"{self.seen} seen"
        return f"{seen}, {self.due} due" if self.due else seen


@dataclass(frozen=True)
class Overview:
    sections: list[SectionProgress]
    advice: str
    topic: str
    """What to be quizzed on, to follow the advice. Empty for the cards that are due."""

    @property
    def request(self) -> str:
        return f"quiz me on {self.topic}" if self.topic else "quiz me"

    @property
    def markdown(self) -> str:
        rows = (f"| {row.section.replace('|', '/')} | {row.status} | {row.counts} |" for row in self.sections)
        return "\n".join([f"**Next:** {self.advice}", "", "| Section | Status | Cards |", "|---|---|---|", *rows])


def overview(standings: dict[str, Standing]) -> Overview:
    asked = [card for card in book_cards().values() if card.id in standings or not card.reveals_solution]
    sizes = Counter(section_of(card.passage) for card in asked if is_fair(card))
    sections = []
    for section in dict.fromkeys([*sizes, *(one.section for one in standings.values())]):
        own = [one for one in standings.values() if one.section == section]
        due = sum(one.is_due for one in own)
        sections.append(SectionProgress(section, _status(own), len(own), sizes.get(section), due))
    return Overview(sections, *_advice(sections, standings))


def _status(standings: list[Standing]) -> str:
    if not standings:
        return "unseen"
    return "weak" if any(one.is_weak for one in standings) else "solid"


def _advice(sections: list[SectionProgress], standings: dict[str, Standing]) -> tuple[str, str]:
    if due := [one for one in standings.values() if one.is_due]:
        count = "1 card is due" if len(due) == 1 else f"{len(due)} cards are due"
        return f"{count}, starting with “{due[0].question}”", ""
    taught = [row for row in sections if label_of(row.section) and row.cards]
    least = min(taught, key=lambda row: row.seen / (row.cards or 1))
    if least.seen < (least.cards or 0):
        return f"Nothing is due. {'Go on with' if least.seen else 'Start on'} {least.section}.", label_of(least.section)
    return "Nothing is due, and you have been through every section.", ""
