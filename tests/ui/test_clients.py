"""Other people's clients, against the running server."""

import json
import os
import subprocess
import sys

import anyio
import httpx2
import mcp
import openai
import pytest
from mcp.client.streamable_http import streamable_http_client
from serving import OWNER, Server

from mathcite import MathciteRetriever, compare, langchain_tools, parse


@pytest.fixture
def chat(guarded):
    with openai.OpenAI(base_url=f"{guarded.address}/v1", api_key=OWNER, max_retries=0) as chat:
        yield chat


def test_openai(chat):
    assert {"mathcite", "mathcite:notes"} <= {model.id for model in chat.models.list()}
    assert chat.models.retrieve("mathcite").owned_by == "mathcite"
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "differentiate x^3"}]
    first = chat.chat.completions.create(model="mathcite", messages=messages, temperature=0).choices[0]
    assert ("3 x^{2}" in first.message.content, first.finish_reason) == (True, "stop")
    messages += [first.message, {"role": "user", "content": [{"type": "text", "text": "and at x = 2?"}]}]
    with chat.chat.completions.stream(
        model="mathcite", messages=messages, stream_options={"include_usage": True}
    ) as stream:
        assert "= 12$" in stream.get_final_completion().choices[0].message.content
    question = [{"role": "user", "content": "what is the Cauchy-Schwarz inequality?"}]
    text = chat.chat.completions.create(model="mathcite:notes", messages=question).choices[0].message.content
    assert ("spaces.tex" in text, "starter" in text) == (True, False)


def test_openai_errors(chat):
    with pytest.raises(openai.UnprocessableEntityError) as refused:
        chat.chat.completions.create(model="mathcite", messages=[{"role": "user", "content": ""}], stream=True)
    assert refused.value.body["message"] == "the question is empty"
    with pytest.raises(openai.AuthenticationError):
        chat.with_options(api_key="wrong").models.list()


async def use_every_tool(client):
    async def call(name, **arguments):
        return (await client.call_tool(name, arguments)).structured_content

    assert [tool.name for tool in (await client.list_tools()).tools] == ["search", "ask", "compare", "solve"]
    assert "Basel" in (await call("search", query="Basel problem", k=1))["hits"][0]["title"]
    assert (await call("ask", question="why is |<u,v>|^2 <= <u,u><v,v>?"))["citations"][0]["place"].endswith(":10")
    assert (await call("compare", a="x/x", b="1"))["conditions"] == [r"x \ne 0"]
    assert (await call("compare", a="(x+1)^2", b="x^2+1"))["counterexample"].keys() == {"x"}
    assert (await call("solve", problem="solve x^2 = 4"))["result"] == "-2, 2"
    refused = await client.call_tool("compare", {"a": "(x", "b": "x"})
    assert (refused.is_error, "never closed" in refused.content[0].text) == (True, True)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_over_http(guarded, mode):
    async def run():
        async with (
            httpx2.AsyncClient(headers={"authorization": f"Bearer {OWNER}"}, timeout=60, trust_env=False) as http,
            mcp.Client(streamable_http_client(f"{guarded.address}/mcp", http_client=http), mode=mode) as client,
        ):
            await use_every_tool(client)

    anyio.run(run)


def test_mcp_over_stdio(library):
    async def run():
        arguments = ["-m", "mathcite", "mcp", "--library", str(library.folder)]
        async with mcp.Client(
            mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            await use_every_tool(client)

    anyio.run(run)


def test_langchain(library):
    (document,) = MathciteRetriever(library=library, k=1, kinds=["theorem"]).invoke("|<u,v>|^2 <= <u,u><v,v>")
    assert (r"\langle" in document.page_content, document.metadata["place"].endswith("spaces.tex:10")) == (True, True)
    tools = {tool.name: tool for tool in langchain_tools(library)}
    assert list(tools["compare"].args) == ["a", "b", "assume"]
    assert json.loads(tools["solve"].invoke({"problem": "integrate 2x from 0 to 3"}))["result"] == "9"
    assert json.loads(tools["ask"].invoke({"question": "what is the Basel problem?"}))["status"] == "answered"
    assert len(json.loads(tools["search"].invoke({"query": "series", "k": 2}))["hits"]) == 2
    assert "never closed" in tools["compare"].invoke({"a": "(x", "b": "x"})


def test_what_a_notebook_shows(agent):
    hits = agent.library.search("Euler series", 2)
    assert ("**Euler**" in hits._repr_markdown_(), "<script" in hits._repr_markdown_()) == (True, False)
    assert "](data:image/svg+xml;base64," in agent.ask("plot x^2")._repr_markdown_()
    assert parse("x^10")._repr_latex_() == r"$\displaystyle x^{10}$"
    assert compare("x", "x")._repr_markdown_().startswith("**equivalent**")


def test_schemathesis_finds_no_server_error(stocked, site, tmp_path):
    with Server(stocked(), MIRROR=site[1]) as server:
        checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
        command = [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "run",
            f"{server.address}/openapi.json",
            "--checks",
            checks,
        ]
        # Reading a scribble takes a model seconds, and its own tests give it bad ones.
        options = [
            "--max-examples",
            "12",
            "--seed",
            "1",
            "--phases",
            "coverage,fuzzing",
            "--exclude-path",
            "/v1/recognise/strokes",
        ]
        run = subprocess.run([*command, *options], capture_output=True, text=True, cwd=tmp_path, timeout=400)
    assert run.returncode == 0, run.stdout[-6000:] + run.stderr + "".join(server.log[-40:])
    assert "passed" in run.stdout
