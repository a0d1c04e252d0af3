import pytest

from kernel_tools.sources.reading import Conventions
from kernel_tools.sources.reading.files import read_raw, typed_table


@pytest.fixture
def tables_of():
    """A file's typed tables, by name. The one that takes the file's name is ""."""

    def read(path, **said):
        return {r.name: typed_table({path.name: r}, Conventions(**said)) for r in read_raw(path)}

    return read
