"""What the learner is told about a run or an error, in Markdown. The chat and the terminal share it."""

from dataclasses import dataclass

from tutor.capstone.runs.book import IF_IT_FAILS, Quote, quote
from tutor.capstone.runs.execution import Execution, Failure
from tutor.capstone.runs.hints import hint_for, plain_reading
from tutor.capstone.runs.pass_lines import STAND_IN
from tutor.capstone.runs.running import Run
from tutor.capstone.runs.values import defaults
from tutor.ingest.blocks import fenced

_SHOWN_CHARACTERS = 6000


@dataclass(frozen=True)
class Account:
    parts: list[str | Quote]
    relies_on: tuple[Quote, ...] = ()
    """Cited, but not quoted."""

    @classmethod
    def joined(cls, accounts: list["Account"]) -> "Account":
        relies_on = dict.fromkeys(source for account in accounts for source in account.relies_on)
        return cls([part for account in accounts for part in account.parts], tuple(relies_on))

    @property
    def quotes(self) -> list[Quote]:
        return [part for part in self.parts if isinstance(part, Quote)]

    @property
    def markdown(self) -> str:
        return "\n\n".join(part if isinstance(part, str) else part.markdown for part in self.parts if part)


def account_of_run(run: Run, with_output: bool = True) -> Account:
    listing, execution = run.listing, run.execution
    parts: list[str | Quote] = [f"**{listing.title}**{_values(run)}"]
    if listing.is_option:
        whose = "the tutor's, not the book's, which has none for option C" if listing.name == "C" else "the book's"
        parts.append(f"Code: {whose}. Data: {run.data}.")
    else:
        parts.append(quote(listing.heading, listing.key_words))
    if run.data == STAND_IN and execution.outcome.ended_by != "stop":
        parts.append(
            "**This is not MNIST**, which could not be downloaded, so the score says nothing about MNIST. If you have "
            "its four files, name their folder in `TUTOR_MNIST` or use `tutor run C --data DIR`."
        )
    parts += [_output(execution) if with_output else "", execution.cut_short]
    if execution.failure:
        parts += ["The run **failed** with these values:", fenced(str(execution.failure), "output")]
    if run.checks:
        parts += _verdict(run)
    pass_lines = [quote("Acceptance", "| Correctness check")] if run.checks else []
    return Account(parts, (quote(listing.heading, listing.key_words), *pass_lines))


def _values(run: Run) -> str:
    usual = defaults(run.listing.code)
    changed = []
    for name, value in run.changes.items():
        is_another_number = isinstance(usual[name], int | float) and usual[name] != value
        changed.append(f"`{name} = {value}`" + (f" (instead of {usual[name]:g})" if is_another_number else ""))
    verb = "run" if run.listing.is_option else "computed"
    return f", {verb} with {', '.join(changed)}" if changed else ""


def _output(execution: Execution) -> str:
    text, half = execution.outcome.output.strip("\n"), _SHOWN_CHARACTERS // 2
    if len(text) > _SHOWN_CHARACTERS:
        text = f"{text[:half]}\n… {len(text) - 2 * half:,} characters left out …\n{text[-half:]}"
    return fenced(text, "output") if text else ""


def _verdict(run: Run) -> list[str | Quote]:
    rows = [f"| {c.name} | {c.pass_line} | {c.shown} | {'pass' if c.passed else '**fail**'} |" for c in run.checks]
    table = "\n".join(["| Check | Pass line | Measured | Result |", "|---|---|---|---|", *rows])
    failed = sum(not check.passed for check in run.checks)
    if not failed:
        return [table, f"**All {len(rows)} checks pass.**"]
    parts: list[str | Quote] = [table, f"**{failed} of {len(rows)} checks {'fails' if failed == 1 else 'fail'}.**"]
    if run.listing.name == "C":
        parts.append("The book has no “If it fails” for option C.")
    else:
        parts += [f"The book says, for option {run.listing.name}:", quote(run.listing.heading, IF_IT_FAILS)]
    losses = run.execution.measured["losses"]
    if run.listing.name in ("B", "C") and not losses[-1] <= losses[0]:
        parts += ["Here the loss grew, which the book covers under option A:", quote("Option A", IF_IT_FAILS)]
    elif run.listing.name == "B":
        parts.append("No shape error occurred in this run, so look first at the values that you changed.")
    return parts


def account_of_own_code(execution: Execution, code: str, with_output: bool = True) -> Account:
    output = _output(execution) if with_output else ""
    if execution.failure and not execution.cut_short:
        return Account([output, *account_of_failure(execution.failure, code).parts])
    ending = "Your code ran to its end" + ("." if execution.outcome.output.strip() else " and printed nothing.")
    return Account([output, execution.cut_short or ending])


def account_of_failure(failure: Failure, context: str) -> Account:
    parts: list[str | Quote] = [f"**The error is on line {failure.line}:**" if failure.line else "**The error:**"]
    parts += [failure.source and fenced(failure.source, "python"), fenced(str(failure), "output")]
    if reading := plain_reading(failure):
        parts.append(f"My reading of it: {reading[0].lower()}{reading[1:]}")
    if hint := hint_for(failure, context):
        return Account([*parts, f"**Hint**, from the book's {hint.passage.heading.partition(' —')[0]}:", hint])
    return Account([*parts, "The book has no hint for this error."])
