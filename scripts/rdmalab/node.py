"""Commands and processes in one guest."""

import secrets
import shlex
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from signal import Signals
from typing import Callable, Sequence

from rdmalab import topology
from rdmalab.namespace import Namespace
from rdmalab.support import LabError, wait_for

AGENT_PORT = 7000

Command = str | Sequence[str | Path]  # A string is a shell script; a sequence is a program and its arguments.


def host_path(path: Path) -> str:
    """Where any guest sees the present content of a file of the host."""
    return f"/host{path.resolve()}"


def _shell_words(command: Command) -> str:
    return shlex.join(["sh", "-c", command] if isinstance(command, str) else map(str, command))


def _read_number(path: Path) -> int | None:
    text = path.read_text() if path.exists() else ""
    return int(text) if text.endswith("\n") else None


class Node:
    def __init__(self, name: str, number: int, folder: Path, namespace: Namespace) -> None:
        self.name = name
        self.number = number
        self.folder = folder  # The guest's /lab: both sides can write to it.
        self.address = topology.address(number, topology.MANAGEMENT)
        self._namespace = namespace

    def rdma_address(self, rail: int = 0) -> str:
        """The address that the node boots with on that rail."""
        return topology.address(self.number, topology.rail_network(rail))

    def run(self, command: Command, timeout: float = 60,
            check: bool = True) -> "subprocess.CompletedProcess[str]":
        """Runs a command as root, and waits for it."""
        output = bytearray()
        errors = self.folder / f"{secrets.token_hex(8)}.stderr"
        try:
            code = self.stream(command, output.extend, timeout, f"2>/lab/{errors.name}")
            result = subprocess.CompletedProcess(command, code, output.decode(errors="replace"),
                                                 errors.read_text(errors="replace"))
        finally:
            errors.unlink(missing_ok=True)
        if check and code != 0:
            raise LabError(f"{self.name}: {command!r} exited with {code}: {result.stdout}{result.stderr}")
        return result

    def stream(self, command: Command, sink: Callable[[bytes], object], timeout: float | None = None,
               redirect: str = "2>&1") -> int:
        """Passes a command's output to `sink` as it comes. A timeout or Ctrl-C kills the command."""
        token = secrets.token_hex(8)
        pid_file, exit_file = self.folder / f"{token}.pid", self.folder / f"{token}.exit"
        try:
            self._converse(f"echo $$ >/lab/{pid_file.name}; {_shell_words(command)} </dev/null {redirect}; "
                           f"echo $? >/lab/{exit_file.name}", sink, timeout)
            code = _read_number(exit_file)
            if code is None:
                raise LabError(f"{self.name}: the connection ended before {command!r} did")
            return code
        except (TimeoutError, KeyboardInterrupt) as error:
            if pid := _read_number(pid_file):
                with suppress(OSError):
                    self._converse(f"kill -KILL -{pid}", len, timeout=2)
            if isinstance(error, TimeoutError):
                raise LabError(f"{self.name}: {command!r} did not end in time") from None
            raise
        finally:
            pid_file.unlink(missing_ok=True)
            exit_file.unlink(missing_ok=True)

    def _converse(self, script: str, sink: Callable[[bytes], object], timeout: float | None) -> None:
        started = time.monotonic()
        with self._namespace.entered():
            connection = socket.create_connection((self.address, AGENT_PORT), timeout)
        with connection:
            connection.sendall(f"{script}; exit\n".encode())
            while chunk := connection.recv(65536):
                sink(chunk)
                if timeout is not None and time.monotonic() - started > timeout:
                    raise TimeoutError

    def answers(self) -> bool:
        reply = bytearray()
        with suppress(OSError):
            self._converse("echo up", reply.extend, timeout=1)
        return reply == b"up\n"

    def spawn(self, name: str, command: Command) -> "GuestProcess":
        """Starts a command in the background. Its output is added to <name>.log in the node's folder."""
        process = GuestProcess(self, name)
        if process.running():
            raise LabError(f"{name} is already running on {self.name}")
        for suffix in ("pid", "exit"):
            (self.folder / f"{name}.{suffix}").unlink(missing_ok=True)
        base = shlex.quote(f"/lab/{name}")
        self._converse(f"({_shell_words(command)} & echo $! >{base}.pid; wait $!; echo $? >{base}.exit) "
                       f"</dev/null >>{base}.log 2>&1 &\n:", len, timeout=60)
        wait_for(lambda: process.pid, f"{name} to start on {self.name}", interval=0.02)
        return process


class GuestProcess:
    """A background command. Its state is in the node's folder, so any host process can pick it up by name."""

    def __init__(self, node: Node, name: str) -> None:
        self.node = node
        self.name = name

    @property
    def pid(self) -> int | None:
        return _read_number(self.node.folder / f"{self.name}.pid")

    @property
    def exit_code(self) -> int | None:
        return _read_number(self.node.folder / f"{self.name}.exit")

    def running(self) -> bool:
        return self.pid is not None and self.exit_code is None

    def output(self) -> str:
        log = self.node.folder / f"{self.name}.log"
        return log.read_text(errors="replace") if log.exists() else ""

    def signal(self, number: Signals) -> None:
        if not self.running():
            raise LabError(f"{self.name} is not running on {self.node.name}")
        self.node.run(["kill", f"-{number.value}", str(self.pid)])

    def wait(self, timeout: float = 30) -> int:
        """Returns the exit code: 128 plus the signal's number if one ended the process."""
        wait_for(lambda: not self.running(), f"{self.name} to end on {self.node.name}", timeout, 0.02)
        code = self.exit_code
        if code is None:
            raise LabError(f"{self.name} was never started on {self.node.name}")
        return code

    def stop(self, number: Signals = Signals.SIGTERM) -> int:
        """Ends the process, even if it is suspended."""
        if self.running():
            self.node.run(f"kill -{number.value} {self.pid}; kill -CONT {self.pid}", check=False)
        return self.wait()
