"""An answer's query as a cell of Python, and the function that the cell calls."""

from typing import TYPE_CHECKING

from IPython.core.getipython import get_ipython

from kernel_tools.errors import EvoError

if TYPE_CHECKING:
    import pandas as pd

IMPORT = f"from {__name__} import run_sql"


def run_sql(sql: str) -> "pd.DataFrame":
    """Run one read-only query on this notebook's sources."""
    shell = get_ipython()
    if shell is None or "evo" not in shell.magics_manager.magics["line"]:
        raise EvoError("run_sql reads a notebook's sources. Run `%load_ext evo_jupyter` first.")
    with shell.run_line_magic("evo", "api")._toolbox() as box:
        frame: pd.DataFrame = box.execute_sql(sql).frame
        return frame


def as_code(sql: str) -> str:
    """It binds no name, since a frame in a variable would become a source."""
    return f"{IMPORT}\n\n{as_call(sql)}"


def as_call(sql: str) -> str:
    escaped = "".join(
        character if character == "\n" or character.isprintable() else ascii(character)[1:-1]
        for character in sql.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    )
    return f'{run_sql.__name__}("""\n{escaped}\n""")'
