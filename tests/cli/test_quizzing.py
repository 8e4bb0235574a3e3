"""`tutor quiz` and its companions, with the real models."""

import json
import subprocess
import sys

from tutor.cli.main import main
from tutor.study.reviews import standings


def quiz(typed, *arguments):
    command = [sys.executable, "-m", "tutor", "quiz", "--json", *arguments]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr


def test_commands_are_not_answers_and_a_missed_card_comes_back(home, tutor, capsys):
    tutor.load()
    (missed, overruled), said = quiz(
        "/hint\n/ask what is QLoRA\nhint\n/skip\nidk\n/overrule\n", "S2", "--count", "3", "--seed", "1"
    )
    assert (missed["answer"], missed["verdict"]) == ("hint", "wrong") and "4-bit" in said
    assert not standings(home)[overruled["id"]].missed
    assert main(["log", "--add", "np.triu"]) == main(["progress"]) == 0
    printed = capsys.readouterr().out
    assert "## Looked-up log\n\n- np.triu" in printed and "| S2. Data Augmentation | weak |" in printed
    [again], _ = quiz(missed["key"] + "\n")
    assert (again["question"], again["verdict"]) == (missed["question"], "right")
    assert main(["export"]) == 0
    assert len(json.loads(capsys.readouterr().out)["reviews"]) == 3
    assert main(["erase", "--yes"]) == 0 and not standings(home)


def test_added_material_is_quizzed_until_it_is_removed(home, tmp_path, capsys):
    (tmp_path / "notes.md").write_text("# Notes\n\nOur warm-up lasts for 750 steps in all of the runs.\n")
    assert main(["add", str(tmp_path / "notes.md")]) == 0
    [card], _ = quiz("75\n", "notes.md")
    assert "_____" in card["question"] and (card["key"], card["verdict"]) == ("750", "wrong")
    assert main(["remove", "notes.md"]) == main(["progress"]) == 0
    assert "Nothing is due" in capsys.readouterr().out
