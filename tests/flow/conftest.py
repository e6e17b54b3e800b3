import pytest
from sample_brain import TODAY, local_checker, write_brain


@pytest.fixture(scope="session")
def brain_folder(tmp_path_factory):
    """Shared, so no test may edit it."""
    return write_brain(tmp_path_factory.mktemp("brain"))


@pytest.fixture(scope="session")
def checker(brain_folder):
    with local_checker(brain_folder) as opened:
        yield opened


@pytest.fixture(scope="session")
def check(checker):
    return lambda text, **options: checker.check(text, today=TODAY, **options)
