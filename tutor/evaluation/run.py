"""One evaluation: gathers each system's answers, scores them, and returns every figure of the report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any

from tutor.config import ANSWERERS
from tutor.conversation import Tutor
from tutor.evaluation.answers import Answer, stock_answers, tutor_answers
from tutor.evaluation.figures import figures, figures_by_kind, stage_figures
from tutor.evaluation.judging.scores import METRICS, score, summarise
from tutor.evaluation.progress import tracker
from tutor.evaluation.provenance import describe
from tutor.evaluation.questions import Question
from tutor.evaluation.stock import StockStack
from tutor.evaluation.worst import worst_cases

if TYPE_CHECKING:
    from tutor.evaluation.judging.metrics import Metrics

TITLES = {
    "quote": "Quote",
    "model": "Model, verified",
    "model_draft": "Model, before verification",
    "no_cards": "Without study cards",
    "stock": "Stock stack",
}


@dataclass(frozen=True)
class System:
    answerer: str
    """Its faithfulness counts only the answers that this wrote."""
    answers: list[Answer]


def gather(tutor: Tutor, questions: Sequence[Question], full: bool) -> dict[str, System]:
    """The default answerer comes first."""
    default, report = tutor.settings.answerer, tutor.models.report

    def ask(name: str, asked: Tutor, answerer: str) -> System:
        return System(answerer, tutor_answers(asked, answerer, questions, tracker(report, f"Asking ({TITLES[name]})")))

    systems = {name: ask(name, tutor, name) for name in dict.fromkeys([default, *(ANSWERERS if full else ())])}
    if "model" in systems:
        systems["model_draft"] = System("model", [answer.before_verification() for answer in systems["model"].answers])
    if full:
        without_cards = Tutor(replace(tutor.settings, use_cards=False), models=tutor.models)
        systems["no_cards"] = ask("no_cards", without_cards, default)
        track = tracker(report, f"Asking ({TITLES['stock']})")
        systems["stock"] = System("stock", stock_answers(StockStack(report), tutor.settings, questions, track))
    return systems


def evaluate(
    tutor: Tutor, questions: Sequence[Question], systems: dict[str, System], metrics: "Metrics | None"
) -> dict[str, Any]:
    results = {name: _results(tutor, questions, TITLES[name], system, metrics) for name, system in systems.items()}
    headline = dict.fromkeys(METRICS, tutor.settings.answerer)
    if "model" in systems:  # a quote is faithful by construction
        headline["faithfulness"] = "model"
    means = {metric: results[name]["ragas"][metric]["mean"] if metrics else None for metric, name in headline.items()}
    return {
        "date": date.today().isoformat(),
        "ragas": {metric: mean["value"] if mean else None for metric, mean in means.items()},
        "headline": headline,
        "systems": results,
        "setup": describe(tutor),
    }


def _results(
    tutor: Tutor, questions: Sequence[Question], title: str, system: System, metrics: "Metrics | None"
) -> dict[str, Any]:
    cases = list(zip(questions, system.answers, strict=True))
    track = tracker(tutor.models.report, f"Judging ({title})")
    scores = [score(metrics, asked, answer, system.answerer) if metrics else {} for asked, answer in track(cases)]
    verdicts = [passed for answer in system.answers for _, passed in answer.draft]
    has_own_search = system.answerer in (tutor.settings.answerer, "stock")  # another answerer repeats the default's
    return {
        "title": title,
        "ragas": summarise(scores) if metrics else None,
        "figures": figures(cases),
        "by_kind": figures_by_kind(cases),
        "stages": stage_figures(cases) if has_own_search else {},
        "quoted_instead": sum(not answer.declined and answer.answerer != system.answerer for answer in system.answers),
        "sentences": {"written": len(verdicts), "verified": sum(verdicts)},
        "worst": worst_cases(cases, scores),
    }


def final_figures(tutor: Tutor, questions: Sequence[Question]) -> dict[str, Any]:
    """Totals only. Once its cases have been read and fixed, a held-out set measures nothing."""
    track = tracker(tutor.models.report, "Asking (totals only)")
    cases = list(zip(questions, tutor_answers(tutor, tutor.settings.answerer, questions, track), strict=True))
    return {"figures": figures(cases), "by_kind": figures_by_kind(cases), "stages": stage_figures(cases)}
