"""The benchmark measures what it says. How long anything takes is never asserted."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from tutor.cli.main import main
from tutor.errors import TutorError
from tutor.evaluation.speed import tasks
from tutor.evaluation.speed.measuring import run_python

GAUGE = "from tutor.evaluation.speed.measuring import peak_megabytes; print(peak_megabytes())"
HOLD = "held = b'x' * 200_000_000"


def test_each_small_task_runs_through_its_interfaces_and_one_that_does_no_work_fails(monkeypatch, capsys, home):
    every_task = tasks.every_task

    def small_ones_then_a_repeat(via):
        small = [task for task in every_task(via) if task.is_small]
        add = small[2].ways["python"]
        return [*small, replace(small[2], ways={"python": lambda: add() and add()})]  # the second finds it unchanged

    monkeypatch.setattr(tasks, "every_task", small_ones_then_a_repeat)
    assert main(["bench", "--tasks", "--starts", "1", "--json"]) == 2
    out, err = capsys.readouterr()
    rows = map(json.loads, out.splitlines())
    assert {row["task"]: [name for name, seconds in row["seconds"].items() if seconds] for row in rows} == {
        "Checking": ["page", "terminal", "python"],
        "Grading": ["page", "terminal", "python"],
        "Adding": ["page", "terminal", "python"],
        "Evaluating": ["terminal"],
    }
    assert "(python) did not show “Added" in err
    assert not home.exists()


def test_a_command_that_fails_is_not_timed():
    with pytest.raises(TutorError, match="ZeroDivisionError"):
        run_python(["-c", "1 / 0"], {})


@pytest.mark.parametrize(
    ("program", "is_counted"),
    [
        (f"{HOLD}; del held; {GAUGE}", True),
        (f"{HOLD}; run([executable, '-c', {GAUGE!r}])", False),
        (
            f"child = Popen([executable, '-c', {HOLD + '; print(flush=True); input()'!r}], stdin=PIPE, stdout=PIPE)\n"
            f"child.stdout.readline(); {GAUGE}; child.kill()",
            True,
        ),
    ],
    ids=["its own, since freed", "its parent's", "its child's"],
)
def test_whose_memory_is_counted(program, is_counted):
    imports = "from subprocess import PIPE, Popen, run; from sys import executable"
    megabytes = float(subprocess.check_output([sys.executable, "-c", f"{imports}\n{program}"]))
    assert (megabytes > 200) == is_counted
