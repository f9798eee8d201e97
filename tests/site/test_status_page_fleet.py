"""Peers and the fleet on the status page, in Chromium, from four daemons with two rails behind a proxy."""

from contextlib import ExitStack

import pytest
from selenium.webdriver import Keys

from chromium import MARKUP
from page_fleet import start_fleet


@pytest.fixture(scope="module")
def fleet(rdmawatch, tmp_path_factory, running_proxy):
    settings = {"fleet": True, "fleet_interval": "5s", "node_url": running_proxy.node_url}
    with ExitStack() as cleanup:
        folder = tmp_path_factory.mktemp("fleet")
        daemons = start_fleet(rdmawatch, folder, cleanup, settings, nodes=4, rails=2)
        running_proxy.daemons |= {daemon.name: daemon for daemon in daemons}
        yield daemons


def test_a_healthy_fleet_is_called_healthy(page, proxy, fleet):
    page.open(proxy.url_of(fleet[0]))
    assert page.text(".verdict.ok h2") == "Healthy" and "6 of 6" in page.text(".figures")
    assert page.each(".grid a", "href") == [proxy.url_of(daemon) for daemon in fleet[1:]]
    page.wait_for("#fleet", "of 4 nodes, 4 healthy")
    assert page.texts(".nodes thead th") == ["Node", "mlx5_0/1", "mlx5_1/1"]
    assert page.texts(".nodes .cell") == ["Healthy"] * 8
    assert page.texts(".nodes a") == ["gpu2", "gpu3", "gpu4"]
    page.assert_legible()
    assert "Switch leaf1" in page.text(".ports") and "Service level 0" in page.text(".ports")
    assert "beats failed" in page.text(".grid")


def with_odd_peers(status):
    """What the stand-in cannot cause, added to the real daemon's document."""
    since = {"since": status["time"]}

    def path(peer, device, state="up", **more):
        return {"device": device, "port": 1, "peer": peer, "peer_device": "mlx5_7", "peer_port": 1,
                "state": state, "beats_sent": 9, "beats_failed": 0} | since | more

    def finding(severity, **more):
        return {"code": "path_slow", "title": MARKUP, "severity": severity, "scope": "fabric", "peer": MARKUP,
                "summary": MARKUP, "evidence": [MARKUP], "advice": f"Run `{MARKUP}`."} | since | more

    status["ports"][0]["bond"] = {"name": "bond0", "members": [{"name": "eth1", "up": False}]}
    status["devices"][0]["links"] = [
        {"port": 1, "bit_errors": {"before_fec": 2.5e-9, "after_fec": 0, "window_seconds": 600}}]
    peers = {"gpu10": "answering", "gpu2": "answering", "gpu3": "answering", MARKUP: "silent"}
    return status | {
        "findings": [finding("critical", jobs=[{"scheduler": "slurm", "id": "4711"}]),
                     finding("warning", device="mlx5_0", port=1, peer="gpu10")],
        "notices": [MARKUP],
        "peers": [{"peer": name, "state": state, "neighbour": True} | since for name, state in peers.items()],
        "paths": [path("gpu2", "mlx5_0", rtt_seconds=3.2e-6), path("gpu2", "mlx5_1", rtt_seconds=0.02),
                  path("gpu3", "mlx5_0", "failed"),
                  path("gpu3", "mlx5_1", rtt_seconds=4e-6, defect="full_size"),
                  path("gpu10", "mlx5_0", rtt_seconds=0.1), path("gpu10", "mlx5_1", "unknown", note=MARKUP)],
    }


def test_every_state_of_a_path_is_told_in_words(page, proxy, fleet):
    proxy.changes = {"status": with_odd_peers, "fleet": (502, "")}
    page.open(proxy.url_of(fleet[0]))
    assert page.texts(".peer strong") == [MARKUP, "gpu2", "gpu3", "gpu10"]
    assert page.texts(".peer a") == ["gpu2", "gpu3", "gpu10"]
    assert page.texts(".grid .tile strong") == [
        "No path", "No path", "3.2 µs", "20 ms", "Failed", "Partial", "Slow", "Unknown"]
    page.wait_for("#fleet", "502 Bad Gateway")
    page.assert_legible()
    for words in ("Jobs slurm 4711", "eth1 down", "before FEC 2.5e-9 over 10 min", "after FEC 0 over"):
        assert words in page.text("main")
    proxy.changes["status"] = (502, "")
    page.wait_for("#verdict h2", "No answer")
    page.assert_legible()


