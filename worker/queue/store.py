"""Key names, atomic groups of commands, and what the errors of Redis mean to us."""

from collections.abc import Iterable, Sequence
from typing import Any

import redis
from redis.exceptions import AskError, ClusterCrossSlotError, ClusterError, NoPermissionError
from redis.sentinel import MasterNotFoundError

from kp_core import KpError
from worker.errors import AccessError, RetryError, SettingsError, UnsafeError
from worker.queue.client import TIMEOUT_SECONDS, redis_client
from worker.settings import Settings

FORMAT = 1
"""Of everything under the prefix. A release refuses a higher one."""

Command = Sequence[str | bytes | int | float]

# A full Redis lets a script write once it has deleted something, or tried to. The queue must still drain.
PRELUDE = """
redis.call('HDEL', KEYS[1], '')
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
"""
_ATOMICALLY = """
if ARGV[1] ~= '' and (redis.call('HGET', ARGV[1], ARGV[2]) or '') ~= ARGV[3] then return false end
local results, at = {}, 4
while at <= #ARGV do
    local last = at + ARGV[at]
    results[#results + 1] = redis.call(unpack(ARGV, at + 1, last))
    at = last + 1
end
return results
"""
_LOCK = """
local holder = redis.call('GET', ARGV[1])
if holder and holder ~= ARGV[2] then return 0 end
if ARGV[3] == '0' then return redis.call('DEL', ARGV[1]) end
redis.call('SET', ARGV[1], ARGV[2], 'PX', ARGV[3])
return 1
"""


class Store:
    """Thread-safe and fork-safe. Commands raise RetryError, AccessError or UnsafeError."""

    def __init__(self, settings: Settings, timeout_seconds: float = TIMEOUT_SECONDS) -> None:
        sentinels = ", ".join(settings.redis_sentinels)
        self.address = str(settings.redis_url) + (f" by way of {sentinels}" if sentinels else "")
        self._prefix = settings.redis_prefix
        self._scripts: dict[str, Any] = {}
        self._client = redis_client(settings, timeout_seconds)

    def key(self, *parts: str) -> str:
        return ":".join((self._prefix, *parts))

    def call(self, *command: Any) -> Any:
        """Send one command, and return what redis-py makes of its answer."""
        return self._translated(self._client.execute_command, *command)

    def script(self, source: str, *arguments: Any) -> Any:
        """Run Lua, which finds the server's time in milliseconds in `now`."""
        if source not in self._scripts:
            self._scripts[source] = self._client.register_script(PRELUDE + source)
        return self._translated(self._scripts[source], [self.key("meta")], arguments)

    def atomically(self, commands: Iterable[Command], only_if: tuple[str, str, str] = ("", "", "")) -> Any:
        """Run commands as one, and return their raw answers.

        `only_if` is a hash, a field and the value it must have, empty for none. Otherwise this returns None.
        """
        return self.script(_ATOMICALLY, *only_if, *(part for it in commands for part in (len(it), *it)))

    def scan(self, pattern: str) -> list[str]:
        """The keys that match a glob."""
        keys = self._translated(lambda: list(self._client.scan_iter(pattern, count=1000)))
        return [key.decode(errors="replace") for key in keys]

    def now_ms(self) -> int:
        """By the server's clock, which all machines share."""
        seconds, microseconds = self.call("TIME")
        return int(seconds * 1000 + microseconds // 1000)

    def lock(self, name: str, holder: str, seconds: float) -> bool:
        """Take or keep a lock, or with zero seconds give it up. It saves work; correctness never needs it."""
        return bool(self.script(_LOCK, self.key("lock", name), holder, int(seconds * 1000)))

    def check(self) -> None:
        """Refuse a Redis that is in cluster mode, may evict our keys, or holds them in a newer format."""
        about = self.call("INFO")
        if about.get("cluster_enabled"):
            raise self._cluster_mode_error()
        if "sentinel" in (about.get("redis_mode"), about.get("server_mode")):
            raise SettingsError(
                f"{self.address} is a Sentinel: list it in KP_REDIS_SENTINELS, "
                "and give the name of its primary as the host of KP_REDIS_URL"
            )
        # The volatile policies evict only keys with an expiry. Of ours, those only ever save work.
        if (policy := about.get("maxmemory_policy", "")).startswith("allkeys"):
            raise UnsafeError(
                f"Redis at {self.address} may evict queued IDs (maxmemory-policy is {policy}): "
                "set maxmemory-policy to noeviction or volatile-lru"
            )
        meta = self.key("meta")
        _, found = self.atomically([("HSETNX", meta, "format", FORMAT), ("HGET", meta, "format")])
        if int(found) > FORMAT:
            raise UnsafeError(
                f"Redis at {self.address} holds a queue of format {int(found)}, "
                "newer than this release knows: upgrade kp-enrich"
            )

    def _translated(self, function: Any, *arguments: Any) -> Any:
        try:
            try:
                return function(*arguments)
            except redis.ReadOnlyError:
                # After a failover, open connections lead to a replica, and new ones to the new primary.
                self._client.connection_pool.disconnect(inuse_connections=False)
                return function(*arguments)
        except redis.RedisError as error:
            raise self._meaning(error) from None

    def _meaning(self, error: redis.RedisError) -> KpError:
        server = f"Redis at {self.address}"
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return AccessError(f"the certificate of {server} is not trusted ({error}): set KP_REDIS_CA_FILE")
        match error:
            case MasterNotFoundError() if "AuthenticationError" in str(error):
                return AccessError(
                    f"a Sentinel of {server} wants a password: check KP_REDIS_SENTINEL_PASSWORD"
                )
            case MasterNotFoundError():
                return RetryError(
                    f"no Sentinel knows a working primary for {self.address}: "
                    "start them, or check KP_REDIS_SENTINELS and the name in KP_REDIS_URL"
                )
            case redis.AuthenticationError():
                return AccessError(f"{server} wants a valid password: check KP_REDIS_PASSWORD")
            case NoPermissionError():
                return AccessError(f"{server} does not allow this: {error}")
            case ClusterError() | AskError() | ClusterCrossSlotError():
                return self._cluster_mode_error()
            case redis.ConnectionError() | redis.TimeoutError():
                cause = getattr(error.__context__, "strerror", None) or error
                return RetryError(f"cannot reach {server} ({cause}): start it, or check KP_REDIS_URL")
        return RetryError(f"{server} answered: {error}")

    def _cluster_mode_error(self) -> UnsafeError:
        return UnsafeError(
            f"Redis at {self.address} is in cluster mode, which Celery cannot use: "
            "give KP_REDIS_URL a server with one primary, such as one with cluster mode disabled"
        )


def pairs(flat: Sequence[bytes]) -> dict[str, str]:
    """A raw HGETALL answer as a dictionary."""
    return {name.decode(): value.decode() for name, value in zip(flat[::2], flat[1::2], strict=True)}
