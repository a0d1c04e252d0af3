"""`evo-jupyter mcp`, through the SDK's own client."""

import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters, types

from kernel_tools.ontology.tool_layer import ToolSpec

ENDLESS = (
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n, orders"
)
# Whatever a library prints must not reach the client.
NOISY = """
from evo_jupyter.cli import main
from evo_jupyter.serving.session import Session
call = Session.call
Session.call = lambda *given: print("noise", flush=True) or call(*given)
main()
"""


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_beside_a_notebook(shop, notebook, runs, mode):
    arguments = ["-c", NOISY, "mcp", str(shop), "--workspace", str(notebook.workspace)]
    server = StdioServerParameters(
        command=sys.executable, args=arguments, env={"EVO_TIMEOUT": "600"}
    )
    heard = []

    async def hear(message):
        heard.append(message)

    async def text(client, name, **arguments):
        return (await client.call_tool(name, arguments)).content[0].text

    async def reword_a_tool(client):
        spec = ToolSpec(id="tool:browse", name="browse", description="Find terms.", origin="user")
        notebook._ontology.commit({spec.id: spec}, "user", "Reworded browse")
        while not any(isinstance(each, types.ToolListChangedNotification) for each in heard):
            await anyio.sleep(0.05)
        listed = (await client.list_tools()).tools
        assert {tool.name: tool.description for tool in listed}["browse"] == "Find terms."

    async def use(client):
        assert "customers, legacy_totals, orders" in client.instructions
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert {"manifest", "browse", "resolve", "traverse", "execute_sql", "answer"} <= set(tools)
        assert tools["execute_sql"].input_schema["required"] == ["sql"]

        notebook.define("takings", "SUM(amount) - 1", "orders")
        assert "SUM(amount) - 1" in await text(client, "resolve", mentions=["takings"])
        assert "takings" in (await client.read_resource("evo://manifest")).contents[0].text
        assert (await client.call_tool("execute_sql", {"sql": "DROP TABLE orders"})).is_error

        with anyio.move_on_after(0.5) as waiting:
            await text(client, "execute_sql", sql=ENDLESS)
        assert waiting.cancelled_caught
        # Calls take turns, so this one returns only if that query has stopped.
        sql, question = "SELECT SUM(amount) - 1 FROM orders", "What are the takings?"
        assert "2999" in await text(client, "answer", sql=sql, question=question)

        if mode == "legacy":
            await reword_a_tool(client)
        else:
            async with client.listen(tools_list_changed=True):
                await reword_a_tool(client)

    async def main():
        with anyio.fail_after(90):
            async with Client(server, mode=mode, message_handler=hear) as client:
                await use(client)

    anyio.run(main)
    assert not [each for each in heard if isinstance(each, Exception)]
    (run,) = runs()
    assert (run.question, run.status) == ("What are the takings?", "answered")
    assert run.usage.model_calls >= 3
