import base64
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from kp_core.errors import ModelError
from kp_core.languages import segmenter_of
from kp_core.model import Model
from tests.support.models import variant
from worker.cluster.gateway import Cluster
from worker.configuration import load_settings
from worker.errors import UnsafeError
from worker.models import ActiveModels, Registry


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    return SimpleNamespace(
        first=variant(folder / "first", 1),
        second=variant(folder / "second", 2),
        german=variant(folder / "german", 3, language="de"),
    )


@pytest.fixture
def settings(search, index, tmp_path):
    return load_settings(
        environ={}, elasticsearch_url=search.url, model_index=index, model_cache=tmp_path / "cache"
    )


@pytest.fixture
def registry(settings, index):
    return Registry(Cluster(settings), index)


@pytest.fixture
def new_worker(settings):
    """A function that gives what a newly started process uses to ask for its models' IDs."""

    def start():
        active, cluster = ActiveModels(settings), Cluster(settings)
        return lambda: [model.id for model in active.current(cluster, settings.defaults, fresh=True)]

    return start


def release(registry, model):
    registry.publish(model)
    registry.activate(model.id, model.language)


@pytest.mark.all_engines
def test_workers_follow_activations_and_rollbacks(registry, models, new_worker, search, index):
    current, bundled = new_worker(), Model.bundled().id
    assert current() == [bundled]
    assert not search.get(f"_resolve/index/{index}*?expand_wildcards=all")["indices"]
    release(registry, models.first)
    assert current() == [models.first.id]
    release(registry, models.german)
    registry.activate("bundled", "en")
    assert current() == [bundled, models.german.id]
    with pytest.raises(ModelError, match="--language de or en"):
        registry.roll_back(None)
    registry.roll_back("en")
    registry.roll_back("de")
    assert current() == [models.first.id]
    registry.roll_back(None)
    assert current() == [bundled]
    with pytest.raises(ModelError, match="no activation"):
        registry.roll_back(None)
    assert search.get(f"{index}*/_search")["hits"]["hits"] == []  # Users' patterns do not reach it.


@pytest.mark.engines("elasticsearch")
def test_a_bad_model_is_refused_and_the_one_before_serves(
    registry, models, new_worker, search, index, tmp_path
):
    release(registry, models.first)
    running = new_worker()
    assert running() == [models.first.id]
    release(registry, models.second)
    chunk = f"{index}/_doc/{models.second.id}:salience.npy:0"
    data = bytearray(base64.b64decode(search.get(chunk)["_source"]["data"]))
    data[-1] ^= 1
    search.put(chunk, {"data": base64.b64encode(data).decode()})
    assert running() == new_worker()() == [models.first.id]
    search.delete(chunk)
    with pytest.raises(ModelError, match="is damaged: publish it again"):
        registry.download(models.second.id, tmp_path)

    future = variant(tmp_path / "future", 4)
    manifest = future.folder / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    release(registry, future)
    assert running() == [models.first.id]
    with pytest.raises(ModelError, match="too new"):
        registry.download(future.id, tmp_path)

    registry.publish(models.second)
    assert new_worker()() == [models.second.id]
    search.put(f"{index}/_doc/active", {"format": 99})
    assert running() == [models.first.id]


@pytest.mark.engines("elasticsearch")
def test_a_machine_downloads_once_and_mends_its_copy(registry, models, new_worker, settings, monkeypatch):
    release(registry, models.first)
    downloads, download = [], Registry.download
    monkeypatch.setattr(Registry, "download", lambda *given: downloads.append(1) or download(*given))
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: new_worker()(), range(4))) == [[models.first.id]] * 4
    assert len(downloads) == 1
    [tagger] = settings.model_cache.glob("*/tagger.npy")
    tagger.unlink()
    assert new_worker()() == [models.first.id]
    assert len(downloads) == 2


@pytest.mark.engines("elasticsearch")
def test_names_in_the_registry_cannot_leave_the_cache(registry, models, new_worker, search, index, tmp_path):
    release(registry, models.first)
    manifest = search.get(f"{index}/_doc/{models.first.id}")["_source"]
    manifest["files"][0]["name"] = "../../escaped"
    search.put(f"{index}/_doc/{models.first.id}", manifest)
    registry.activate("../escaped", "en")
    assert new_worker()() == [Model.bundled().id]
    assert not list(tmp_path.glob("escaped*"))


def test_a_users_index_is_never_written_to(registry, models, search, index):
    search.create(index, {"1": {"text": "mine"}})
    with pytest.raises(UnsafeError, match="not a model registry"):
        registry.publish(models.first)
    with pytest.raises(UnsafeError):
        registry.activate("bundled", "en")
    assert search.sources(index) == {"1": {"text": "mine"}}


def test_simultaneous_activations_are_all_kept(registry, models, search, index):
    registry.publish(models.first)
    with ThreadPoolExecutor() as pool:
        list(pool.map(registry.activate, ["a", "b", "c", "d"], ["de", "es", "fr", "it"]))
    assert registry.active() == {"de": "a", "en": "bundled", "es": "b", "fr": "c", "it": "d"}

    registry.activate(models.first.id, "en")
    manifest = registry.find(models.first.id[:6])
    with pytest.raises(ModelError, match="is active"):
        registry.remove(manifest)
    registry.activate("bundled", "en")
    registry.remove(manifest)
    assert list(search.sources(index)) == ["active"]
    assert registry.history()["en"] == ["bundled"]


@pytest.mark.engines("elasticsearch")
def test_a_missing_segmenter_holds_up_no_other_language(registry, new_worker, tmp_path, monkeypatch, caplog):
    release(registry, variant(tmp_path / "chinese", 4, language="zh"))
    segmenter_of.cache_clear()
    monkeypatch.setitem(sys.modules, "rjieba", None)
    assert new_worker()() == [Model.bundled().id]
    assert "pip install 'kp-enrich[zh]'" in caplog.text
