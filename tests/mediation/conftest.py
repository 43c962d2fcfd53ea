import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """As in `decompose`. Threads of linear algebra would only wait for the other test workers."""
    with threadpool_limits(1, "blas"):
        yield
