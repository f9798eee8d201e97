"""The dashboards' queries. tests/lab runs those that need a mesh, tests/site the rest."""

import json
import re
import time
from dataclasses import dataclass

from rdmalab import CHECKOUT, wait_for

BOARDS = {path.stem: json.loads(path.read_text()) for path in (CHECKOUT / "dashboards/json").glob("*.json")}
PANELS = {f"{name}: {panel['title']}": panel
          for name, board in BOARDS.items() for panel in board["panels"] if panel["type"] != "row"}


def expand(query):
    """With "All" chosen for each variable."""
    return re.sub(r"\$(job|instance|device)\b", ".+", query).replace("$__rate_interval", "1m")


@dataclass(frozen=True)
class Query:
    panel: dict
    target: dict

    def labels_shown(self):
        labels = set(re.findall(r"{{(\w+)}}", self.target.get("legendFormat", "")))
        for options in (each["options"] for each in self.panel.get("transformations", [])):
            labels |= {*options.get("indexByName", {}), options.get("rowField"), options.get("columnField")}
        return labels - {None, "Value"}

    def needs_mesh(self):
        return "peer" in self.labels_shown() or bool(
            re.search(r'rdmawatch_(heartbeat|path|mesh|peer)|scope="fabric"', self.target["expr"]))

    def assert_answered(self, ask, timeout):
        """ask(endpoint, **arguments) gives the `data` of Prometheus's answer."""
        # Without its fallback, which would hide a wrong name.
        query = expand(self.target["expr"]).removesuffix(" or vector(0)")

        def has_series_with_the_labels_shown():
            now = time.time()
            data = (ask("query", query=query) if self.target["instant"] else
                    ask("query_range", query=query, start=now - 60, end=now, step=1))
            labels = {label for series in data["result"] for label in series["metric"]}
            return data["result"] and self.labels_shown() <= labels

        wait_for(has_series_with_the_labels_shown, f"{sorted(self.labels_shown())} of {query}", timeout)


QUERIES = {f"{title} #{number}": Query(panel, target)
           for title, panel in PANELS.items() for number, target in enumerate(panel["targets"], start=1)}
