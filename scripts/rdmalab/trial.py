"""Judges what the daemons say during one event: all that must be said, and nothing else at any moment."""

import json
import time
from dataclasses import dataclass
from typing import Callable, Iterable, Sequence

from rdmalab.lab import Lab
from rdmalab.scenarios import Scenario
from rdmalab.support import LabError
from rdmalab.watcher import Finding, Watcher, matches_any

DEADLINE = 60  # Generous, for a loaded machine. How long it really takes is the benchmark's question.


class WrongVerdict(LabError):
    pass


class Trial:
    """From now on, any finding that is not `allowed` raises WrongVerdict from whichever method is waiting."""

    def __init__(self, watcher: Watcher, allowed: Iterable[Finding] = (),
                 members: Sequence[str] = ()) -> None:
        self._watcher = watcher
        self._allowed = list(allowed)
        self._members = members
        watcher.reset()

    def all_of(self, required: Sequence[Finding]) -> float:
        """Waits until these findings hold together. Returns when the last of them was first seen."""
        def missing() -> list[str]:
            current = self._watcher.current()
            return [str(pattern) for pattern in required if not any(map(pattern.matches, current))]

        self._wait("not raised", missing)
        seen = self._watcher.seen()
        return max((min(sighting.at for finding, sighting in seen.items() if pattern.matches(finding))
                    for pattern in required), default=time.monotonic())

    def any_of(self, patterns: Sequence[Finding]) -> None:
        def missing() -> list[str]:
            raised = any(matches_any(patterns, finding) for finding in self._watcher.current())
            return [] if raised else list(map(str, patterns))

        self._wait("none raised", missing)

    def hold(self, seconds: float, required: Sequence[Finding] = ()) -> None:
        """Lets time pass, in which the required findings must not flap."""
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            time.sleep(0.1)
            self._refuse_false_findings()
            current = self._watcher.current()
            if gone := [str(pattern) for pattern in required if not any(map(pattern.matches, current))]:
                raise self._verdict("cleared while the fault lasted", gone)

    def paths_up(self, except_for: Sequence[str] = ()) -> None:
        self._wait("paths not up", lambda: [
            path for path in self._watcher.paths_not_up(self._members) if path not in except_for])

    def all_clear(self, lingering: Sequence[Finding] = ()) -> None:
        """Waits for a full mesh and no finding."""
        self._wait("not recovered", lambda: self._watcher.paths_not_up(self._members) + [
            str(finding) for finding in self._watcher.current() if not matches_any(lingering, finding)])

    def _wait(self, complaint: str, outstanding: Callable[[], list[str]]) -> None:
        deadline = time.monotonic() + DEADLINE
        while True:
            items = outstanding()
            self._refuse_false_findings()
            if not items:
                return
            if time.monotonic() > deadline:
                raise self._verdict(f"{complaint} after {DEADLINE} s", items)
            time.sleep(0.05)

    def _refuse_false_findings(self) -> None:
        if false := [f"{finding}\n    {json.dumps(sighting.finding)}"
                     for finding, sighting in self._watcher.seen().items()
                     if not matches_any(self._allowed, finding)]:
            raise self._verdict("false findings", false)

    def _verdict(self, complaint: str, items: list[str]) -> WrongVerdict:
        now = list(map(str, self._watcher.current())) or ["nothing"]
        return WrongVerdict("\n".join([f"{complaint}:", *(f"  {item}" for item in items),
                                       "now holding:", *(f"  {item}" for item in now)]))


@dataclass(frozen=True)
class Timing:
    detect: float  # From the fault until every node concerned has its finding.
    clear: float  # From healing until every path is up and every finding gone.


def play(lab: Lab, watcher: Watcher, scenario: Scenario, hold: float = 2,
         excused: Sequence[Finding] = ()) -> Timing:
    """Takes a healthy mesh through one fault and back. `excused` are findings left by earlier faults."""
    lingering = [*scenario.lingering, *excused]
    trial = Trial(watcher, [*scenario.required, *scenario.tolerated, *lingering])
    began = time.monotonic()
    lab.faults.on(scenario.fault)
    try:
        if not scenario.required:
            trial.any_of(scenario.tolerated)
        detected = trial.all_of(scenario.required)
        trial.hold(hold, scenario.required)
    finally:
        healed = time.monotonic()
        lab.faults.off(scenario.fault)
    trial.all_clear(lingering)
    return Timing(detected - began, time.monotonic() - healed)
