"""What stands between the product and a real server: managed services' front ends, and slow networks."""

import contextlib
import http.client
import http.server
import socket
import socketserver
import ssl
import threading

import urllib3

from worker.local.server import HOST


@contextlib.contextmanager
def _serving(server):
    server.daemon_threads = True
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def http_proxy(url, answer, authority=None):
    """Yield the port of a proxy to `url`, with TLS if there is an authority.

    `answer(request, forward)` returns a status and a body. `forward()` returns the real server's.
    """
    upstream = urllib3.util.parse_url(url)

    class Handler(http.server.BaseHTTPRequestHandler):
        def respond(self):
            self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
            self.passed_on = {"content-type": "application/json"}
            status, body = answer(self, self.forward)
            with contextlib.suppress(ConnectionError):  # The client has given up.
                self.send_response(status)
                for name, value in (self.passed_on | {"content-length": len(body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        def forward(self):
            with contextlib.closing(http.client.HTTPConnection(upstream.host, upstream.port)) as connection:
                connection.request(self.command, self.path, self.body or None, dict(self.headers))
                response = connection.getresponse()
                headers = {name.lower(): value for name, value in response.getheaders()}
                self.passed_on = {name: it for name, it in headers.items() if name != "transfer-encoding"}
                return response.status, response.read()

        do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = respond  # noqa: N815

        def log_message(self, *_):
            pass

    class Server(http.server.ThreadingHTTPServer):
        request_queue_size = 128

    proxy = Server((HOST, 0), Handler)
    if authority:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.certificate.configure_cert(context)
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True)
    with _serving(proxy):
        yield proxy.server_port


@contextlib.contextmanager
def endpoint(port):
    """Yield an address like a DNS name: new connections go to its `target` port, and open ones stay put."""

    def copy(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                contextlib.suppress(OSError),
                socket.create_connection((HOST, self.server.target)) as upstream,
            ):
                threading.Thread(target=copy, args=(upstream, self.request), daemon=True).start()
                copy(self.request, upstream)

    with _serving(socketserver.ThreadingTCPServer((HOST, 0), Handler)) as server:
        server.target, server.port = port, server.server_address[1]
        yield server
