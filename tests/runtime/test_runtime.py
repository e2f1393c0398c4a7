"""What makes the server quick must not change what it does."""

import os
import socket
import sys

import pytest

from annotation.runtime import server
from annotation.runtime.processes import child_process


def test_a_child_is_clear_of_ctrl_c_but_shares_the_session_within_which_niceness_counts():
    with child_process("code") as child:
        assert (os.getpgid(child.pid), os.getsid(child.pid)) == (child.pid, os.getsid(0))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can hold a connection back")
def test_a_connection_reaches_the_server_only_once_it_sends():
    with server.listen("127.0.0.1", 0) as listener:
        address = listener.getsockname()
        with socket.create_connection(address), socket.create_connection(address) as speaking:
            speaking.sendall(b"GET")
            first, peer = listener.accept()
            first.close()
            assert peer == speaking.getsockname()
