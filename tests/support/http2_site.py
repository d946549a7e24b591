"""A site on loopback that speaks HTTP/2 over TLS, and that can refuse HTTP/1.1 in each of the ways that servers do."""

import contextlib
import socketserver
import threading

from jh2.config import H2Configuration
from jh2.connection import H2Connection
from jh2.events import DataReceived, RequestReceived, StreamEnded
from jh2.exceptions import H2Error

from tests.support.site import Request


def frame(kind, payload=b"", stream_id=0, flags=0):
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream_id.to_bytes(4) + payload


class Answer:
    """The server's side of one request."""

    def __init__(self, sock, state, stream_id):
        self.sock, self.state, self.stream_id = sock, state, stream_id

    def head(self, status=200, headers=(), end=False):
        self.state.send_headers(self.stream_id, [(":status", str(status)), *headers], end_stream=end)
        self.raw()

    def body(self, data, end=True):
        for at in range(0, len(data), 16_384):
            self.state.send_data(self.stream_id, data[at : at + 16_384])
            self.raw()
        if end:
            self.state.end_stream(self.stream_id)
            self.raw()

    def page(self, data=b"ok", status=200, headers=()):
        self.head(status, headers)
        self.body(data)

    def raw(self, data=b""):
        self.sock.sendall(self.state.data_to_send() + data)


class Http2Site(socketserver.ThreadingTCPServer):
    """`respond` takes an Answer. `to_http1` is what a request over HTTP/1.1 is sent, before the site hangs up."""

    daemon_threads = True

    def __init__(self, tls):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.tls = tls
        tls.set_alpn_protocols(["h2", "http/1.1"])
        self.url = f"https://site.test:{self.server_address[1]}"
        self.respond = Answer.page
        self.to_http1 = b"HTTP/1.1 505 No\r\nContent-Length: 0\r\n\r\n"
        self.requests = []
        self.http1_requests = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        site = self.server
        with contextlib.suppress(OSError, H2Error), site.tls.wrap_socket(self.request, server_side=True) as sock:
            if sock.selected_alpn_protocol() == "h2":
                self.serve_http2(sock)
            elif sock.recv(65536):
                site.http1_requests += 1
                sock.sendall(site.to_http1)

    def serve_http2(self, sock):
        state = H2Connection(H2Configuration(client_side=False, header_encoding="latin-1"))
        state.initiate_connection()
        while data := sock.recv(65536):
            for event in state.receive_data(data):
                if isinstance(event, RequestReceived):
                    headers = dict(event.headers)
                    request = Request(headers[":method"], headers[":path"], headers, b"")
                elif isinstance(event, DataReceived):
                    request.body += event.data
                    state.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                elif isinstance(event, StreamEnded):
                    self.server.requests.append(request)
                    self.server.respond(Answer(sock, state, event.stream_id))
            sock.sendall(state.data_to_send())
