"""Which heavy libraries each way in loads, in a fresh process. `--help` is pinned in cli/test_commands.py."""

import subprocess
import sys
from pathlib import Path

from pagewatch.domain.keys import key_hash

ROOT = Path(__file__).parents[2]
HEAVY = {
    "apprise",
    "aws_lambda_powertools",
    "boto3",
    "botocore.session",
    "click",
    "httpx",
    "jsonpath",
    "mcp",
    "pydantic",
    "pypdfium2",
    "rapidfuzz",
    "re2",
    "rich",
    "selectolax",
    "uvicorn",
    "yaml",
    "zstandard",
}


def loaded_by(code):
    modules = subprocess.check_output([sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"], text=True)
    return HEAVY & set(modules.split())


def test_the_package_alone_loads_none():
    assert loaded_by("import pagewatch") == set()


def test_the_diff_function_answers_with_its_resolver_and_models_alone(monkeypatch):
    monkeypatch.setenv("PAGEWATCH_API_KEY_HASHES", key_hash("example-key"))
    code = f"""
import json, runpy
handler = runpy.run_path({str(ROOT / "functions/diff/app.py")!r})["handler"]
answer = handler(json.load(open({str(ROOT / "events/diff.json")!r})), None)
assert "+Pro plan: $49/mo" in answer["body"], answer
"""
    assert loaded_by(code) == {"aws_lambda_powertools", "pydantic"}


def test_a_watcher_loads_only_what_a_check_needs(site, tmp_path, monkeypatch):
    monkeypatch.setenv("PAGEWATCH_ALLOW_NETWORKS", "127.0.0.0/8")
    url = site.put("/terms", "<h1>Terms</h1><p>Goods may be returned within 30 days.</p>")
    code = f"""
import asyncio, pagewatch
async def main():
    events = asyncio.Queue()
    async with pagewatch.watch({str(tmp_path)!r}) as watcher:
        watcher.add({url!r}, interval=1, on_change=events.put, notify_on_no_change=True)
        await asyncio.wait_for(events.get(), 30)
asyncio.run(main())
"""
    by_httpx = loaded_by("import httpx")  # It loads click and rich for its own command line, if they are installed.
    assert loaded_by(code) == by_httpx | {"pydantic", "rapidfuzz", "re2", "selectolax", "zstandard"}


def test_the_judge_and_the_message_formats_load_no_client_or_parser():
    loaded = loaded_by("import pagewatch.llm.judge, pagewatch.notify.channels, pagewatch.notify.chat")
    assert loaded == {"pydantic", "rapidfuzz", "re2"}  # A message leads with a changed price.
