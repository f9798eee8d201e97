"""Prometheus and Alertmanager on the lab's host, with the project's own rules and routing."""

import http.server
import json
import time
import urllib.parse
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

import yaml

from rdmalab.daemon import HTTP_PORT, Json
from rdmalab.lab import Lab
from rdmalab.support import CHECKOUT, wait_for
from rdmalab.topology import HOST_ADDRESS
from rdmalab.web import fetch, serving

RULES = CHECKOUT / "config/prometheus"
ROUTING = CHECKOUT / "config/alertmanager/alertmanager.yml"
PROMETHEUS_PORT = 9090
ALERTMANAGER_PORT = 9093
# As in the example routing, longer than one scrape and one evaluation of the rules.
GROUP_WAIT_SECONDS = 15
# Shorter than the rules' interval, so that alerts which end one evaluation apart are always notified apart.
GROUP_INTERVAL_SECONDS = 5


def _url(port: int) -> str:
    return f"http://{HOST_ADDRESS}:{port}"


@contextmanager
def _server(lab: Lab, program: str, port: int, settings: Json, storage_flag: str,
            *flags: str) -> Iterator[None]:
    name = f"{program}-{port}"
    settings_file = lab.folder / f"{name}.yml"
    settings_file.write_text(yaml.safe_dump(settings))
    storage = lab.folder / f"{name}-{time.monotonic_ns()}"
    with lab.host_process(name, [program, f"--config.file={settings_file}", f"{storage_flag}={storage}",
                                 f"--web.listen-address={HOST_ADDRESS}:{port}", *flags]) as process:
        def ready() -> bool:
            lab.require_running(name, process)
            fetch(lab.namespace, f"{_url(port)}/-/ready")
            return True

        wait_for(ready, f"{program} to be ready", timeout=60)
        yield


@dataclass(frozen=True)
class Alertmanager:
    lab: Lab
    url: str
    notifications: list[Json]  # What its receivers have been sent, in order.

    def alerts(self) -> set[str]:
        """The names of the alerts that have not ended, inhibited ones too."""
        alerts = json.loads(fetch(self.lab.namespace, f"{self.url}/api/v2/alerts"))
        return {alert["labels"]["alertname"] for alert in alerts}


def _shorten_timers(route: Json) -> None:
    route.update(group_wait=f"{GROUP_WAIT_SECONDS}s", group_interval=f"{GROUP_INTERVAL_SECONDS}s")
    for child in route.get("routes", []):
        _shorten_timers(child)


@contextmanager
def alertmanager(lab: Lab, port: int = ALERTMANAGER_PORT) -> Iterator[Alertmanager]:
    """The example routing, with shorter timers and a webhook in place of each receiver that notifies."""
    notifications: list[Json] = []

    class Webhook(http.server.BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            notifications.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    with ExitStack() as stack:
        with lab.namespace.entered():
            receiver = http.server.HTTPServer(("127.0.0.1", 0), Webhook)
        stack.enter_context(serving(receiver))
        settings = yaml.safe_load(ROUTING.read_text())
        webhook = {"webhook_configs": [{"url": f"http://127.0.0.1:{receiver.server_port}/"}]}
        settings["receivers"] = [{"name": each["name"], **(webhook if len(each) > 1 else {})}
                                 for each in settings["receivers"]]
        _shorten_timers(settings["route"])
        stack.enter_context(_server(lab, "prometheus-alertmanager", port, settings, "--storage.path",
                                    "--cluster.listen-address="))
        yield Alertmanager(lab, _url(port), notifications)


@dataclass(frozen=True)
class Prometheus:
    lab: Lab
    url: str

    def ask(self, endpoint: str, **arguments: object) -> Json:
        url = f"{self.url}/api/v1/{endpoint}?{urllib.parse.urlencode(arguments)}"
        data: Json = json.loads(fetch(self.lab.namespace, url))["data"]
        return data

    def query(self, expression: str) -> list[Json]:
        result: list[Json] = self.ask("query", query=expression)["result"]
        return result


@contextmanager
def prometheus(lab: Lab, alertmanagers: Sequence[Alertmanager] = (), interval: str = "2s",
               job: str = "rdmawatch", target_port: int = HTTP_PORT,
               rule_files: Sequence[Path] = ()) -> Iterator[Prometheus]:
    """Scrapes `target_port` on every node, and evaluates `rule_files` (default: the project's)."""
    targets = [{"targets": [f"{node.address}:{target_port}"], "labels": {"instance": f"{name}:{target_port}"}}
               for name, node in lab.nodes.items()]
    settings = {
        "global": {"scrape_interval": interval, "evaluation_interval": interval},
        "rule_files": [str(path) for path in rule_files or RULES.glob("*rules.y*ml")],
        "scrape_configs": [{"job_name": job, "static_configs": targets}],
        "alerting": {"alertmanagers": [{"static_configs": [
            {"targets": [each.url.removeprefix("http://") for each in alertmanagers]}]}]},
    }
    with _server(lab, "prometheus", PROMETHEUS_PORT, settings, "--storage.tsdb.path",
                 "--storage.tsdb.retention.time=6h"):
        yield Prometheus(lab, _url(PROMETHEUS_PORT))
