"""The ways to get an answer in a kernel. Those that need a model get one that replies at once."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed.questions import JOIN, Question
from tests.scripted_model import answer, call

SQL = JOIN.sql.format(1)


@dataclass(frozen=True)
class Contender:
    name: str
    load: str
    cell: str
    """Leaves its result in `_result`."""
    rows: str
    """An expression for the number of rows in that result."""
    setup: str = ""
    """Runs once the data is there. `_url` is the model's address."""
    reply: Callable[[dict], object] | None = None
    packages: tuple[str, ...] = ()

    def asking(self, question: Question, number: int) -> str:
        words, sql = (each.format(number) for each in question)
        return self.cell.format(words=words, sql=sql)

    def python(self, folder: Path) -> str:
        """A peer gets an environment of its own, which is kept for the next run."""
        if not self.packages:
            return sys.executable
        home = folder / self.name.lower()
        python = str(home / ("Scripts" if sys.platform == "win32" else "bin") / "python")
        if not home.exists():
            subprocess.run(["uv", "venv", "-q", "--python", "3.11", home], check=True)
        install = ["uv", "pip", "install", "-q", "--python", python, "ipykernel", *self.packages]
        subprocess.run(install, check=True, cwd=folder)
        return python


_FRAMES = """
import pandas as pd
_frames = {n: f for n, f in globals().items() if isinstance(f, pd.DataFrame) and n[0] != "_"}
"""
_VANNA_IMPORTS = """
from vanna import Agent, AgentConfig, ToolRegistry
from vanna.core.user import RequestContext, User, UserResolver
from vanna.integrations.duckdb import DuckDBRunner
from vanna.integrations.local.agent_memory import DemoAgentMemory
from vanna.integrations.openai import OpenAILlmService
from vanna.tools import RunSqlTool
"""
_VANNA_SETUP = """
class Anyone(UserResolver):
    async def resolve_user(self, request_context):
        return User(id="analyst")

_runner, _tools = DuckDBRunner(), ToolRegistry()
for _name, _frame in _frames.items():
    _runner._get_connection().register(_name, _frame)
_tools.register_local_tool(RunSqlTool(_runner), access_groups=[])
_model, _config = OpenAILlmService("scripted", base_url=_url), AgentConfig(stream_responses=False)
_agent = Agent(_model, _tools, Anyone(), DemoAgentMemory(), config=_config)
"""
_PANDASAI_SETUP = """
pai.config.set({"llm": OpenAI(api_base=_url), "save_logs": False})
_tables = [pai.DataFrame(frame, _table_name=name) for name, frame in _frames.items()]
"""
_PANDASAI_REPLY = f'result = {{"type": "dataframe", "value": execute_sql_query("{SQL}")}}'


def _to_vanna(request: dict) -> object:
    has_result = request["messages"][-1]["role"] == "tool"
    return "Here it is." if has_result else call("run_sql", sql=SQL)


BARE = Contender(
    "bare", "import pandas, duckdb", '_result = duckdb.sql("{sql}").df()\n_result', "len(_result)"
)
EVO = Contender(
    "evo-jupyter", "%load_ext evo_jupyter", "%%evo -o _result\n{words}", "len(_result.df)"
)
EVO_WITH_MODEL = Contender(
    "evo-jupyter with a model",
    EVO.load,
    EVO.cell,
    EVO.rows,
    setup="_evo = %evo api\n_evo.use_model('openai/scripted', _url)",
    reply=lambda _: answer(SQL),
)
VANNA = Contender(
    "Vanna",
    _VANNA_IMPORTS,
    '_result = [c.rich_component async for c in _agent.send_message(RequestContext(), "{words}")]\n'
    "_result = pd.DataFrame(next(c.rows for c in _result if hasattr(c, 'rows')))\n_result",
    "len(_result)",
    setup=_FRAMES + _VANNA_SETUP,
    reply=_to_vanna,
    packages=("vanna[openai,duckdb]==2.0.2",),
)
PANDASAI = Contender(
    "PandasAI",
    "import pandasai as pai\nfrom pandasai_openai import OpenAI",
    '_result = pai.chat("{words}", *_tables).value\n_result',
    "len(_result)",
    setup=_FRAMES + _PANDASAI_SETUP,
    reply=lambda _: f"```python\n{_PANDASAI_REPLY}\n```",
    packages=("pandasai==3.0.0", "pandasai-openai==0.1.6"),
)
