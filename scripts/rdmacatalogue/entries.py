"""Reads and checks model/catalogue/, whose README describes an entry."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml


class CatalogueError(Exception):
    pass


@dataclass
class Threshold:
    default: float
    why: str


@dataclass
class Entry:
    code: str
    section: str
    title: str
    scope: str
    worst: str
    meaning: str
    steps: list[str]
    limits: str = ""
    severity: str = ""
    raised_by_daemon: bool = True
    hold: str = "0s"
    clear: str = "0s"
    explained_by: list[str] = field(default_factory=list)
    thresholds: dict[str, Threshold] = field(default_factory=dict)
    alert: str = ""
    alert_for: str = ""
    alert_unless: list[str] = field(default_factory=list)


def camel_case(code: str) -> str:
    return "".join(word.capitalize() for word in code.split("_"))


def problem_of(entry: Entry, codes: list[str]) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", entry.code) or codes.count(entry.code) > 1:
        return "a code is in snake case, and has one entry"
    if entry.worst not in ("info", "warning", "critical"):
        return "worst is info, warning or critical"
    if entry.worst not in (entry.severity or entry.worst):
        return f"severity does not say when it is {entry.worst}"
    if not all(re.fullmatch(r"\d+(ms|s|m|h)", str(time)) for time in (entry.hold, entry.clear)):
        return "hold and clear are like 500ms, 5s or 1m"
    if not (entry.steps and isinstance(entry.steps, list) and all(isinstance(s, str) for s in entry.steps)):
        return "steps is a list of sentences"
    if unknown := set(entry.explained_by) - set(codes):
        return f"explained_by names {min(unknown)}, which has no entry"
    if bool(entry.alert) != (entry.raised_by_daemon and entry.worst != "info"):
        return "a finding has an alert if, and only if, the daemon raises it above info"
    if unknown := set(re.findall(r"\$\{?(\w*)", entry.alert)) - {"node", "device", "port", "peer", "switch"}:
        return f"alert uses ${min(unknown)}, but only $node, $device, $port, $peer and $switch exist"
    return ""


def entry_from(code: str, section: str, fields: dict[str, Any]) -> Entry:
    try:
        thresholds = {name: Threshold(**each) for name, each in fields.pop("thresholds", {}).items()}
        return Entry(code, section, thresholds=thresholds, **fields)
    except TypeError as error:
        raise CatalogueError(f"{code}: a key is missing or unknown ({error})") from None


def read_catalogue(folder: Path) -> list[Entry]:
    entries: list[Entry] = []
    codes: list[str] = []
    for path in sorted(folder.glob("*.yaml")):
        text = path.read_text()
        document = yaml.safe_load(text)
        for code, fields in document["findings"].items():
            entries.append(entry_from(code, document["section"], fields))
        codes += re.findall(r"(?m)^  (\w+):", text)  # the YAML reader hides a key that is there twice
    for entry in entries:
        if problem := problem_of(entry, codes):
            raise CatalogueError(f"{entry.code}: {problem}")
    return entries
