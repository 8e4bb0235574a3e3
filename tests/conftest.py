import os

import pytest
from hypothesis import settings as hypothesis_settings

from tutor.config import Settings, switch_off_telemetry
from tutor.conversation import Tutor
from tutor.models.loader import Models

pytest_plugins = ["browser_fixtures"]

switch_off_telemetry()
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _keep_away_from_real_data(tmp_path_factory):
    for name in [name for name in os.environ if name.startswith("TUTOR_") and name != "TUTOR_CACHE"]:
        del os.environ[name]
    os.environ["TUTOR_MNIST_URL"] = "http://127.0.0.1:9/"  # no test downloads the real data
    os.environ["TUTOR_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty TUTOR_HOME for one test."""
    monkeypatch.setenv("TUTOR_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def models(_keep_away_from_real_data):
    """The real models, loaded once."""
    return Models(Settings())


@pytest.fixture(scope="session")
def tutor(models):
    return Tutor(models=models)
