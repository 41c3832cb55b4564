"""Every test runs in an empty folder of its own. HYPOTHESIS_PROFILE=long searches for much longer."""

import os

import pytest
from hypothesis import HealthCheck, settings

# Property tests overwrite their files for each example, so they may share a folder.
settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.register_profile(
    "long",
    settings.get_profile("quick"),
    max_examples=int(os.environ.get("HYPOTHESIS_EXAMPLES", "20000")),
    derandomize=False,
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture
def blank_references(monkeypatch):
    """The scorers' vectors have some, which a real truth may not."""
    monkeypatch.setattr("benchlint.jobs.score.entries.require_usable_truth", lambda truth: None)


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("FORCE_COLOR", "NO_COLOR", "GITHUB_ACTIONS"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / ".hub"))  # never the machine's own
