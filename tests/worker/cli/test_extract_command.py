import json
import os
import pty
import subprocess

import pytest

from kp_core import Document, Extractor
from tests.support.command import SCRIPTS
from tests.support.models import news

TEXT = "Heat pumps move heat from outdoor air. A heat pump needs less electricity than a gas boiler."


def printed(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def topics(found):
    return [{"id": it.id, "name": it.name, "score": it.score} for it in found]


def expected(document_id, extraction):
    phrases = [phrase._asdict() for phrase in extraction.keyphrases]
    return {
        "id": document_id,
        "status": extraction.status,
        "keyphrases": phrases,
        "facets": extraction.facets,
        "facet_labels": extraction.facet_labels,
        "categories": topics(extraction.categories),
        "sensitive": extraction.sensitive and topics(extraction.sensitive),
    }


def test_a_large_file_gives_the_librarys_results_in_order(command, tmp_path):
    texts = news() * 6
    (tmp_path / "news.jsonl").write_text(
        "\n".join(json.dumps({"id": n, "text": t}) for n, t in enumerate(texts))
    )
    found = Extractor().analyze(map(Document.of, texts))
    done = command("extract", "news.jsonl", "--concurrency", 3)
    assert printed(done) == [expected(str(number), each) for number, each in enumerate(found)]


def test_the_workers_settings_apply(command, tmp_path):
    (tmp_path / "kp.toml").write_text(
        'top = 9\n[[indices]]\nname = "a"\n'
        'text_fields = ["page.body"]\ntitle_field = "name"\nblocked = ["boiler"]'
    )
    record = {"id": "a", "name": "Heating", "page": [{"body": TEXT}, {"body": "Solar panels help."}]}
    done = command(
        "extract", "--config", "kp.toml", "--alpha", 0.9, input=json.dumps(record), env={"KP_TOP": 3}
    )
    extractor = Extractor(top=3, alpha=0.9, blocked=["boiler"])
    [found] = extractor.analyze([Document((TEXT, "Solar panels help."), "Heating")])
    assert printed(done) == [expected("a", found)]


def test_offsets_point_into_the_file_as_saved(command, tmp_path):
    page = f"<html>\r\n<script>var x;</script>\r\n<p>Café &amp; bar.</p>\r\n<p>{TEXT}</p></html>"
    (tmp_path / "page.html").write_bytes(page.encode())
    [line] = printed(command("extract", "page.html", "--offsets"))
    [pump] = [phrase for phrase in line["keyphrases"] if phrase["key"] == "heat pump"]
    assert [page[place["start"] : place["end"]] for place in pump["offsets"]] == ["Heat pumps", "heat pump"]


def test_odd_records_get_a_status_and_a_broken_one_ends_the_run(command):
    lines = ['{"text": ""}', '{"text": 7}', '{"id": "\\ud800"}', json.dumps({"text": TEXT}), '{"text": oops}']
    done = command("extract", input="\n".join(lines), status=1)
    assert [line["status"] for line in printed(done)] == ["empty", "not_text", "empty", "ok"]
    assert done.stderr.splitlines()[-1] == "error: stdin, line 5: not valid JSON: expecting value"


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_terminal_gets_a_table_that_cannot_drive_it(tmp_path, flags):
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "[red]x\x1b]0;owned\x07", "text": TEXT}))
    ours, theirs = pty.openpty()
    subprocess.run(
        [SCRIPTS / "kp-enrich", "extract", tmp_path / "a.jsonl", *flags], stdout=theirs, check=True
    )
    shown = os.read(ours, 100_000).decode()
    os.close(ours)
    os.close(theirs)
    assert "heat pump" in shown
    assert "[red]x" in shown
    assert "\x1b]" not in shown
    assert shown.startswith("{") == bool(flags)
