"""The report as one HTML page with no scripts and no outside files."""

from pathlib import Path
from typing import Any

from tutor.config import EVAL, Settings
from tutor.evaluation.saved import save_json
from tutor.records import STAGES
from tutor.storage import replacing


def default_folder(settings: Settings) -> Path:
    return settings.home / "reports"


def latest_page(settings: Settings) -> Path | None:
    """The learner's own report, or else the shipped one."""
    return next(filter(Path.is_file, [default_folder(settings) / "report.html", EVAL / "report.html"]), None)


def write_report(report: dict[str, Any], folder: Path) -> Path:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    save_json(folder / "report.json", report)
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    with replacing(folder / "report.html") as scratch:
        page = templates.get_template("page.html").render(report, stage_titles=STAGES)
        scratch.write_text(page, encoding="utf-8", errors="replace")
    return folder / "report.html"
