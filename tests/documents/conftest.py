import pytest


@pytest.fixture
def write(tmp_path):
    """`write({"a.md": text})` gives the folder that holds those files."""

    def make(files):
        for name, content in files.items():
            path = tmp_path / "handbook" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "handbook"

    return make
