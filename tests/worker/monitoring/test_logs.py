import json
import logging
import sys

import pytest

from worker.monitoring.logs import JsonFormatter, TextFormatter


def record(message, **fields):
    return logging.makeLogRecord({"name": "worker", "levelname": "WARNING", "msg": message, **fields})


def test_json_holds_the_message_and_extra_fields_on_one_line():
    line = JsonFormatter().format(record("two\nlines", index="news"))
    entry = json.loads(line)
    assert "\n" not in line
    assert (entry["message"], entry["log.level"], entry["index"]) == ("two\nlines", "warning", "news")


def test_text_escapes_control_characters():
    assert TextFormatter().format(record("a\nb", id="\x1b[2J")).endswith(r"WARNING a\nb id=\x1b[2J")


@pytest.mark.parametrize("formatter", [TextFormatter(), JsonFormatter()])
def test_passwords_in_urls_are_masked_even_in_tracebacks(formatter):
    try:
        raise ConnectionError("https://kp:hunter2@search:9200")
    except ConnectionError:
        line = formatter.format(record("rediss://:hunter2@x@cache:6379/0", exc_info=sys.exc_info()))
    assert "hunter2" not in line
    assert "https://***@search:9200" in line
    assert "rediss://***@cache:6379/0" in line


@pytest.mark.parametrize(("format", "is_json"), [("auto", True), ("json", True), ("text", False)])
def test_logs_in_a_pipe_are_json_unless_text_is_asked_for(command, format, is_json):
    code = f"from worker.monitoring.logs import *; configure_logging(format={format!r}); logging.info('hi')"
    assert command("-c", code, program=sys.executable).stderr.startswith("{") == is_json
