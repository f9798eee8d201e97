"""The link in an alert opens the runbook at that alert's entry."""

import json
import re
import urllib.request

import pytest

from loopback_servers import alertmanager, http_call, prometheus
from program.certificates import new_authority
from promtool_cases import ALERT_RULES, ALERTS
from rdmacatalogue.entries import read_catalogue
from rdmalab import CHECKOUT, wait_for


@pytest.fixture
def receiver(stack, tmp_path):
    routing = {"route": {"receiver": "none"}, "receivers": [{"name": "none"}]}
    return stack.enter_context(alertmanager(tmp_path, routing))


def links_by_both_routes(receiver):
    def links():
        alerts = json.loads(http_call(receiver, "/api/v2/alerts"))
        return len(alerts) == 2 and {alert["annotations"]["runbook_url"] for alert in alerts}

    return wait_for(links, "the alert by both routes", 60)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_link_opens(tree, start_daemon, receiver, stack, tmp_path, scheme):
    authority = new_authority(tmp_path)
    tls = {"tls_server_config": authority.issue("server", "IP:127.0.0.1").files}
    (tmp_path / "web.yml").write_text(json.dumps(tls if scheme == "https" else {}, default=str))
    port = tree.add("mlx5_0").port
    daemon = start_daemon({"alertmanager": {"urls": [f"http://{receiver}"]}},
                          flags=[f"--web.config.file={tmp_path / 'web.yml'}"])
    stack.enter_context(prometheus(tmp_path, [ALERT_RULES.read_text()], {
        "static_configs": [{"targets": [f"127.0.0.1:{daemon.port}"]}], "scheme": scheme,
        "tls_config": {"ca_file": str(authority.cert)}}, [receiver]))
    port.down()
    [link] = links_by_both_routes(receiver)
    assert link == f"{scheme}://127.0.0.1:{daemon.port}/runbook#port_down"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                         urllib.request.HTTPSHandler(context=authority.trusting()))
    with opener.open(link, timeout=20) as page:
        assert page.headers.get_content_type() == "text/html" and 'id="port_down"' in page.read().decode()


def test_a_site_names_its_own_copy(tree, start_daemon, receiver, stack, tmp_path):
    port = tree.add("mlx5_0").port
    daemon = start_daemon({"alertmanager": {"urls": [f"http://{receiver}"]},
                           "runbook_url": "https://wiki.example.com/rdma"})
    targets = {"static_configs": [{"targets": [f"127.0.0.1:{daemon.port}"]}]}
    stack.enter_context(prometheus(tmp_path, [ALERT_RULES.read_text()], targets, [receiver]))
    port.down()
    assert links_by_both_routes(receiver) == {"https://wiki.example.com/rdma#port_down"}


def test_the_page_has_every_entry_and_no_dead_link(start_daemon):
    address = f"127.0.0.1:{start_daemon().port}"
    page = http_call(address, "/runbook")
    entries = dict(re.findall(r'(?s)<article[^>]* id="(\w+)">(.*?)</article>', page))
    for entry in read_catalogue(CHECKOUT / "model/catalogue"):
        assert entry.worst in entries[entry.code], entry.code
        assert entries[entry.code].count("<li>") == len(entry.steps), entry.code
    for name, rule in ALERTS.items():
        assert rule["annotations"]["runbook_url"].partition("#")[2] in entries, name
    for link in re.findall(r'href="(.*?)"', page):
        assert link[1:] in entries if link.startswith("#") else http_call(address, f"/{link}"), link
