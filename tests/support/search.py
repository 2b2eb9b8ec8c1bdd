"""The tests' own way into a cluster. It shares no code with the product, so it can check it."""

import json

import urllib3


class Search:
    """Plain requests to one cluster. A user and password in `url` are sent as basic authentication."""

    def __init__(self, url, *, ca_file=None, server=None):
        self.url = url.rstrip("/")
        self.server = server  # The local server behind `url`, for a test that may stop it.
        auth = urllib3.util.parse_url(url).auth
        self._headers = urllib3.make_headers(basic_auth=auth) | {"content-type": "application/json"}
        self._pool = urllib3.PoolManager(ca_certs=ca_file, timeout=120, retries=False, maxsize=8)

    def request(self, method, path, body=None, *, allow=()):
        """Return the parsed answer. A list is sent as NDJSON. An error status fails unless in `allow`."""
        data = self.raw(method, path, body, allow=allow)
        return json.loads(data) if data else None

    def raw(self, method, path, body=None, *, allow=()):
        """The same, but return the answer's bytes."""
        if isinstance(body, list):
            body = "".join(json.dumps(line) + "\n" for line in body)
        elif body is not None and not isinstance(body, bytes):
            body = json.dumps(body)
        url = f"{self.url}/{path.lstrip('/')}"
        response = self._pool.request(method, url, body=body, headers=self._headers)
        assert response.status < 300 or response.status in allow, (
            f"{method} {path}: {response.status} {response.data[:1000].decode(errors='replace')}"
        )
        return response.data

    def get(self, path, body=None, **options):
        return self.request("GET", path, body, **options)

    def put(self, path, body=None, **options):
        return self.request("PUT", path, body, **options)

    def post(self, path, body=None, **options):
        return self.request("POST", path, body, **options)

    def delete(self, path, body=None, **options):
        return self.request("DELETE", path, body, **options)

    def create(self, index, sources=None, *, shards=1, **body):
        """Create an index without replicas, from the request `body`, and fill it with `sources`."""
        settings = {"number_of_shards": shards, "number_of_replicas": 0} | body.pop("settings", {})
        self.put(index, {"settings": settings, **body})
        if sources:
            self.load(index, sources)

    def load(self, index, sources):
        """Index {id: source} and refresh."""
        lines = [line for id_, source in sources.items() for line in ({"index": {"_id": id_}}, source)]
        answer = self.post(f"{index}/_bulk?refresh=true", lines)
        assert not answer["errors"], next(item for item in answer["items"] if "error" in item["index"])

    def sources(self, index):
        """Refresh, and return {id: source} for every document."""
        return {hit["_id"]: hit["_source"] for hit in self.hits(index)}

    def hits(self, index):
        """Refresh, and yield every document's hit, with its version."""
        self.post(f"{index}/_refresh")
        body = {"size": 2000, "version": True, "sort": ["_doc"]}
        page = self.post(f"{index}/_search?scroll=1m&allow_partial_search_results=false", body)
        while hits := page["hits"]["hits"]:
            yield from hits
            page = self.post("_search/scroll", {"scroll": "1m", "scroll_id": page["_scroll_id"]})
        self.delete("_search/scroll", {"scroll_id": page["_scroll_id"]}, allow=[404])

    def engine(self):
        """Name the engine as `ENGINES` does."""
        [node] = self.get("_nodes/_local/os")["nodes"].values()  # The minimal Elasticsearch has no `GET /`.
        family = "elasticsearch" if "build_flavor" in node else "opensearch"
        return f"{family}-{node['version'].split('.')[0]}"

    def remove_all(self, prefix):
        """Delete the data streams, indices and index templates whose names start with `prefix`."""
        found = self.get(f"_resolve/index/{prefix}*?expand_wildcards=all")
        for stream in found["data_streams"]:
            self.delete(f"_data_stream/{stream['name']}")
        for index in found["indices"]:
            self.delete(index["name"], allow=[404])
        for template in self.get(f"_index_template/{prefix}*", allow=[404]).get("index_templates", []):
            self.delete(f"_index_template/{template['name']}")
