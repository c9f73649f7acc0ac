import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

from tests.support import PBM


async def session(tmp_path):
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "tieout", "mcp"], env=dict(os.environ), cwd=tmp_path
    )
    async with Client(server) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        seen = {"tools": {tool.name for tool in (await client.list_tools()).tools}}
        seen["found"] = await call("search", words="spread pricing", limit=3)
        seen["rows"] = await call("sql", query="SELECT count(*) AS n FROM reports WHERE hidden")
        seen["refused"] = await call("sql", query="SELECT titel FROM reports")
        seen["answer"] = answer = await call("ask", question=PBM)
        seen["chain"] = chain = await call("trace", run=answer["run"], claim="c1")
        seen["outside"] = await call("trace", run=f"../runs/{answer['run']}", claim="c1")
        first = await call("ask", question="How much was Hearthside overpaid?")
        seen["next"] = await call("ask", question="did it agree?", after=first["run"])
        piece = chain["links"][0]["evidence"]
        cited = f"[Report {piece['report_id']}]"
        seen["checked"] = await call(
            "check", draft=f"{piece['quote'].rstrip('.')} {cited}.\n\nIt lost $987,654 {cited}."
        )
        return seen


def test_an_assistant_can_search_query_ask_trace_and_check_over_stdio(tmp_path):
    seen = asyncio.run(session(tmp_path))
    assert seen["tools"] == {"search", "sql", "ask", "trace", "check"}
    assert len(seen["found"]["reports"]) == 3
    assert seen["rows"]["rows"] == [[0]]
    assert "title" in seen["refused"]
    assert seen["answer"]["status"] == "passed" and "[Report " in seen["answer"]["report"]
    assert "SELECT" in seen["chain"]["links"][0]["sql"]
    assert "Hearthside" in seen["next"]["report"] and "disagreed" in seen["next"]["report"]
    assert "no run named" in seen["outside"]
    assert [sentence["supported"] for sentence in seen["checked"]["sentences"]] == [True, False]
