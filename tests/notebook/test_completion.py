import pytest
from IPython.core.completer import provisionalcompleter


def completed(shell, cell):
    with provisionalcompleter():
        found = shell.Completer.completions(cell, len(cell))
        return [cell[: completion.start] + completion.text for completion in found]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("%evo con", "%evo connect"),
        ("%evo help ro", "%evo help rollback"),
        ("%evo define x = 1 --al", "%evo define x = 1 --alias"),
        ("%evo define x = 1 --table or", "%evo define x = 1 --table orders"),
        ("%%evo --f", "%%evo --fresh"),
        ("%%evo --on ", "%%evo --on orders"),
        ("%evo total reve", "%evo total revenue"),
        ("%evo forget unit c", "%evo forget unit cost"),
        ("%%evo\nWhat's the total reve", "%%evo\nWhat's the total revenue"),
        ("%%evo\nAverage unit c", "%%evo\nAverage unit cost"),
    ],
)
def test_the_only_completion(shell, cell, expected):
    shell.run_line_magic("evo", "build")
    assert completed(shell, cell) == [expected]


def test_paths_and_python_are_left_to_ipython(shell, tmp_path):
    (tmp_path / "shop.csv").touch()
    assert "%evo connect shop.csv" in completed(shell, "%evo connect sho")
    assert "print" in completed(shell, "prin")
