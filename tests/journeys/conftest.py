import pytest

from tests.journeys.clinic import SHARES, analyze


@pytest.fixture(scope="session")
def clean(tmp_path_factory):
    """The result of the tidiest files."""
    return analyze(tmp_path_factory.mktemp("clean")).result


@pytest.fixture(scope="session")
def like(clean, tmp_path_factory):
    """The clean result that a run must equal. Shares lack the read depth that counts have."""
    of_shares = analyze(tmp_path_factory.mktemp("shares"), SHARES).result
    return lambda holds_shares: of_shares if holds_shares else clean
