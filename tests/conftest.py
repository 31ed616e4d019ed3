import os
from pathlib import Path

import pytest


def unavailable(reason):
    """Skip on a user's machine, but fail in CI, where everything must run."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def data_folder():
    """The folder of real data sets. A test that calls load_dataset asks for it."""
    folder = os.environ.get("SPML_EXPLORE_DATA")
    if not folder:
        unavailable("set SPML_EXPLORE_DATA to a folder of the real data sets")
    return Path(folder)
