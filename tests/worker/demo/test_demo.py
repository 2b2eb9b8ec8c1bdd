import re
import signal
import socket

import pytest
import urllib3

from tests.support.waiting import wait_until
from worker.local.server import free_port


def test_the_demo_enriches_the_news_and_leaves_nothing_behind(command):
    elsewhere = {"KP_ELASTICSEARCH_URL": f"http://127.0.0.1:{free_port()}", "KP_TARGET_FIELD": "other"}
    done = command("demo", env=elsewhere, timeout_seconds=900)
    assert "@timestamp" not in done.stderr
    shown = done.stdout
    assert "300 enriched" in shown
    assert re.search(r"New South Wales +\d\d", shown)
    assert re.search(r"Afghanistan +\d\d", shown)
    assert re.search(r"after it was indexed\nHeat pump subsidy doubled\n.*heat pump", shown)
    assert re.search(r"ads explain new-story\nCategories: \w.*\nSensitive: no\n(.*\n){2} heat-pumps ", shown)
    assert re.search(r"gas-plans .* negative keyword subsidies", shown)
    assert re.search(r"cheap-flights .* The page is sensitive: Death", shown)
    assert re.search(r"tennis \w+ ≈ ", shown) and '"cattax":9' in shown
    ports = set(re.findall(r"127\.0\.0\.1:(\d+)", shown))
    assert len(ports) == 2
    for port in ports:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", int(port)))


def test_the_demo_can_stay_up_with_its_page(command):
    (command.folder / "post.txt").write_text("Heat pumps are replacing gas boilers.")
    guards = {"KP_SERVE_TOKEN": "s3cret", "KP_SERVE_MAX_BYTES": 1000}
    demo = command.start("demo", "--serve", "post.txt", env=guards)
    url = wait_until(lambda: re.search(r"Serving on (\S+)", demo.output()), 900, explain=demo.output)[1]
    match, token = f"{url}/api/ads/match?id=new-story", {"authorization": "Bearer s3cret"}
    assert urllib3.request("GET", match).status == 401
    assert urllib3.request("POST", f"{url}/api/extract", body="x" * 1001, headers=token).status == 413
    ad, *_ = urllib3.request("GET", match, headers=token, timeout=60).json()
    assert ad["id"] == "heat-pumps"
    demo.send_signal(signal.SIGINT)
    assert demo.wait(60) == 0
    assert "The servers are stopped" in demo.output()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])))


def test_a_first_run_logs_plain_lines_in_a_pipe(command, tmp_path):
    logged = command("demo", "absent.jsonl", env={"NUMBA_CACHE_DIR": tmp_path / "kernels"}, status=1).stderr
    assert "Compiling kernels" in logged and "@timestamp" not in logged


def test_a_bad_file_is_reported_before_any_server_starts(command):
    (command.folder / "posts.jsonl").write_text('{"body": "Heat pumps"}\n')
    done = command("demo", "posts.jsonl", status=1)
    assert "posts.jsonl" in done.stderr
    assert done.stdout == ""


@pytest.mark.engines("elasticsearch-9")
def test_load_only_fills_a_new_index_and_leaves_a_used_one_alone(kp, search, index):
    (kp.folder / "posts.csv").write_text("id,Headline,Body\na,Pumps,Heat pumps\nb,,Solar panels\n")
    kp.env["KP_ADS_INDEX"] = f"{index}-ads"
    kp("demo", "--load-only", "--text-fields", "body", "--title-field", "headline", "posts.csv")
    loaded = {"a": {"title": "Pumps", "text": "Heat pumps"}, "b": {"text": "Solar panels"}}
    assert search.sources(index) == loaded
    assert "heat-pumps" in search.sources(f"{index}-ads")
    assert "left as it is" in kp("demo", "--load-only").stdout
    assert search.sources(index) == loaded
