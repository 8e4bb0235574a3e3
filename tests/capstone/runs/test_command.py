import gzip
import json
import subprocess
import sys
from pathlib import Path
from threading import Event

import pytest

from tutor.capstone.runs.mnist import place_mnist
from tutor.cli.main import main
from tutor.errors import TutorError
from tutor.sandbox import process

pytestmark = pytest.mark.usefixtures("home")


@pytest.fixture
def run(capsys):
    def command(*words):
        status = main(["run", *map(str, words), "--json"])
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if printed.out else printed.err

    return command


def place(target, given, home):
    progress = list(place_mnist(target, given, home, Event()))
    return {path.name: path.read_bytes() for path in target.glob("*")}, "".join(progress)


def unpacked(files):
    return {name.removesuffix(".gz"): gzip.decompress(data) for name, data in files.items()}


def test_a_run_gives_measured_values_and_a_plot(run):
    status, result = run("d", "--set", "T=3")
    assert (status, result["passed"]) == (0, True)
    assert "weights shape: (3, 3)" in result["output"]
    assert [(check["value"] < 1e-6, check["passed"]) for check in result["checks"]] == [(True, True)] * 2
    assert Path(result["plots"][0]).read_bytes().startswith(b"\x89PNG")


def test_a_failed_pass_line_quotes_the_book(run):
    status, result = run("B", "--set", "lr=1e300", "--set", "epochs=20")
    assert (status, result["passed"]) == (1, False)
    assert result["checks"][0]["value"] is None
    assert "**If it fails:** shapes." in result["summary"]
    assert "the learning rate is too high" in result["summary"]
    assert "a1 @ W2" not in result["output"]


def test_bad_names_list_the_good_ones(run):
    assert run("A", "--set", "momentum=1") == (2, "tutor: There is nothing called 'momentum' to set here. You can set: "
        "seed, e, b, lr, epochs, test_size, random_state, max_iter.\n")  # fmt: skip
    status, message = run("E")
    assert status == 2
    assert "A, B, C, D, batchnorm" in message


def test_a_run_loads_no_model_and_no_heavy_library():
    script = "import sys; from tutor.cli.main import main; main(['run', 'D', '--no-plot']); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "All 2 checks pass" in printed
    assert not {"numpy", "torch", "onnxruntime", "matplotlib", "httpx"} & set(printed.splitlines()[-1].split())


def test_without_isolation_the_book_still_runs_and_a_file_needs_yes(run, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "best_isolation", lambda: None)
    (tmp_path / "mine.py").write_text("print(6 * 7)", encoding="utf-8-sig")
    assert run("lora")[0] == 0
    status, message = run(tmp_path / "mine.py")
    assert status == 2
    assert "--yes" in message
    assert run(tmp_path / "mine.py", "--yes")[1]["output"] == "42\n"


def test_option_c_trains_on_the_given_folder_and_fails_when_it_learns_nothing(run, tmp_path, small_mnist, mirror):
    for name, data in small_mnist.items():
        (tmp_path / name).write_bytes(data)
    status, result = run("C", "--data", tmp_path, "--no-plot")
    assert (status, result["data"], mirror.asked) == (1, "MNIST", [])
    assert "train (100, 1, 28, 28)" in result["output"]
    assert [check["passed"] for check in result["checks"]] == [True, False, False]


def test_mnist_is_downloaded_once_and_again_if_damaged(tmp_path, home, small_mnist, mirror):
    mirror.files = small_mnist
    assert place(tmp_path / "first", None, home)[0] == unpacked(small_mnist)
    assert place(tmp_path / "second", None, home) == (unpacked(small_mnist), "")
    next((home / "mnist").iterdir()).write_bytes(b"\x1f\x8b cut short")
    assert place(tmp_path / "third", None, home)[0] == unpacked(small_mnist)
    assert len(mirror.asked) == 5


def test_a_download_with_the_wrong_checksum_is_not_used_or_kept(tmp_path, home, small_mnist, mirror):
    mirror.files = dict.fromkeys(small_mnist, gzip.compress(b"other"))
    files, progress = place(tmp_path / "data", None, home)
    assert not files
    assert "wrong checksum" in progress
    assert not home.exists()


def test_the_variable_names_a_folder_in_torchvisions_layout(tmp_path, home, small_mnist, monkeypatch):
    (raw := tmp_path / "MNIST/raw").mkdir(parents=True)
    for name, data in unpacked(small_mnist).items():
        (raw / name).write_bytes(data)
    monkeypatch.setenv("TUTOR_MNIST", str(tmp_path))
    assert place(tmp_path / "data", None, home)[0] == unpacked(small_mnist)


def test_a_folder_of_something_else_is_never_called_mnist(tmp_path, home):
    with pytest.raises(TutorError, match="does not exist"):
        place(tmp_path / "data", tmp_path / "missing", home)
    with pytest.raises(TutorError, match="has no train-images"):
        place(tmp_path / "data", tmp_path, home)
    (tmp_path / "train-images-idx3-ubyte").write_bytes(b"fashion")
    with pytest.raises(TutorError, match="another data set"):
        place(tmp_path / "data", tmp_path, home)
