"""A relay on loopback that can make one of the tests' servers seem frozen."""

import socket
import threading
from contextlib import suppress
from typing import Self


class Relay:
    """While frozen it still accepts connections and their packets, as a stopped server's machine does."""

    def __init__(self, port: int) -> None:
        self._target, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        self._is_flowing = threading.Event()
        self.freeze, self.thaw = self._is_flowing.clear, self._is_flowing.set

    def __enter__(self) -> Self:
        self.thaw()
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.thaw()
        with self._listener, suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._target))
                for source, sink in (ends, ends[::-1]):
                    threading.Thread(target=self._pass_on, args=(source, sink), daemon=True).start()

    def _pass_on(self, source: socket.socket, sink: socket.socket) -> None:
        with source, suppress(OSError):
            while data := source.recv(2**16):
                self._is_flowing.wait()
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)
