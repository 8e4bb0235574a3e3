"""`tutor train`."""

from argparse import Namespace
from pathlib import Path

from tutor.cli.output import Commands, note, print_json, print_markdown, whole_number
from tutor.errors import TutorError


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("train", help="tune the local model with LoRA and DPO; resumes if interrupted")
    parser.add_argument("--examples", type=whole_number(1, 20_000), default=1200, metavar="N", help="for LoRA")
    parser.add_argument(
        "--trials", type=whole_number(1, 2_000), default=300, metavar="N", help="to find mistakes for DPO"
    )
    parser.add_argument("--tests", type=whole_number(1, 2_000), default=100, metavar="N", help="held-out questions")
    parser.add_argument("--squad", type=Path, metavar="FILE", help="also learn from a SQuAD file")
    parser.add_argument("--json", action="store_true", help="print the scores as one JSON line")
    parser.set_defaults(run=_train)


def _train(options: Namespace) -> int:
    from tutor.conversation import Tutor
    from tutor.training.model_card import score_table
    from tutor.training.tuning import Recipe, train

    tutor = Tutor(report=note)
    if tutor.settings.endpoint:
        raise TutorError("Only a local model can be tuned. Unset TUTOR_ENDPOINT, and try again.")
    outcome = train(tutor, Recipe(options.examples, options.trials, options.tests, options.squad))
    if options.json:
        scores = {name: vars(score) for name, score in outcome.scores.items()}
        print_json({"scores": scores, "installed": outcome.installed and str(outcome.installed)})
    else:
        print_markdown(score_table(outcome.scores))
    note(f"Now in use: {outcome.installed}" if outcome.installed else "No better than before, so nothing was replaced.")
    return 0
