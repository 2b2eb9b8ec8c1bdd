"""Runs the examples in the README and the manual. CONTRIBUTING.md says how they are marked."""

import json
import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

import click
import pytest

from tests.support.enrichment import start_worker
from tests.support.models import dated_news
from worker.cli import main
from worker.local.cache import conda
from worker.local.redis_server import RedisServer

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^(?:<!-- (test|file):? ?(\S*) -->\n+)?```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    marker: str
    argument: str
    language: str
    code: str


def blocks(page):
    return [Block(*groups) for groups in BLOCK.findall(page.read_text())]


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.mark.engines("elasticsearch-9")
@each_page([page for page in PAGES if any(it.marker == "test" for it in blocks(page))])
def test_examples_run(page, kp, search):
    index, redis_url, redis_prefix = (kp.env[f"KP_{name}"] for name in ("INDEX", "REDIS_URL", "REDIS_PREFIX"))
    search.create(
        index, {str(n): it | {"title": "", "body": it["text"]} for n, it in enumerate(dated_news(), 1)}
    )
    kp.env |= {"KP_CONCURRENCY": 1, "KP_MODEL_INDEX": f"{index}-models"}
    start_worker(kp, env=kp.env)
    kp("backfill")
    search.post(f"{index}/_refresh")
    redis_home = conda(f"redis-server={RedisServer.version}")
    redis_cli = f'redis-cli() {{ {redis_home}/bin/redis-cli -u {redis_url} "$@"; }}'

    for marker, argument, language, code in blocks(page):
        code = re.sub(r"(?<=[/\"'= -])articles\b(?!\.\w)", index, code).replace("kp:", f"{redis_prefix}:")
        code = code.replace("http://localhost:9200", search.url).replace(
            "redis://localhost:6379/0", redis_url
        )
        if marker == "file":
            (kp.folder / argument).write_text(code)
        elif marker == "test" and language == "http":
            send(search, code)
        elif marker == "test" and language == "python":
            kp("-c", code, program=sys.executable)
        elif marker == "test":
            kp("-euo", "pipefail", "-c", f"{redis_cli}\n{code}", program="bash")


def send(search, code):
    request_line, _, body = code.partition("\n")
    answer = search.request(*request_line.split(), json.loads(body) if body.strip() else None)
    if "_search" in request_line:
        assert answer["hits"]["hits"] or re.search(r'"buckets": \[\{', json.dumps(answer)), code


@each_page(PAGES)
def test_commands_and_flags_exist(page):
    for block in blocks(page):
        script = block.code.replace("\\\n", " ") if block.language in ("sh", "bash", "console") else ""
        for line in re.findall(r"(?m)(?:^|\$ |\| |bin/)kp-enrich ([^|;&>)\n]*)", script):
            command, words = main, shlex.split(line, comments=True)
            while isinstance(command, click.Group) and words and not words[0].startswith("-"):
                assert words[0] in command.commands, line
                command = command.commands[words.pop(0)]
            flags = {flag for it in command.params for flag in (*it.opts, *it.secondary_opts)} | {"--help"}
            assert {word.partition("=")[0] for word in words if word.startswith("--")} <= flags, line


@each_page(PAGES)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
