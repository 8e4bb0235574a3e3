"""A complete project for each option, built on the scaffold, and the ways that one can fall short."""

import json
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from checking_helpers import checked

from tutor.capstone.checking import check
from tutor.capstone.checking.files import files_at, find_python
from tutor.capstone.checking.readme import Readme, headings, states
from tutor.capstone.checking.submission import Submission
from tutor.capstone.scaffold.project import create
from tutor.errors import TutorError
from tutor.sandbox.process import NeedsConfirmation

DATASETS = {
    "A": "load_breast_cancer(return_X_y=True)",
    "B": "make_moons(300, noise=0.3, random_state=0)",
    "C": "load_digits(return_X_y=True)",
    "D": "",
}
WHY = "These rows lie near the boundary. The two classes overlap a lot there. More features would probably help.\n"
RUN = "import runpy; [runpy.run_path(name, run_name='__main__') for name in ('train.py', 'evaluate.py')]"


def complete(option, folder):
    """The README's figures are what the project itself prints."""
    create(option, folder)
    for source in ["shared"] * (option != "D") + [option.lower()]:
        text = (Path(__file__).with_name("projects") / f"{source}.txt").read_text()
        for name, body in re.findall(r"^### (.*)\n((?:(?!###).*\n)*)", text, re.M):
            (folder / name).write_text(body.replace("DATASET", DATASETS[option]))
    (folder / "requirements.txt").write_text("numpy\nscikit-learn==1.9\ntorch>=2\n")
    printed = subprocess.run(
        [sys.executable, "-B", "-c", RUN], cwd=folder, capture_output=True, text=True, check=True
    ).stdout
    rest = "".join(f"## {name}\nWritten in my own words.\n" for name in headings() if f"## {name}" not in printed)
    (folder / "README.md").write_text(f"# Option {option}\n{printed}\n{WHY}{rest}")
    return folder


def statuses(report):
    return {area: row.status for area, row in report.rows.items()}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("option", "ABCD")
def test_a_complete_project_passes_every_row_that_can_be_measured(tmp_path, option):
    before = contents(complete(option, tmp_path))
    report = checked(tmp_path)
    expected = dict.fromkeys(report.rows, "pass") | {"documentation": "review"}
    expected |= dict.fromkeys(["baseline", "evaluation"] * (option == "D"), "not_applicable")
    assert statuses(report) == expected, report.markdown
    assert "No fresh install was tried" in report.rows["reproducibility"].detail
    assert contents(tmp_path) == before
    if option in "BD":
        assert subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True).returncode == 0


def test_a_leak_a_watched_test_set_and_a_missing_seed_are_each_found(tmp_path):
    complete("B", tmp_path)
    change(tmp_path / "data.py", "X_train.mean(0), X_train.std(0)", "X.mean(0), X.std(0)")
    change(tmp_path / "train.py", "X_val, _, y_train, y_val, _", "_, X_val, y_train, _, y_val")
    change(tmp_path / "model.py", "default_rng(0)", "default_rng()")
    rows = checked(tmp_path).rows
    assert "fitted on the training and test rows" in rows["data"].detail
    assert "while the model trained" in rows["evaluation"].detail
    assert "Two runs differ" in rows["reproducibility"].detail


@pytest.mark.parametrize("option", "ABCD")
def test_an_untouched_scaffold_passes_no_row(tmp_path, option):
    create(option, tmp_path)
    report = checked(tmp_path)
    assert report.option == option
    assert set(statuses(report).values()) <= {"fail", "not_applicable"}, report.markdown


def test_a_zipped_notebook_with_magics_and_an_unlisted_import(tmp_path):
    code = (Path(__file__).with_name("projects") / "d.txt").read_text().split("###")[2].partition("\n")[2]
    cells = [
        "%matplotlib inline\n!pip install numpy\nnp.exp?",
        "%%bash\nls -l",
        f"%%time\n{code}",
        "%time x = np.ones(2)\ndisplay(x)",
    ]
    (tmp_path / "in/mine").mkdir(parents=True)
    notebook = {"cells": [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]}
    (tmp_path / "in/mine/My work.ipynb").write_text(json.dumps(notebook))
    (tmp_path / "in/mine/requirements.txt").write_text("pandas\n", encoding="utf-16")
    rows = checked(Path(shutil.make_archive(tmp_path / "mine", "zip", tmp_path / "in"))).rows
    assert rows["correctness"].status == "pass"
    assert "does not list `numpy`" in rows["reproducibility"].detail


def test_only_the_code_in_use_is_run_and_judged(tmp_path):
    files = {"train.py": "from src import net", "src/net.py": "from .layers import *", "src/layers.py": "def f(): ..."}
    for name, text in (files | {"first_try.py": "", "old/main.py": "", "old/broken.ipynb": "["}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    submission = Submission(files_at(tmp_path, tmp_path))
    assert (submission.scripts, set(submission.in_use)) == (["train.py"], set(files))


def test_a_chatty_program_is_measured_and_its_last_lines_are_compared(tmp_path):
    complete("D", tmp_path)
    with (tmp_path / "train.py").open("a") as script:
        script.write("for step in range(30_000):\n    print(step, 'x' * 99)\nprint('score', np.random.rand(3))\n")
    rows = checked(tmp_path).rows
    assert rows["correctness"].status == "pass"
    assert "Two runs differ: `score" in rows["reproducibility"].detail


def test_an_endless_loop_is_reported_as_a_time_out(tmp_path):
    (tmp_path / "loop.py").write_text("while True:\n    pass\n")
    row = checked(tmp_path / "loop.py", "A", seconds=1).rows["correctness"]
    assert (row.status, "time limit" in row.detail) == ("fail", True)


def test_the_projects_own_environment_is_used_and_not_copied(tmp_path):
    create("D", tmp_path / "mine")
    venv.create(tmp_path / "mine/env", symlinks=True)
    assert find_python(tmp_path / "mine").parents[1] == tmp_path / "mine/env"
    assert not any(name.startswith("env") for name in files_at(tmp_path / "mine", tmp_path))
    with pytest.raises(TutorError, match="No module named 'numpy'"):
        checked(tmp_path / "mine")


def test_without_isolation_nothing_runs_until_the_learner_confirms(tmp_path, monkeypatch):
    create("D", tmp_path)
    monkeypatch.setattr(check, "isolation_available", lambda: False)
    with pytest.raises(NeedsConfirmation):
        checked(tmp_path, confirmed=False)


def test_the_books_readme_template_fills_no_heading():
    template = "".join(f"## {name}   - {note}\n{note}\nTODO: write this\n" for name, note in headings().items())
    assert len(Readme(template).unfilled()) == 9


def test_a_figure_counts_only_if_it_is_the_measured_one():
    assert all(states(text, 0.97368) for text in ("0.974", "97.4 %", "97%", "accuracy=0.9737"))
    assert not any(states(text, 0.97368) for text in ("0.99", "97.9%", "1.0", "97 rows"))
