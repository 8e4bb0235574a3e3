import os
import subprocess
import sys
import zipfile
from pathlib import Path


def test_the_wheel_answers_from_any_folder_without_indexing(tutor, tmp_path):
    tutor.load()
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        Path(__file__).parents[1],
    ]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    script = (
        "from tutor import config; from tutor.cli.main import main; print(config.CORPUS); main(['ask', 'KV cache'])"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert str(tmp_path / "site") in result.stdout
    assert "5,050" in result.stdout
    assert "Indexing" not in result.stderr
