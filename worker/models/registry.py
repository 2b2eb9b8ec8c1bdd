"""The hidden index that holds published models, and says which are active.

It has three kinds of document: a model's manifest, under the model's ID; the chunks of its files, under
`ID:FILE:N`; and `active`, which lists each language's activations, oldest first.
"""

import base64
import hashlib
import itertools
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kp_core.errors import ModelError
from worker.cluster.gateway import Cluster, failure, path
from worker.cluster.hidden import HiddenIndex
from worker.errors import NotFoundError, RequestError, RetryError

if TYPE_CHECKING:
    from kp_core.model import Model

FORMAT = 1
BUNDLED = "bundled"
"""Stands for the English model that ships in the package, wherever a model's ID could."""
SAFE_NAME = re.compile(r"\w[\w.-]{0,99}", re.ASCII)
"""Model IDs and file names become paths on every worker."""

_CHUNK_BYTES = 512 * 1024  # One chunk a request stays under the 1 MB that proxies often allow.
_MOST_BYTES = 4 * 1024**3
_HISTORY = 20
_INDEX = HiddenIndex(
    description="a model registry",
    setting="KP_MODEL_INDEX",
    mark="kp_enrich_models_format",
    format=FORMAT,
    properties={"kind": {"type": "keyword"}},
)

History = dict[str, list[str]]
Manifest = dict[str, Any]


