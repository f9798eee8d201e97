"""The text of each file, or part of a file, that comes from the catalogue."""

import itertools
import json
import re
import string
import textwrap

from markdown_it import MarkdownIt

from rdmacatalogue.entries import Entry, camel_case

NOTICE = "Written by scripts/generate from model/catalogue/."

ALERT_FIELDS = {"node": "{{ $labels.node }}", "device": "{{ $labels.device }}",
                "port": "{{ $labels.device }}/{{ $labels.port }}", "peer": '{{ or $labels.peer "a peer" }}',
                "switch": "{{ with $labels.switch }}Switch {{ . }}: {{ end }}"}
RUNBOOK_URL = '{{ range query "rdmawatch:runbook" }}{{ .Labels.url }}{{ end }}'


def code_header(entries: list[Entry]) -> str:
    codes = "".join(f"  {camel_case(entry.code)},\n" for entry in entries)
    return f"""// {NOTICE}
#pragma once

#include <cstdint>

namespace rdmawatch {{

enum class Code : std::uint8_t {{
{codes}}};

}}  // namespace rdmawatch
"""


def cpp_entry(entry: Entry) -> str:
    hold, clear = (re.sub("m$", "min", time) for time in (entry.hold, entry.clear))
    lines = [f'{camel_case(entry.code)}, "{entry.code}", {json.dumps(entry.title)}, '
             f"Severity::{entry.worst.capitalize()}, {hold}, {clear}"]
    if entry.explained_by or entry.thresholds:
        lines.append("{" + ", ".join(map(camel_case, entry.explained_by)) + "}")
    if entry.thresholds:
        pairs = (f'{{"{name}", {each.default}}}' for name, each in entry.thresholds.items())
        lines.append("{" + ", ".join(pairs) + "}")
    return "      {" + ",\n       ".join(lines) + "},\n"


def cpp_table(entries: list[Entry]) -> str:
    return f"""// {NOTICE}
#include "model/catalogue.h"

namespace rdmawatch {{

std::span<const CatalogueEntry> catalogue() {{
  using enum Code;
  // clang-format off
  static const std::vector<CatalogueEntry> kEntries{{
{"".join(map(cpp_entry, entries))}  }};
  // clang-format on
  return kEntries;
}}

}}  // namespace rdmawatch
"""


def alert_rule(entry: Entry) -> str:
    selector = f'rdmawatch:finding{{code="{entry.code}"}}'
    expression = "\n    unless ".join([selector, *entry.alert_unless])
    lines = [f"- alert: Rdma{camel_case(entry.code)}",
             f"  expr: |\n    {expression}" if entry.alert_unless else f"  expr: {expression}",
             *([f"  for: {entry.alert_for}"] if entry.alert_for else []),
             "  annotations:",
             f"    summary: {json.dumps(entry.title)}",
             "    description: >-",
             f"      {string.Template(entry.alert).substitute(ALERT_FIELDS)}",
             f"    runbook_url: '{RUNBOOK_URL}#{entry.code}'"]
    return textwrap.indent("\n".join(lines), " " * 6) + "\n"


def alert_rules(entries: list[Entry]) -> str:
    return "\n".join(alert_rule(entry) for entry in entries if entry.alert)


def settings_tables(entries: list[Entry]) -> str:
    thresholds = "".join(f"| `{entry.code}.{name}` | `{each.default}` | {each.why} |\n"
                         for entry in entries for name, each in entry.thresholds.items())
    times = "".join(f"| `{entry.code}` | `{entry.hold}` | `{entry.clear}` |\n" for entry in entries)
    return (f"| Threshold | Default | Why |\n|---|---|---|\n{thresholds}\n"
            f"| Finding | `hold` | `clear` |\n|---|---|---|\n{times}")


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 120, subsequent_indent=indent, break_long_words=False,
                         break_on_hyphens=False) + "\n"


def runbook_entry(entry: Entry) -> str:
    steps = "".join(wrapped(f"{number}. {step}", "   ") for number, step in enumerate(entry.steps, 1))
    return "\n".join([f"### {entry.code}\n",
                      wrapped(f"**Severity:** {entry.severity or entry.worst}. **Scope:** {entry.scope}."),
                      wrapped(entry.meaning),
                      steps,
                      *([wrapped(f"**Limits:** {entry.limits}")] if entry.limits else [])])


def runbook_sections(entries: list[Entry], alerts_manual: str) -> str:
    """With the alerts about the fleet, so that one page has the anchor of every alert."""
    sections = [f"## {section}\n\n" + "\n".join(map(runbook_entry, group))
                for section, group in itertools.groupby(entries, lambda entry: entry.section)]
    [fleet] = re.findall(r"(?ms)^## Alerts about the fleet\n.*?(?=\n^## )", alerts_manual)
    return "\n".join([*sections, fleet.replace("](runbook.md#", "](#")])


def runbook_page(runbook: str) -> str:
    runbook = re.sub(r"(?m)^<!--.*-->\n", "", runbook)
    # The daemon serves no other page of the manual.
    runbook = re.sub(r"\[([^]]+)]\((\w[\w-]*\.md)[^)]*\)", r"\1 in `docs/\2`", runbook)
    body = MarkdownIt("commonmark", {"html": False}).enable("table").render(runbook)
    body = re.sub(r"(?s)<h3>(\w+)</h3>.*?(?=<h[23]>|\Z)",
                  lambda part: f'<article class="card" id="{part[1].lower()}">\n{part[0]}</article>\n', body)
    return f"""<!DOCTYPE html>
<!-- {NOTICE} -->
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta name="color-scheme" content="light dark">
  <title>rdmawatch runbook</title>
  <link rel="icon" href="icon.svg">
  <link rel="stylesheet" href="status.css">
  <link rel="stylesheet" href="runbook.css">
</head>
<body>
{body}</body>
</html>
"""
