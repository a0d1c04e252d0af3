"""The program that runs a model's Python. It is started by its path, and imports nothing of ours.

Its arguments are the limits on seconds, memory and file size, and then where to import from.
"""

import ast
import sys
import traceback
from pathlib import Path


def main() -> None:
    import resource

    limits = (resource.RLIMIT_CPU, resource.RLIMIT_DATA, resource.RLIMIT_FSIZE)
    for limit, most in zip(limits, map(int, sys.argv[1:4]), strict=True):
        _, ceiling = resource.getrlimit(limit)
        most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(limit, (most, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.path[:] = sys.argv[4:]

    import pandas as pd

    names = {"__name__": "__main__", "df": pd.read_pickle("df.pickle")}
    try:
        *steps, last = ast.parse(Path("code.txt").read_text(encoding="utf-8")).body
        is_shown = isinstance(last, ast.Expr)
        exec(
            compile(ast.Module(steps if is_shown else [*steps, last], []), "python", "exec"), names
        )
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), "python", "eval"), names)
            print("" if value is None else value)
    except Exception as error:
        # A whole traceback would name the user's folders.
        frames = traceback.extract_tb(error.__traceback__)
        where = "".join([f"Line {f.lineno}: " for f in frames if f.filename == "python"][-1:])
        sys.exit(f"{where}{type(error).__name__}: {str(error)[:400]}")


if __name__ == "__main__":
    main()
