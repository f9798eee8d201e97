"""Follows every daemon's status, so that a finding is on record even if it lasts only a moment."""

import http.client
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Iterable, Iterator

from rdmalab.daemon import Daemon, Json
from rdmalab.lab import Lab


@dataclass(frozen=True)
class Finding:
    """A finding on a node. Used as a pattern, a field that is None matches anything."""

    node: str
    code: str | None = None
    scope: str | None = None
    severity: str | None = None
    device: str | None = None
    peer: str | None = None
    culprit: str | None = None
    direction: str | None = None

    @classmethod
    def from_json(cls, node: str, finding: Json) -> "Finding":
        return cls(node, *(finding.get(field.name) or None for field in fields(cls)[1:]))

    def matches(self, other: "Finding") -> bool:
        return all(value in (None, getattr(other, name)) for name, value in vars(self).items())

    def __str__(self) -> str:
        details = [f"{name}={value}" for name, value in list(vars(self).items())[2:] if value]
        return " ".join([f"{self.node}:", self.code or "any finding", *details])


def matches_any(patterns: Iterable[Finding], finding: Finding) -> bool:
    return any(pattern.matches(finding) for pattern in patterns)


@dataclass(frozen=True)
class Sighting:
    at: float  # On time.monotonic(), when the answer that first held it arrived.
    finding: Json


class Watcher:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._lock = threading.Lock()
        self._statuses: dict[str, Json] = {}
        self._seen: dict[Finding, Sighting] = {}

    def poll(self, daemon: Daemon) -> None:
        name = daemon.node.name
        try:
            status = daemon.status(timeout=5)
        except (OSError, http.client.HTTPException):
            status = None
        with self._lock:
            if status is None:
                self._statuses.pop(name, None)
                return
            self._statuses[name] = status
            for finding in status["findings"]:
                self._seen.setdefault(Finding.from_json(name, finding), Sighting(time.monotonic(), finding))

    def reset(self) -> None:
        with self._lock:
            self._statuses.clear()
            self._seen.clear()

    def statuses(self) -> dict[str, Json]:
        """The latest status of each daemon that answers."""
        with self._lock:
            return dict(self._statuses)

    def seen(self) -> dict[Finding, Sighting]:
        with self._lock:
            return dict(self._seen)

    def current(self) -> list[Finding]:
        return [Finding.from_json(name, finding)
                for name, status in self.statuses().items() for finding in status["findings"]]

    def paths_not_up(self, names: Iterable[str] = ()) -> list[str]:
        """What is missing from a full mesh of these nodes (default: all) on every rail."""
        members, statuses = list(names or self._lab.nodes), self.statuses()
        up = {(name, path["device"], path["peer"], path["peer_device"])
              for name, status in statuses.items() for path in status["paths"] if path["state"] == "up"}
        return [f"{name} -> {peer} on {device}" for name in members for peer in members
                for device in self._lab.topology.devices
                if peer != name and (name, device, peer, device) not in up]


@contextmanager
def watching(lab: Lab, interval: float = 0.4) -> Iterator[Watcher]:
    watcher, done = Watcher(lab), threading.Event()

    def follow(daemon: Daemon) -> None:
        while not done.wait(interval):
            watcher.poll(daemon)

    threads = [threading.Thread(target=follow, args=(each,), daemon=True) for each in lab.daemons.values()]
    for thread in threads:
        thread.start()
    try:
        yield watcher
    finally:
        done.set()
        for thread in threads:
            thread.join()
