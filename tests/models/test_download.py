import os
import subprocess
import sys
import time

import psutil
import pytest
from model_hub import FILES, model_hub

FETCH = [sys.executable, "-c", "from tutor.models.download import model_folder; model_folder('a/b', print)"]


@pytest.mark.parametrize("held", ["model.safetensors", "modules.json"])
def test_a_killed_download_leaves_no_process_and_is_finished_next_time(tmp_path, held):
    with model_hub(tmp_path, held) as hub:
        with subprocess.Popen(FETCH, env=os.environ | hub.variables) as first:
            assert hub.holding.wait(60)
            time.sleep(0.3)  # for the files that are not held to arrive
            (downloader,) = psutil.Process(first.pid).children()
            first.kill()
        downloader.wait(30)
        assert list(tmp_path.rglob("*.incomplete"))
        hub.released.set()
        subprocess.run(FETCH, env=os.environ | hub.variables, check=True)
    assert {path.name: path.stat().st_size for path in tmp_path.glob("hub/*/snapshots/*/*")} == {
        name: len(data) for name, data in FILES.items()
    }
    assert not list(tmp_path.rglob("*.incomplete"))
