"""The lab's network namespace. It has no name, so it vanishes with the last process that holds it."""

import ctypes
import os
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from rdmalab import topology
from rdmalab.support import LabError, run

CLONE_NEWNET = 0x40000000
THREAD_NAMESPACE = "/proc/thread-self/ns/net"

_libc = ctypes.CDLL(None, use_errno=True)


def _check(result: int, action: str) -> None:
    if result != 0:
        raise LabError(f"cannot {action} a network namespace: {os.strerror(ctypes.get_errno())}. "
                       "The lab needs root with CAP_SYS_ADMIN and CAP_NET_ADMIN")


@contextmanager
def _returning_to_this_namespace() -> Iterator[None]:
    with open(THREAD_NAMESPACE, "rb") as home:
        try:
            yield
        finally:
            _check(_libc.setns(home.fileno(), CLONE_NEWNET), "enter")


class Namespace:
    def __init__(self, path: str) -> None:
        self._file = open(path, "rb")

    @classmethod
    def create(cls) -> "Namespace":
        with _returning_to_this_namespace():
            _check(_libc.unshare(CLONE_NEWNET), "create")
            return cls(THREAD_NAMESPACE)

    @property
    def path(self) -> str:
        """Where other processes find the namespace while this one lives."""
        return f"/proc/{os.getpid()}/fd/{self._file.fileno()}"

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Sockets, threads and processes that this thread makes in the block belong to the lab."""
        with _returning_to_this_namespace():
            _check(_libc.setns(self._file.fileno(), CLONE_NEWNET), "enter")
            yield

    def run(self, *argv: str | Path, stdin: str = "") -> str:
        with self.entered():
            return run(*argv, stdin=stdin)

    def close(self) -> None:
        self._file.close()


def build_switches(namespace: Namespace, shape: topology.Topology) -> None:
    """One bridge for each network, with a tap for each node. The host is on the management network only."""
    commands = ["link set lo up"]
    for network in shape.networks:
        bridge, mtu = f"switch{network}", topology.mtu(network)
        commands.append(f"link add name {bridge} type bridge mcast_snooping 0")
        for number in range(1, shape.nodes + 1):
            tap = topology.tap(number, network)
            commands += [f"tuntap add dev {tap} mode tap", f"link set dev {tap} mtu {mtu} master {bridge} up"]
        commands.append(f"link set dev {bridge} address {topology.mac(254, network)} mtu {mtu} up")
    commands.append(f"address add {topology.HOST_ADDRESS}/24 dev switch{topology.MANAGEMENT}")
    namespace.run("ip", "-batch", "-", stdin="\n".join(commands) + "\n")
