import pytest

from tests.servers.launch import own_folder


@pytest.fixture
def open_folder():
    """One that the servers' own account could read and write, were it asked to."""
    with own_folder() as folder:
        yield folder
