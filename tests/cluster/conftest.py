import functools

import pytest
from lab import Lab


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path)
    yield lab
    lab.close()


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """Gives the model that one actor trains, with these flags, when nothing goes wrong."""

    @functools.cache
    def train(*flags):
        lab = Lab(tmp_path_factory.mktemp("undisturbed"))
        try:
            lab.train("--actors=1", *flags).succeeds()
        finally:
            lab.close()
        return lab.model

    return train
