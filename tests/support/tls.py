"""Servers that demand TLS and credentials, with certificates from a throwaway authority."""

import base64
import hashlib

import trustme
import urllib3
import yaml

from tests.support.engines import ENGINES, Elasticsearch
from tests.support.proxies import http_proxy
from tests.support.search import Search
from worker.local import RedisServer
from worker.local.server import HOST

PASSWORD = "correct-horse-battery"


class Authority:
    """A certificate authority, and a certificate from it for `host`."""

    def __init__(self, folder, host=HOST):
        authority = trustme.CA()
        self.ca_file = str(folder / "ca.pem")
        authority.cert_pem.write_to_path(self.ca_file)
        self.certificate = authority.issue_cert(host)

    def write_server_files(self, folder):
        folder.mkdir(exist_ok=True)
        self.certificate.private_key_pem.write_to_path(folder / "server.key")
        self.certificate.cert_chain_pems[0].write_to_path(folder / "server.pem")


class SecureRedis(RedisServer):
    """Speaks only TLS. `settings` hold its password or users."""

    def __init__(self, authority, settings):
        files = {"tls-cert-file": "server.pem", "tls-key-file": "server.key", "tls-auth-clients": "no"}
        super().__init__(files | settings)
        self.settings |= {"port": 0, "tls-port": self.port}
        self._authority = authority

    def _configure(self):
        self._authority.write_server_files(self.folder)
        return super()._configure()


def _password_hash(password):
    """As Elasticsearch's `users` file holds it."""
    salt = bytes(32)
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, 1000, 32)
    return f"{{PBKDF2}}1000${base64.b64encode(salt).decode()}${base64.b64encode(digest).decode()}"


class SecureElasticsearch(Elasticsearch):
    """Elastic's real security, over TLS. `admin` is a superuser's way in.

    Each of `roles` gets a user of the same name, whose password is `PASSWORD`. They are defined in files, and
    there are no API keys, because the minimal build lacks an analyzer that the security index needs.
    """

    def __init__(self, engine, authority, roles):
        settings = {
            "xpack.security.enabled": True,
            "xpack.security.http.ssl.enabled": True,
            "xpack.security.http.ssl.key": "server.key",
            "xpack.security.http.ssl.certificate": "server.pem",
        }
        super().__init__(ENGINES[engine][1], settings)
        self._authority = authority
        self._roles = roles
        self.admin = Search(f"https://superuser:{PASSWORD}@{HOST}:{self.port}", ca_file=authority.ca_file)

    @property
    def url(self):
        return f"https://{HOST}:{self.port}"

    def _configure(self):
        config = self.folder / "config"
        self._authority.write_server_files(config)
        names = ["superuser", *self._roles]
        (config / "users").write_text("".join(f"{name}:{_password_hash(PASSWORD)}\n" for name in names))
        (config / "users_roles").write_text("".join(f"{name}:{name}\n" for name in names))
        (config / "roles.yml").write_text(yaml.safe_dump(self._roles))
        return super()._configure()

    def _ready(self):
        try:
            return self.admin.get("_cluster/health", allow=[401, 503]).get("status") in ("yellow", "green")
        except urllib3.exceptions.HTTPError:
            return False


def front_end(url, authority, authorizations):
    """Yield the port of a proxy to `url` that adds TLS and admits only these Authorization headers."""

    def admit(request, forward):
        return forward() if request.headers.get("authorization") in authorizations else (401, b"{}")

    return http_proxy(url, admit, authority)
