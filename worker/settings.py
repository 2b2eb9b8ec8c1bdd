"""Every setting, with its type, default and meaning.

A field `batch_size` is also the flag `--batch-size`, the variable `KP_BATCH_SIZE` and the TOML key
`batch_size`; `worker.configuration` reads those. Secrets have no flag, and a twin that ends in `_file`.
"""

import re
import zlib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from kp_core import Fields, Options
from worker.errors import SettingsError
from worker.secrets import Secret, Url

_HOST_AND_PORT = r"(\[[\da-fA-F:.]+\]|[\w.-]+)(:(?P<port>\d{1,5}))?"


def setting(default: Any, meaning: str, *, least: float | None = None, most: float | None = None) -> Any:
    """Declare a setting. Its type decides how it is parsed."""
    return field(default=default, metadata={"help": meaning, "least": least, "most": most})


@dataclass(frozen=True, kw_only=True)
class IndexSettings:
    """How to enrich one index, alias, pattern or data stream."""

    name: str = ""
    text_fields: tuple[str, ...] = setting(
        tuple(Fields().text), "Fields that hold the text; dotted paths work."
    )
    title_field: str = setting(Fields().title, "Field that holds the title; empty for none.")
    language_field: str = setting("", "Field that holds a language code; without it, language is detected.")
    url_field: str = setting("", "Field that holds a page's address, for `ads context --url`.")
    filter_fields: tuple[str, ...] = setting(
        (), "Keyword, number or date fields by which queries may be narrowed."
    )
    target_field: str = setting("_keyphrases", "Object that each document gains.")
    model: tuple[Path, ...] = setting((), "Model folder; one for each language.")
    model_index: str = setting("kp-enrich-models", "Hidden index that holds published models.")
    versioning: Literal["auto", "internal", "external"] = setting(
        "auto", "Say internal if no producer writes with version_type=external."
    )
    options: Options = field(default_factory=Options)

    def __post_init__(self) -> None:
        if not self.is_name(self.name):
            raise SettingsError(
                f"{self.name!r} is not the name of a local index, alias, pattern or data stream"
            )
        if not self.text_fields:
            raise SettingsError("text_fields must name at least one field")
        if not re.fullmatch(r"_?[^\W_][\w-]*", self.target_field):
            raise SettingsError("target_field must be a top-level name of letters, digits, '_' and '-'")
        for path in (*self.source_fields, *self.filter_fields, self.url_field):
            if "*" in path or "," in path:
                raise SettingsError(f"name each field in full, without '*' or ',': {path!r}")
            if path.partition(".")[0] == self.target_field:
                raise SettingsError(f"target_field {self.target_field!r} would overwrite the field {path!r}")

    @staticmethod
    def is_name(name: str) -> bool:
        """Whether this could name one local index, alias, pattern or data stream."""
        return not re.search(r'[\s,:/\\?"<>|#]|^[-_+]|^\.\.?$', name)

    @property
    def fields(self) -> Fields:
        """Where a record keeps its text."""
        return Fields(self.text_fields, self.title_field or None, self.language_field or None)

    @property
    def public_target(self) -> str:
        """`target_field` without a leading underscore, by which its parts are searched."""
        return self.target_field.removeprefix("_")

    @property
    def target_names(self) -> tuple[str, str]:
        """`target_field` with and without a leading underscore. An index may have our object under either."""
        return f"_{self.public_target}", self.public_target

    @property
    def source_fields(self) -> list[str]:
        """Every field that extraction reads."""
        return [path for path in (*self.text_fields, self.title_field, self.language_field) if path]

    def choices(self) -> dict[str, str]:
        """A checksum of each field and option that is not at its default, to compare with a worker's."""
        ours, usual = (
            {
                "fields": it.fields,
                "target_field": it.target_field,
                "model": [m.name for m in it.model],
                **it.keywords,
            }
            for it in (self, IndexSettings())
        )
        return {
            name: f"{zlib.crc32(repr(value).encode()):x}"
            for name, value in ours.items()
            if value != usual[name]
        }

    @property
    def keywords(self) -> dict[str, Any]:
        """The options, as keywords for `Extractor`."""
        return {option.name: getattr(self.options, option.name) for option in fields(self.options)}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that a command or a worker is told."""

    indices: tuple[IndexSettings, ...] = ()
    defaults: IndexSettings = field(default_factory=IndexSettings)
    """The fields and options that apply where no index is named, as in `extract`."""

    elasticsearch_url: Url = setting(Url("http://localhost:9200"), "Cluster address; commas between several.")
    elasticsearch_cloud_id: str = setting("", "Elastic Cloud ID, in place of the address.")
    elasticsearch_api_key: Secret = setting(Secret(), "API key, encoded or as id:key.")
    elasticsearch_username: str = setting("", "User for basic authentication.")
    elasticsearch_password: Secret = setting(Secret(), "That user's password.")
    elasticsearch_ca_file: Path | None = setting(None, "PEM file of the authority to trust for the cluster.")
    elasticsearch_verify_tls: bool = setting(True, "Check the cluster's certificate.")
    aws_region: str = setting("", "Region of an Amazon OpenSearch domain, to sign requests with SigV4.")
    request_timeout_seconds: float = setting(30.0, "How long to wait for the cluster's answer.", least=0.1)

    redis_url: Url = setting(Url("redis://localhost:6379/0"), "Redis address: redis:// or rediss://.")
    redis_password: Secret = setting(Secret(), "Redis password, unless the address holds it.")
    redis_ca_file: Path | None = setting(None, "PEM file of the authority to trust for Redis.")
    redis_sentinels: tuple[str, ...] = setting(
        (), "Sentinels, as host:port. The host of redis_url is then the name of their primary."
    )
    redis_sentinel_password: Secret = setting(Secret(), "Password of the Sentinels themselves.")
    redis_prefix: str = setting("kp", "What every Redis key starts with.")

    model_cache: Path | None = setting(None, "Folder for this machine's copies of published models.")

    concurrency: int = setting(0, "Worker processes; 0 for one a core, up to 8.", least=0)
    batch_size: int = setting(500, "Most documents in a batch.", least=1, most=5000)
    batch_bytes: int = setting(
        16_000_000, "Most bytes fetched at once, but for one larger document.", least=1000
    )
    lease_seconds: float = setting(15.0, "How soon others take over from a process that died.", least=1)
    hang_seconds: float = setting(
        30.0, "How long a million characters may take before extraction counts as hung.", least=1
    )
    stuck_seconds: float = setting(
        300.0, "How long a worker may make no progress and still be live.", least=1
    )
    watch: Literal["auto", "sweep", "off"] = setting("auto", "How to notice writes.")
    watch_seconds: float = setting(0.5, "Pause between looks at a busy index.", least=0.05)
    settle_seconds: float = setting(
        2.0, "How long a document that is written again and again must rest before we write it.", least=0
    )
    sweep_seconds: float = setting(10.0, "Pause between sweeps, where tailing is not allowed.", least=0.1)

    metrics_port: int = setting(
        0, "Port for a worker's /metrics and /healthz; 0 for none.", least=0, most=65535
    )
    metrics_host: str = setting("127.0.0.1", "Address at which that port listens.")
    ads_index: str = setting("", "Hidden index that holds the ads; by default kp-enrich-ads-INDEX.")
    relevance_floor: float = setting(0.15, "The least relevance at which a keyword matches.", least=0, most=1)
    # `python -m benchmarks.tune_ads` fits the next two defaults to the word vectors.
    similarity_floor: float = setting(
        0.46, "The least similarity at which broad keywords match in meaning.", least=0.01, most=1
    )
    sense_floor: float = setting(
        0.21, "How close a page must be to the sense of a one-word keyword.", least=-1, most=1
    )
    serve_token: Secret = setting(Secret(), "Bearer token that `serve` demands; needed beyond loopback.")
    serve_max_bytes: int = setting(2_000_000, "Largest request body that `serve` takes.", least=1000)

    log_level: Literal["debug", "info", "warning", "error"] = setting("info", "The least that is logged.")
    log_format: Literal["auto", "text", "json"] = setting("auto", "`auto` is text on a terminal, else JSON.")

    def __post_init__(self) -> None:
        for url in self.elasticsearch_url.each():
            _check_url("elasticsearch_url", url, ("http", "https"))
        _check_url("redis_url", self.redis_url, ("redis", "rediss"))
        for address in self.redis_sentinels:
            if not _is_address(address, _HOST_AND_PORT):
                raise SettingsError("redis_sentinels must look like host:port, with commas between")
        if self.elasticsearch_password and not self.elasticsearch_username:
            raise SettingsError("elasticsearch_password needs elasticsearch_username")
        if self.elasticsearch_api_key and self.elasticsearch_username:
            raise SettingsError("give elasticsearch_api_key or elasticsearch_username, not both")
        if self.aws_region and (self.elasticsearch_api_key or self.elasticsearch_username):
            raise SettingsError("aws_region signs each request, so give no API key or user beside it")
        if not re.fullmatch(r"[\w:.{}-]+", self.redis_prefix):
            raise SettingsError("redis_prefix must be made of letters, digits and '_:.-'")
        names = [index.name for index in self.indices]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise SettingsError(f"the index {twice!r} is configured twice")

    def required_indices(self) -> tuple[IndexSettings, ...]:
        """The configured indices, for a command that needs at least one."""
        if not self.indices:
            raise SettingsError(
                "no index is named: give --index, KP_INDEX, or [[indices]] in the settings file"
            )
        return self.indices

    def index(self, name: str | None = None) -> IndexSettings:
        """The configured index of this name or, without a name, the only one."""
        found = [index for index in self.required_indices() if name in (None, index.name)]
        if len(found) != 1:
            names = ", ".join(index.name for index in self.indices)
            problem = f"the index {name!r} is not configured" if name else "several indices are configured"
            raise SettingsError(f"{problem}: choose one of {names}")
        return found[0]


def _check_url(name: str, url: Url, schemes: tuple[str, ...]) -> None:
    # The address is left out of the message: a malformed one may have its password anywhere.
    shape = rf"({'|'.join(schemes)})://([^/?#\s]*@)?{_HOST_AND_PORT}([/?][^@\s]*)?"
    if not _is_address(url.reveal(), shape):
        forms = " or ".join(f"{scheme}://host:port" for scheme in schemes)
        raise SettingsError(f"{name} must look like {forms}, with any password percent-encoded")


def _is_address(text: str, shape: str) -> bool:
    match = re.fullmatch(shape, text)
    return match is not None and int(match["port"] or 0) <= 65535
