"""Redis as people run it: Valkey, and a primary with a replica and a Sentinel."""

import contextlib
import signal

import redis

from tests.support.waiting import wait_until
from worker.local import RedisServer
from worker.local.server import HOST

PRIMARY_NAME = "myPrimary"


class ValkeyServer(RedisServer):
    name = "valkey"
    version = "9.1"


def client(server):
    return redis.Redis(HOST, server.port, password=server.settings.get("requirepass"), protocol=2)


def replicate(replica, primary):
    """Make one server a replica of the other, and wait until it has the data."""
    client(primary).config_set("repl-diskless-sync-delay", 0)
    client(replica).replicaof(HOST, primary.port)
    wait_until(lambda: client(replica).info("replication")["master_link_status"] == "up")


class Replicated(contextlib.ExitStack):
    """A primary, a replica and a Sentinel, all with passwords. `env` points the command at them."""

    def __init__(self, kind=RedisServer):
        super().__init__()
        passwords = {"requirepass": "data-secret", "masterauth": "data-secret"}
        self._servers = primary, replica = [self.enter_context(kind(passwords)) for _ in range(2)]
        replicate(replica, primary)

        class Sentinel(kind):
            def _configure(self):
                command, environment = super()._configure()
                return [*command, "--sentinel"], environment

            def _ready(self):
                return "+monitor" in self.log

        self.sentinel = Sentinel()
        self.sentinel.settings = {
            "bind": HOST,
            "port": self.sentinel.port,
            "requirepass": "sentinel-secret",
            "sentinel monitor": f"{PRIMARY_NAME} {HOST} {primary.port} 1",
            "sentinel auth-pass": f"{PRIMARY_NAME} data-secret",
            "sentinel down-after-milliseconds": f"{PRIMARY_NAME} 1500",
            "sentinel failover-timeout": f"{PRIMARY_NAME} 3000",
        }
        self.enter_context(self.sentinel)
        self.env = {
            "KP_REDIS_URL": f"redis://{PRIMARY_NAME}/0",
            "KP_REDIS_PASSWORD": "data-secret",
            "KP_REDIS_SENTINELS": f"{HOST}:{self.sentinel.port}",
            "KP_REDIS_SENTINEL_PASSWORD": "sentinel-secret",
        }

    def fail_over(self, *, freeze=False):
        """Kill or freeze the primary until Sentinel has promoted the replica, and then bring it back."""
        sentinel, old, new = client(self.sentinel), self.primary, self.replica

        def is_ready():
            replicas = sentinel.sentinel_slaves(PRIMARY_NAME)
            return any(it.get("master-link-status") == "ok" and not it["is_sdown"] for it in replicas)

        wait_until(is_ready, 120)
        old.process.send_signal(signal.SIGSTOP) if freeze else old.kill()
        wait_until(lambda: self._primary_port() == new.port, 120)
        old.settings["replicaof"] = f"{HOST} {new.port}"
        old.process.send_signal(signal.SIGCONT) if freeze else old.start()

    @property
    def primary(self):
        return next(it for it in self._servers if it.port == self._primary_port())

    @property
    def replica(self):
        return next(it for it in self._servers if it.port != self._primary_port())

    def _primary_port(self):
        return client(self.sentinel).sentinel_masters()[PRIMARY_NAME]["port"]
