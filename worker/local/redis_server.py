"""A local Redis, set up as production should be: persistent, and never evicting."""

from collections.abc import Mapping
from pathlib import Path

from worker.local.cache import conda
from worker.local.server import HOST, Server


class RedisServer(Server):
    """`settings` are directives of redis.conf, and take effect at the next start."""

    name = "redis"
    version = "8.8"

    def __init__(self, settings: Mapping[str, object] | None = None) -> None:
        super().__init__()
        self.settings = {
            "bind": HOST,
            "port": self.port,
            "appendonly": "yes",
            "save": '""',
            "maxmemory-policy": "noeviction",
            **(settings or {}),
        }

    @property
    def url(self) -> str:
        return f"redis://{HOST}:{self.port}/0"

    def _configure(self) -> tuple[list[str | Path], dict[str, str]]:
        config = self.folder / "redis.conf"
        config.write_text("".join(f"{name} {value}\n" for name, value in self.settings.items()))
        return [conda(f"{self.name}-server={self.version}") / f"bin/{self.name}-server", config], {}

    def _ready(self) -> bool:
        return "Ready to accept connections" in self.log
