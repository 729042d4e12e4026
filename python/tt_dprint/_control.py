"""The channel to the `tt-dprint exec` that runs this process. host/exec/ask/ask.h describes it."""

import os
import socket
import struct

from tt_dprint._errors import Error

_SIZE = struct.Struct("=Q")


def folder() -> str | None:
    """The server's control folder, or None without a server."""
    path = os.environ.get("TT_DPRINT_CONTROL")
    return path if path and os.path.isdir(path) else None


class Connection:
    def __init__(self, control_folder: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        self._socket.setblocking(True)
        # The folder's own path may be too long for the address of a socket.
        descriptor = os.open(control_folder, os.O_PATH)
        try:
            self._socket.connect(f"/proc/self/fd/{descriptor}/socket")
        finally:
            os.close(descriptor)
        self._replies = self._socket.makefile("rb")

    def fileno(self) -> int:
        return self._socket.fileno()

    def hold(self) -> None:
        """From now on the server keeps its output for flush(), instead of showing it."""
        self._ask(b"H")

    def show(self) -> None:
        """Undoes hold(). The server shows what it was holding."""
        self._ask(b"R")

    def flush(self) -> str:
        """Makes the server show and record all that the kernels have printed. Returns what it was holding."""
        return self._ask(b"F")

    def watch(self) -> None:
        """Asks for one more reply, which comes when the run fails and says how."""
        self._ask(b"W")

    def reply(self) -> str:
        head = self._replies.read(_SIZE.size)
        if len(head) != _SIZE.size:
            raise Error("the tt-dprint server has closed its connection")
        return self._replies.read(_SIZE.unpack(head)[0]).decode(errors="replace")

    def shut(self) -> None:
        """Ends the connection, also for forked children, and wakes a thread that waits on it."""
        self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._replies.close()
        self._socket.close()

    def _ask(self, request: bytes) -> str:
        self._socket.sendall(request)
        return self.reply()
