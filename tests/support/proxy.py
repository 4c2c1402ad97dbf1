"""A forward proxy on loopback, which alone knows the hosts that it is given."""

import select
import socket
import socketserver
import threading
from urllib.parse import urlsplit


class Proxy(socketserver.ThreadingTCPServer):
    """`ports` maps each invented host to a port on loopback. `seen` has each request's head."""

    daemon_threads = True

    def __init__(self, ports):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.ports, self.seen = ports, []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.StreamRequestHandler):
    rbufsize = 0  # so that nothing after the head is read ahead

    def handle(self):
        head = b"".join(iter(self._line, b"")).decode()
        self.server.seen.append(head)
        method, target, rest = head.split(" ", 2)
        address = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if address.hostname not in self.server.ports:
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
            return
        with socket.create_connection(("127.0.0.1", self.server.ports[address.hostname])) as onward:
            if method == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                path = address._replace(scheme="", netloc="").geturl()
                onward.sendall(f"{method} {path} {rest}\r\n".encode())
            _relay({self.connection: onward, onward: self.connection})

    def _line(self):
        line = self.rfile.readline()
        return line if line.strip() else b""


def _relay(peers):
    while True:
        for ready in select.select(list(peers), [], [])[0]:
            if not (data := ready.recv(65536)):
                return
            peers[ready].sendall(data)