class Registry:
    """One registry index. Nothing but `publish` creates it."""

    def __init__(self, cluster: Cluster, index: str) -> None:
        self._cluster = cluster
        self.index = index

    def exists(self) -> bool:
        """Refuses an index that is not a registry, or is too new."""
        return _INDEX.exists(self._cluster, self.index)

    def publish(self, model: "Model") -> None:
        """Upload a model, which is listed only once it is whole. Publishing again repairs it."""
        files = sorted(file for file in model.folder.iterdir() if _is_model_file(file))
        if sum(file.stat().st_size for file in files) > _MOST_BYTES:
            raise ModelError(f"a published model may have at most {_MOST_BYTES // 1024**3} GB")
        _INDEX.create(self._cluster, self.index)
        manifest = {
            "kind": "model",
            "format": FORMAT,
            "id": model.id,
            "language": model.language,
            "published": datetime.now(UTC).isoformat(timespec="seconds"),
            "info": model.info,
            "files": [self._upload(model.id, file) for file in files],
        }
        self._put(model.id, manifest, refresh="wait_for")

    def manifests(self) -> list[Manifest]:
        """Every published model, oldest first."""
        if not self.exists():
            return []
        hits = self._cluster.search(self.index, {"size": 10_000, "query": {"term": {"kind": "model"}}})
        return sorted((hit["_source"] for hit in hits["hits"]["hits"]), key=lambda it: it["published"])

    def find(self, prefix: str) -> Manifest:
        """The one model whose ID starts this way."""
        found = [manifest for manifest in self.manifests() if prefix and manifest["id"].startswith(prefix)]
        if len(found) != 1:
            problem = "several published models have" if found else "no published model has"
            raise ModelError(f"{problem} an ID that starts with {prefix!r}: see `kp-enrich model list`")
        return found[0]

    def download(self, model_id: str, folder: Path) -> "Model":
        """Fill an empty folder with a model, and load it. Raises ModelError if it is damaged or too new."""
        from kp_core.model import Model

        manifest = self._get(model_id).get("_source")
        if manifest is None:
            raise ModelError(f"the model {model_id} is not in {self.index}: publish it again")
        damaged = f"the model {model_id} in {self.index} is damaged: publish it again"
        try:
            _check_format(manifest["format"], f"the model {model_id}")
            for file in manifest["files"]:
                if (
                    not SAFE_NAME.fullmatch(file["name"])
                    or self._fetch(model_id, file, folder) != file["sha256"]
                ):
                    raise ModelError(damaged)
        except (KeyError, TypeError, ValueError) as error:
            raise ModelError(damaged) from error
        try:
            model = Model.load(folder)
        except ModelError as error:
            raise ModelError(str(error).replace(str(folder), f"{self.index}/{model_id}")) from error
        if model.id != model_id:
            raise ModelError(damaged)
        return model

    def remove(self, manifest: Manifest) -> None:
        """Delete a model that is not active. A rollback will pass over it."""
        model_id = manifest["id"]

        def forget(history: History) -> None:
            for language, ids in history.items():
                if ids[-1] == model_id:
                    raise ModelError(f"the model {model_id} is active: activate another, or roll back, first")
                history[language] = [each for each, _ in itertools.groupby(i for i in ids if i != model_id)]

        self._change(forget)
        ids = [model_id, *(each for file in manifest["files"] for each in _chunk_ids(model_id, file))]
        deletions = ({"delete": {"_id": each}} for each in ids)
        for item in self._cluster.bulk(deletions, self.index, refresh="wait_for"):
            if "error" in item:
                raise failure(item["status"], item["error"], f"the removal of the model {model_id}")

    def history(self) -> History:
        """Each language's activations, oldest first. One real-time read."""
        return self._history(self._get("active"))

    def active(self) -> dict[str, str]:
        """The ID of each language's active model."""
        return {"en": BUNDLED} | {language: ids[-1] for language, ids in self.history().items()}

    def activate(self, model_id: str, language: str) -> None:
        """Make a published model, or `BUNDLED`, the one for its language."""

        def append(history: History) -> None:
            ids = history.get(language, [])
            if ids[-1:] != [model_id]:
                history[language] = [*ids, model_id][-_HISTORY:]

        if model_id != BUNDLED or self.exists():
            self._change(append)

    def roll_back(self, language: str | None) -> str:
        """Undo the last activation of a language, or of the only language that has any. Returns which."""
        languages = [language] if language else sorted(self.history())
        if len(languages) > 1:
            raise ModelError(f"say which language to roll back: --language {' or '.join(languages)}")

        def pop(history: History) -> None:
            if not languages or languages[0] not in history:
                raise ModelError("there is no activation to roll back")
            history[languages[0]].pop()

        self._change(pop)
        return languages[0]

    def _change(self, edit: Callable[[History], None]) -> None:
        """Edit the activations, starting again if someone else does so at the same time."""
        exists = self.exists()
        for _ in range(10):
            found = self._get("active")
            history = self._history(found)
            edit(history)
            if not exists:
                raise ModelError(f"no model has been published to {self.index}")
            source = {
                "format": FORMAT,
                "history": {language: ids for language, ids in history.items() if ids},
            }
            guard = {"if_seq_no": found.get("_seq_no"), "if_primary_term": found.get("_primary_term")}
            try:
                return self._put("active", source, **(guard if found else {"op_type": "create"}))
            except RequestError as error:
                if error.status != 409:
                    raise
        raise RetryError(f"others keep changing the active models in {self.index}")

    def _history(self, found: dict[str, Any]) -> History:
        source = found.get("_source", {"format": FORMAT, "history": {}})
        _check_format(source.get("format"), f"the list of active models in {self.index}")
        history = source.get("history")
        if not isinstance(history, dict) or not all(
            ids and isinstance(ids, list) and all(isinstance(each, str) for each in ids)
            for ids in history.values()
        ):
            raise ModelError(
                f"the document `active` in {self.index} is damaged: delete it, and activate again"
            )
        return history

    def _upload(self, model_id: str, file: Path) -> dict[str, Any]:
        digest, count = hashlib.sha256(), 0
        with file.open("rb") as content:
            while chunk := content.read(_CHUNK_BYTES):
                self._put(_chunk_id(model_id, file.name, count), {"data": base64.b64encode(chunk).decode()})
                digest.update(chunk)
                count += 1
            return {"name": file.name, "bytes": content.tell(), "chunks": count, "sha256": digest.hexdigest()}

    def _fetch(self, model_id: str, file: dict[str, Any], folder: Path) -> str:
        digest = hashlib.sha256()
        with (folder / file["name"]).open("wb") as content:
            for chunk_id in _chunk_ids(model_id, file):
                chunk = base64.b64decode(self._get(chunk_id)["_source"]["data"])
                content.write(chunk)
                digest.update(chunk)
        return digest.hexdigest()

    def _get(self, document_id: str) -> dict[str, Any]:
        try:
            return dict(self._cluster.request("GET", path(self.index, "_doc", document_id)))
        except NotFoundError:
            return {}

    def _put(self, document_id: str, source: dict[str, Any], **parameters: Any) -> None:
        self._cluster.request("PUT", path(self.index, "_doc", document_id), source, **parameters)


def _is_model_file(file: Path) -> bool:
    return bool(SAFE_NAME.fullmatch(file.name)) and (file.name == "model.json" or file.suffix == ".npy")


def _chunk_id(model_id: str, name: str, number: int) -> str:
    return f"{model_id}:{name}:{number}"


def _chunk_ids(model_id: str, file: dict[str, Any]) -> Iterator[str]:
    return (_chunk_id(model_id, file["name"], number) for number in range(file["chunks"]))


def _check_format(version: object, what: str) -> None:
    if version != FORMAT:
        raise ModelError(f"{what} has format {version}, but this release reads {FORMAT}: upgrade kp-enrich")
