"""Every query of the dashboards, against a Prometheus that scrapes a real daemon on a troubled sysfs tree.

The heartbeat needs verbs, so its series are made up here, with the names and labels of docs/metrics.md.
"""

import json
import re
import time
from contextlib import ExitStack

import pytest

from loopback_servers import answering, ask_prometheus, prometheus
from program.daemon_process import Daemon, free_port
from program.sysfs_tree import Tree
from promtool_cases import ALERT_RULES, DASHBOARD_RULES, PORT, rules_of, selector
from rdmalab import CHECKOUT, wait_for

BOARDS = {path.stem: json.loads(path.read_text()) for path in (CHECKOUT / "dashboards/json").glob("*.json")}
PANELS = {f"{name}: {panel['title']}": panel
          for name, board in BOARDS.items() for panel in board["panels"] if panel["type"] != "row"}
RISING = """port_xmit_data port_rcv_data port_xmit_packets port_rcv_packets port_xmit_wait local_ack_timeout_err
    packet_seq_err out_of_sequence symbol_error port_rcv_errors link_error_recovery link_downed port_xmit_discards
    out_of_buffer""".split()


def mesh_series(tick):
    """(name, labels, value)"""
    yield "rdmawatch_mesh_members", {}, 2
    yield "rdmawatch_mesh_members_covered", {}, 2
    for peer, up in (("good", 1), ("bad", 0)):
        path = PORT | {"peer": peer, "peer_device": "mlx5_0", "peer_port": "1"}
        yield "rdmawatch_path_up", path, up
        yield "rdmawatch_path_rtt_seconds", path, 4e-6
        yield "rdmawatch_peer_agent_up", {"peer": peer}, up
    for name, step in (("beats_sent", 10), ("beats_failed", 1), ("ack_timeouts", 0.1)):
        yield f"rdmawatch_heartbeat_{name}_total", PORT, step * tick
    for bound in ("5e-06", "+Inf"):
        yield "rdmawatch_heartbeat_rtt_seconds_bucket", PORT | {"le": bound}, tick


@pytest.fixture(scope="module")
def server(rdmawatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dashboards")
    tree = Tree(folder)
    infiniband, roce = tree.add("mlx5_0").port, tree.add("mlx5_1", "mlx5_roce").port
    tree.add("mlx5_2").port.down()
    daemon = Daemon(rdmawatch, {"expect": {"active_ports": 2}}, sysfs=tree.sysfs, procfs=tree.procfs)

    def scrape(*_):
        infiniband.add(**dict.fromkeys(RISING, 1))
        roce.add(np_cnp_sent=1, rp_cnp_handled=1)
        made_up = {selector(name, labels): value for name, labels, value in mesh_series(time.monotonic())}
        names = {series.partition("{")[0] for series in made_up}
        real = {series: value for series, value in daemon.samples().items() if series.partition("{")[0] not in names}
        return "".join(f"{series.replace('{}', '')} {value}\n" for series, value in (real | made_up).items())

    with ExitStack() as stack:
        stack.callback(daemon.close)
        daemon.start()
        targets = [stack.enter_context(answering(scrape)), f"127.0.0.1:{free_port()}"]
        address = stack.enter_context(prometheus(folder, [ALERT_RULES.read_text(), DASHBOARD_RULES.read_text()],
                                                 {"static_configs": [{"targets": targets}]}))
        # The slowest files of a port are read once in ten polls.
        for query in ("instance:rdmawatch_port_receive_errors:rate2m > 0", "rdmawatch:finding"):
            wait_for(lambda: ask_prometheus(address, "query", query=query)["result"], query, 60)
        yield address


def expand(query):
    """As Grafana does with "All" chosen."""
    return re.sub(r"\$(job|instance|device)\b", ".+", query).replace("$__rate_interval", "1m")


def answer(server, target):
    if target["instant"]:
        return ask_prometheus(server, "query", query=expand(target["expr"]))["result"]
    now = time.time()
    return ask_prometheus(server, "query_range", query=expand(target["expr"]), start=now - 60, end=now,
                          step=1)["result"]


def labels_shown(panel, target):
    labels = set(re.findall(r"{{(\w+)}}", target.get("legendFormat", "")))
    for options in (each["options"] for each in panel.get("transformations", [])):
        labels |= {*options.get("indexByName", {}), options.get("rowField"), options.get("columnField")}
    # No finding of a node without a mesh has a peer.
    return labels - {None, "Value", *(["peer"] if "rdmawatch_finding" in target["expr"] else [])}


@pytest.mark.parametrize("title", PANELS)
def test_each_query_of_a_panel_gives_data_with_the_labels_it_shows(server, title):
    assert PANELS[title]["targets"]
    for target in PANELS[title]["targets"]:
        # Without its fallback, which would hide a wrong name. No fault of the fabric is staged.
        target = target | {"expr": target["expr"].removesuffix(" or vector(0)").replace('"fabric"', '"node"')}
        series = wait_for(lambda: answer(server, target), target["expr"], timeout=15)
        assert labels_shown(PANELS[title], target) <= {label for each in series for label in each["metric"]}


@pytest.mark.parametrize("name", ["fleet", "node", "mesh"])
def test_each_variable_has_values(server, name):
    source, *variables = BOARDS[name]["templating"]["list"]
    assert (source["name"], source["type"]) == ("datasource", "datasource")
    assert [variable["name"] for variable in variables][:2] == ["job", "instance"]
    for variable in variables:
        series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        assert ask_prometheus(server, f"label/{label}/values", **{"match[]": expand(series)})


def test_no_rule_fails_to_evaluate(server):
    rules = [rule for group in ask_prometheus(server, "rules")["groups"] for rule in group["rules"]]
    assert len(rules) == len(rules_of(ALERT_RULES) + rules_of(DASHBOARD_RULES))
    assert [(rule["name"], rule.get("lastError")) for rule in rules if rule["health"] != "ok"] == []


def test_made_up_series_and_the_rules_use_documented_metrics():
    rows = [line for line in (CHECKOUT / "docs/metrics.md").read_text().splitlines() if line.startswith("| `")]
    documented = {re.match(r"\| `(\w+)`", row)[1]: set(re.findall(r"`(\w+)`", row)) for row in rows}
    for name, labels, _ in mesh_series(0):
        assert labels.keys() - {"le"} <= documented[name.removesuffix("_bucket")], name
    for rule in rules_of(ALERT_RULES) + rules_of(DASHBOARD_RULES):
        for name in re.findall(r"(?<![\w:])rdmawatch_\w+", rule["expr"]):
            assert name.removesuffix("_bucket") in documented


def test_the_dashboards_keep_the_conventions():
    uids = {board["uid"] for board in BOARDS.values()}
    for board in BOARDS.values():
        assert board["editable"] is False and board["links"][0]["tags"] == board["tags"]
        assert set(re.findall(r"/d/([\w-]+)", json.dumps(board))) <= uids
    for title, panel in PANELS.items():
        assert panel["description"] and panel["fieldConfig"]["defaults"]["unit"], title
        assert panel["datasource"]["uid"] == "${datasource}", title
        for query in (target["expr"] for target in panel["targets"]):
            assert 'job=~"$job", instance=~"$instance"' in query, title
            assert query.count("_total{") == query.count("[$__rate_interval]"), title
