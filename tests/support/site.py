"""A web site and webhook receiver on loopback, and a server for answers that no HTTP library would send."""

import contextlib
import queue
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "text/html; charset=utf-8"})
    delay: float = 0


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes


class Site:
    """`put` a path's text, Reply, or function from Request to Reply. Requests are logged, and POSTs also queued."""

    def __init__(self, host="127.0.0.1"):
        self.pages = {}
        self.requests = []
        self.posts = queue.Queue()
        self._closing = threading.Event()
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        self.url = f"http://{host}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def put(self, path, page):
        self.pages[path] = Reply(page) if isinstance(page, str | bytes) else page
        return self.url + path

    def hits(self, path):
        return sum(request.path == path for request in self.requests)

    def answer(self, request):
        self.requests.append(request)
        page = self.pages.get(request.path) or self.pages.get(request.path.split("?")[0]) or Reply("not found", 404)
        reply = page(request) if callable(page) else page
        if request.method == "POST":
            self.posts.put(request)
        self._closing.wait(reply.delay)
        return reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.site.answer(Request(self.command, self.path, headers, body))
        content = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else content)

    do_HEAD = do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def raw_server(*pieces, pause=0, tls=None):
    """Sends `pieces` to each connection after its request, and hangs up. Gives the port."""

    def serve():
        while listener.fileno() >= 0:
            with (
                contextlib.suppress(OSError),
                listener.accept()[0] as plain,
                tls.wrap_socket(plain, server_side=True) if tls else plain as connection,
            ):
                connection.recv(65536)
                for piece in pieces:
                    connection.sendall(piece)
                    time.sleep(pause)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(0.05)
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]
