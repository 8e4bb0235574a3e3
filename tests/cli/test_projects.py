import json
import subprocess
import sys

import pytest

from tutor.cli.main import main


def test_new_makes_the_layout_without_loading_numpy(tmp_path):
    code = f"import sys; from tutor.cli.main import main; main(['new', 'b', {str(tmp_path)!r}])"
    code += "; print('numpy' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.endswith("False\n")
    assert "1:00–1:30" in printed
    assert (tmp_path / "README.md").read_text().startswith("# Option B")
    assert (tmp_path / "train.py").read_text().count("# ") == 8


def test_new_never_overwrites(tmp_path, capsys):
    (tmp_path / "model.py").write_text("mine")
    assert main(["new", "A", str(tmp_path)]) == 2
    assert "model.py" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_check_prints_one_json_line(tmp_path, capsys):
    main(["new", "D", str(tmp_path)])
    capsys.readouterr()
    assert main(["check", str(tmp_path), "--json", "--yes"]) == 1
    printed = capsys.readouterr()
    report = json.loads(printed.out)
    assert (report["option"], len(report["rows"])) == ("D", 7)
    assert "self_attention(x, Wq, Wk, Wv" in report["rows"][2]["detail"]
    assert "about to run" in printed.err


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.txt", "not something"), ("a.ipynb", "not a Jupyter"), ("a.zip", "not a zip"), ("a.py", "--option")],
)
def test_check_names_the_cause_of_bad_input(tmp_path, capsys, name, cause):
    (tmp_path / name).write_text("[1]")
    assert main(["check", str(tmp_path / name)]) == 2
    assert cause in capsys.readouterr().err
