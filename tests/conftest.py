import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("SEQGRAIN_DATA"):
        pytest.skip("needs the public test data: set SEQGRAIN_DATA to its folder")
    return Path(os.environ["SEQGRAIN_DATA"])


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
