"""Step 8's layout, Step 3's skeleton and Step 10's headings, with signatures and tests but no solution."""

import zipfile
from pathlib import Path

from tutor.capstone.checking.readme import headings
from tutor.capstone.runs.book import book_code, quote
from tutor.errors import TutorError
from tutor.storage import replacing

MODELS = {"A": "Logistic regression", "B": "2-layer neural network", "C": "MNIST CNN", "D": "Self-attention block"}
_PACKAGES = {"A": "numpy scikit-learn", "B": "numpy scikit-learn", "C": "numpy torch torchvision", "D": "numpy"}
_TEMPLATES = Path(__file__).with_name("templates")


def files_of(option: str) -> dict[str, str]:
    def template(name: str) -> str:
        own = _TEMPLATES / f"{name}_{option.lower()}.txt"
        return (own if own.exists() else _TEMPLATES / f"{name}.txt").read_text(encoding="utf-8")

    sections = "".join(f"\n## {heading}\n\n<!-- {note} -->\n" for heading, note in headings().items())
    return {
        "README.md": f"# Option {option} - {MODELS[option]}: rebuilt from scratch\n{sections}",
        "requirements.txt": "\n".join([*_PACKAGES[option].split(), "matplotlib", "pytest", ""]),
        ".gitignore": "data/\n*.pt\nenv/\n__pycache__/\n.env\noutputs/\n",
        "data.py": template("data"),
        "model.py": template("model"),
        "train.py": book_code("Step 3").replace("\n", "\n\n") + "\n",
        "evaluate.py": template("evaluate"),
        "tests/test_checks.py": template("checks").replace("# OPTION'S CHECKS\n", template("tests")),
        "outputs/.gitkeep": "",
    }


def create(option: str, folder: Path) -> list[str]:
    """Writes every file, or none if one of them exists."""
    files = files_of(option)
    if taken := [name for name in files if (folder / name).exists() or (folder / name).is_symlink()]:
        raise TutorError(f"{folder} already has {', '.join(taken)}. Nothing was written. Choose a new folder.")
    for place in (folder, folder / "tests", folder / "outputs"):
        if place.exists() and not place.is_dir():
            raise TutorError(f"{place} is a file, not a folder. Nothing was written.")
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(text)
    return list(files)


def as_zip(option: str, folder: Path) -> Path:
    path = folder / f"capstone-{option.lower()}.zip"
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files_of(option).items():
            archive.writestr(f"capstone/{name}", text)
    return path


def time_plan() -> str:
    return quote("Step 4", "Skeleton + imports").block.markdown