def test_only_a_plain_host_of_another_member_makes_a_link(page, proxy, fleet):
    page.open(proxy.url_of(fleet[0]))

    def link(name, template="http://{node}:19683/"):
        status = {"node": "me", "mesh": {"self": "me.example"}, "page": {"node_url": template}}
        return page.run("return import('./links.js').then((it) => it.nodeLink(...arguments).href)",
                        status, name)

    hosts = {"gpu-1.example": "gpu-1.example", "gpu1:7000": "gpu1", "192.0.2.1:7000": "192.0.2.1",
             "2001:db8::1": "[2001:db8::1]", "[2001:db8::1]:7000": "[2001:db8::1]"}
    assert [link(name) for name in hosts] == [f"http://{host}:19683/" for host in hosts.values()]
    for name in ("me", "me.example", "a@b", "a/b", "a#", "a b", "..", "javascript:alert(1)", ":::", MARKUP):
        assert link(name) is None, name
    assert link("gpu1", "javascript:{node}") is None and link("gpu1", None) is None


def grown_to_1000_nodes(fleet):
    def node(number):
        ports = [{"port": f"mlx5_{rail}/1", "rail": rail, "state": "healthy"} for rail in range(8)]
        return {"node": f"gpu{number}", "state": "healthy", "ports": ports}

    nodes = [node(number) for number in range(1, 1001)]
    nodes[6] |= {"state": "unknown", "reason": MARKUP, "ports": []}
    for index, state in ((99, "maintenance"), (499, "impaired"), (776, "faulty")):
        nodes[index]["state"] = nodes[index]["ports"][5]["state"] = state
    odd = {"trait": "firmware", "value": "28.39", "nodes": ["gpu9"], "ports": ["mlx5_0/1"], "usual": "28.41",
           "usual_nodes": 999}
    return fleet | {"nodes": nodes, "rails": [f"mlx5_{rail}/1" for rail in range(8)], "odd_ones": [odd]}


def test_the_map_of_1000_nodes_stays_small_and_puts_trouble_first(page, proxy, fleet):
    proxy.changes["fleet"] = grown_to_1000_nodes
    page.open(proxy.url_of(fleet[0]))
    page.wait_for("#fleet", "gpu993 to gpu1000")
    assert page.texts('[data-key="troubled"] tbody th') == [
        "gpu777 Faulty", "gpu500 Impaired", "gpu7 Unknown", "gpu100 Maintenance"]
    assert len(page.each("#fleet :is(a, summary)", "tagName")) < 50
    assert len(page.each("#fleet *", "tagName")) < 1000
    assert page.texts(".block.critical summary") == ["gpu769 to gpu800 1 faulty"]

    page.run("document.querySelector('.block.critical summary').focus()")
    page.press(Keys.ENTER)
    page.wait_for(".block[open]", "mlx5_5/1: faulty")
    page.press(Keys.TAB)
    assert len(page.texts(".block tbody")) == 32 and page.text(":focus") == "gpu769"
    page.assert_legible()
    assert "gpu9: 28.39 on mlx5_0/1; 28.41 on 999 nodes" in page.text("#fleet")


# The last, since it leaves the fleet with a fault.
def test_a_peer_that_is_cut_off_is_one_click_away(page, proxy, fleet):
    culprit = fleet[2]
    culprit.adapters[1].set_routed(False)
    page.open(proxy.url_of(fleet[0]))
    page.wait_for("#verdict h2", "Peer gpu3")
    page.wait_for("#fleet .finding", "port_isolated")
    assert "At fault gpu3 mlx5_1/1" in page.text("#fleet .finding")
    assert page.text("#fleet .advice").startswith("What to do on gpu3 Drain this node")
    assert page.each("#fleet .finding a", "href") == [proxy.url_of(fleet[0]) + "runbook#port_isolated",
                                                      proxy.url_of(culprit)]
    assert page.texts('.nodes [data-key="gpu3"] .cell') == ["Healthy", "Faulty"]
    page.assert_legible()
    page.click("#findings .facts a")
    page.wait_for("#verdict h2", "This node has a fault: mlx5_1/1")
    assert page.text("#node") == "gpu3"
