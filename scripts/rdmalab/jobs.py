"""A stand-in for a user's job."""

from contextlib import contextmanager
from typing import Iterator

from rdmalab.node import GuestProcess, Node
from rdmalab.support import wait_for

PORT = 18515


@contextmanager
def pingpong(server: Node, client: Node, iterations: int,
             size: int = 4096) -> Iterator[tuple[GuestProcess, GuestProcess]]:
    """Runs ibv_rc_pingpong on rail 0. On Soft-RoCE it retries for ever, so a black hole leaves it stuck."""
    command = ["ibv_rc_pingpong", "--ib-dev=rxe0", "--gid-idx=1", "--events", f"--port={PORT}",
               f"--iters={iterations}", f"--size={size}"]
    serving = server.spawn("pingpong", command)
    try:
        wait_for(lambda: server.run(f"ss -Hltn sport = {PORT}").stdout, "the pingpong server to listen")
        yield serving, client.spawn("pingpong", [*command, server.address])
    finally:
        for node in (client, server):
            if (process := GuestProcess(node, "pingpong")).running():
                process.stop()
