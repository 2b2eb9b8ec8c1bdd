"""The query server stays prompt and small when the cluster hangs or the documents are huge."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import urllib3

from tests.support.models import news
from tests.support.proxies import http_proxy

pytestmark = pytest.mark.engines("elasticsearch-9")


def timed(url, body=None):
    started = time.monotonic()
    answer = urllib3.PoolManager().request(
        "POST" if body else "GET", url, json=body, timeout=90, retries=False
    )
    return answer, time.monotonic() - started


def test_with_a_hung_cluster_each_request_ends_in_time_and_extraction_goes_on(start_server, search):
    def hang_when_told(_, forward):
        is_answering.wait()
        return forward()

    is_answering, text = threading.Event(), {"text": "Heat pumps are efficient."}
    is_answering.set()
    with http_proxy(search.url, hang_when_told) as port, ThreadPoolExecutor(50) as pool:
        server = start_server(KP_ELASTICSEARCH_URL=f"http://127.0.0.1:{port}", KP_REQUEST_TIMEOUT_SECONDS=4)
        assert timed(f"{server.url}/api/extract", text)[0].status == 200
        is_answering.clear()
        targets = ["search", "facets", "document?id=pumps", "ads/match?id=pumps", "ads/pages?id=pumps"] * 10
        asked = [pool.submit(timed, f"{server.url}/api/{target}") for target in targets]
        while not all(it.done() for it in asked):
            answer, seconds = timed(f"{server.url}/api/extract", text)
            assert answer.status == 200 and seconds < 3
        assert {it.result()[0].status for it in asked} == {503}
        assert max(it.result()[1] for it in asked) < 7  # One after another, the second would take 8 s.
        is_answering.set()
        assert timed(f"{server.url}/api/search")[0].status == 200


def test_many_requests_for_a_huge_document_fit_in_the_charts_memory(start_server, search, index):
    text = "\n\n".join(news())
    search.create(index, {"huge": {"text": (text * 20)[:5_000_000]}}, mappings={"dynamic": False})
    server = start_server(KP_INDEX=index)
    assert timed(f"{server.url}/api/document?id=huge")[0].json()["keyphrases"]
    with ThreadPoolExecutor(40) as pool:
        answers = [it for it, _ in pool.map(timed, [f"{server.url}/api/document?id=huge"] * 40)]
    assert 200 in {it.status for it in answers}
    assert all(it.status == 200 or (it.status, it.headers["retry-after"]) == (503, "1") for it in answers)
    peak_kb = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1])
    print(f"{peak_kb // 1024} MiB at the peak, {sum(it.status == 200 for it in answers)} of 40 answered")
    assert peak_kb < 1024**2
