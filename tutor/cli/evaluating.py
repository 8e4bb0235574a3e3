"""`tutor eval`."""

import json
import os
import re
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tutor.cli.output import Commands, note, print_json, printable
from tutor.config import EVAL, Settings
from tutor.errors import TutorError
from tutor.records import STAGES

if TYPE_CHECKING:
    from tutor.evaluation.judging.metrics import Metrics
    from tutor.models.loader import Models

Outcome = tuple[Path, dict[str, Any]]
"""The file that was written, and its main figures."""


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("eval", help="measure the tutor and write a quality report")
    data = parser.add_mutually_exclusive_group()
    data.add_argument("--questions", type=Path, metavar="FILE", help="default: the development set")
    data.add_argument("--beir", type=Path, metavar="DIR", help="measure search on a BEIR-format folder instead")
    data.add_argument("--ragtruth", type=Path, metavar="PATH", help="measure the judge against people's labels instead")
    data.add_argument("--added", type=Path, metavar="FILE", help="totals for these questions on added material instead")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: reports, in TUTOR_HOME")
    parser.add_argument("--full", action="store_true", help="add the other answerers and the stock stack")
    parser.add_argument("--split", choices=("train", "dev", "test"), default="test", help="for --beir; default: test")
    parser.add_argument("--no-judge", action="store_true", help="only the figures that need no judge, which is quick")
    parser.add_argument("--judge-endpoint", metavar="URL", help="an OpenAI-compatible server, or TUTOR_JUDGE_ENDPOINT")
    parser.add_argument("--judge-model", metavar="NAME", help="its model, or TUTOR_JUDGE_MODEL")
    parser.add_argument("--json", action="store_true", help="print the main figures as one JSON line")
    parser.set_defaults(run=_evaluate)


def _evaluate(options: Namespace) -> int:
    from tutor.evaluation.report import default_folder
    from tutor.models.loader import Models

    models = Models(Settings(), note)
    folder = options.out or default_folder(models.settings)
    folder.mkdir(parents=True, exist_ok=True)  # a bad folder should fail now, and not after the work
    instead = {"beir": _beir, "ragtruth": _ragtruth, "added": _added}
    measure = next((instead[name] for name in instead if getattr(options, name)), _questions)
    try:
        path, summary = measure(options, models, folder)
    except KeyboardInterrupt:
        note("Stopped. The same command resumes from here.")
        raise
    if options.json:
        print_json(summary | {"path": str(path)})
    else:
        lines = [f"{name}: {value:.3f}" for name, value in summary.items() if value is not None]
        print(printable("\n".join([*lines, f"Written to {path}"])))
    return 0


def _questions(options: Namespace, models: "Models", folder: Path) -> Outcome:
    from tutor.conversation import Tutor
    from tutor.evaluation.judging.local import LocalJudge
    from tutor.evaluation.questions import read_questions
    from tutor.evaluation.report import write_report
    from tutor.evaluation.run import evaluate, final_figures, gather
    from tutor.evaluation.saved import saved_figures
    from tutor.evaluation.stock import StockStack

    file = options.questions or EVAL / "dev.jsonl"
    questions = read_questions(file)
    beir, agreements = saved_figures("beir-*.json", folder), saved_figures("agreement-*.json", folder)
    metrics = None if options.no_judge else _metrics(options, models)
    judge = {"name": metrics.judge.name, "local": isinstance(metrics.judge, LocalJudge)} if metrics else None
    tutor = Tutor(models.settings, models=models)
    report = evaluate(tutor, questions, gather(tutor, questions, options.full), metrics)
    is_final = options.full and not options.questions
    report |= {
        "questions": {"file": file.name, "count": len(questions), "shipped": not options.questions},
        "heldout": final_figures(tutor, read_questions(EVAL / "heldout.jsonl")) if is_final else None,
        "judge": judge,
        "agreement": next((saved for saved in agreements if judge and saved["judge"]["name"] == judge["name"]), None),
        "beir": beir,
        "added": saved_figures("added.json", folder),
        "grading": json.loads((EVAL / "grading.json").read_bytes()),
        "stock": StockStack().settings if options.full else None,
    }
    judge_free = _values(report["systems"][models.settings.answerer]["figures"])
    return write_report(report, folder), report["ragas"] | judge_free


def _beir(options: Namespace, models: "Models", folder: Path) -> Outcome:
    from tutor.evaluation.beir import measure

    result = measure(options.beir, options.split, models)
    summary = {f"nDCG@10, {STAGES.get(stage, stage)}": mean["value"] for stage, mean in result["ndcg_at_10"].items()}
    return _save(result, folder, f"beir-{result['name']}-{options.split}"), summary


def _added(options: Namespace, models: "Models", folder: Path) -> Outcome:
    from tutor.conversation import Tutor
    from tutor.evaluation.questions import read_questions
    from tutor.evaluation.run import final_figures

    tutor = Tutor(models.settings, models=models)
    covered = [question for question in read_questions(EVAL / "dev.jsonl") if question.answerable]
    sets = {"added": read_questions(options.added), "book": covered}
    if not tutor.searcher.index.has_added:
        raise TutorError("Nothing has been added yet. Add the material with `tutor add` first.")
    result = {name: final_figures(tutor, questions) for name, questions in sets.items()}
    summary = _values(result["added"]["figures"])
    return _save(result | {"passages": len(tutor.searcher.index.passages)}, folder, "added"), summary


def _ragtruth(options: Namespace, models: "Models", folder: Path) -> Outcome:
    from tutor.evaluation.judging.agreement import SAMPLE, measure, read_halves

    _, rows = read_halves(options.ragtruth)
    result = measure(rows[:SAMPLE], _metrics(options, models), models)
    summary = {f"balanced accuracy, {who}": result[who]["balanced_accuracy"]["value"] for who in ("judge", "verifier")}
    return _save(result, folder, f"agreement-{result['judge']['name']}"), summary


def _values(figures: dict[str, Any]) -> dict[str, Any]:
    return {name: figure["value"] for name, figure in figures.items() if isinstance(figure, dict)}


def _save(result: dict[str, Any], folder: Path, name: str) -> Path:
    from tutor.evaluation.saved import save_json

    path = folder / (re.sub(r"[^\w.]+", "-", name) + ".json")
    save_json(path, result)
    return path


def _metrics(options: Namespace, models: "Models") -> "Metrics":
    from tutor.evaluation.judging.local import LocalJudge
    from tutor.evaluation.judging.server import ServerJudge

    endpoint, name, key = (
        os.environ.get(f"TUTOR_JUDGE_{part}", "").strip() for part in ("ENDPOINT", "MODEL", "API_KEY")
    )
    endpoint, name = options.judge_endpoint or endpoint, options.judge_model or name
    if name and not endpoint:
        raise TutorError("A judge's model needs its server: give --judge-endpoint or TUTOR_JUDGE_ENDPOINT.")
    judge = ServerJudge(endpoint, name, models.settings.timeout, key) if endpoint else LocalJudge(models.settings, note)
    from tutor.evaluation.judging.metrics import Metrics  # ragas takes seconds to import

    return Metrics(judge, models)
