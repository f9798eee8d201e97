"""The status page of one node, in Chromium: its verdict, ports, signals and history."""

import json
import re

import pytest
from selenium.webdriver import Keys

from chromium import DESKTOP, MARKUP, PHONE
from program.certificates import HASH_OF
from program.sysfs_tree import link, write, write_new
from rdmalab import wait_for

UNTESTED = "Ports are up, paths are untested"


def port_row(name):
    return f'.ports [data-key="{name}"]'


def test_nine_ports_with_saturated_counters_are_seen_at_a_glance(page, tree, start_daemon):
    for number in range(9):
        tree.add(f"mlx5_{number}", symbol_error=65535)
    daemon = start_daemon()
    daemon.wait_until(lambda: len(daemon.findings("counter_saturated")) == 9, "the info findings")
    page.open(daemon.url)
    assert page.text("#verdict h2") == UNTESTED and page.browser.title.startswith(f"node1 · {UNTESTED}")
    assert page.texts(".ports .badge") == ["Active"] * 9
    assert page.run("return document.querySelector('.ports').getBoundingClientRect().bottom") <= DESKTOP[1]
    assert "9 info findings" in page.text(".notes") and not any(page.texts(".finding"))
    page.click('.notes [data-key="info"] summary')
    assert page.text(".finding h3").count("mlx5_") == 9
    assert "status_page: {fleet: true}" in page.text("#fleet")
    page.wait_for("#timeline", "Not tested")
    loaded = page.run("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert loaded and all(url.startswith(daemon.url + "/") and "v1/fleet" not in url for url in loaded)
    assert page.complaints() == []


def test_a_port_that_is_down_leads_to_the_runbook_and_stays_in_the_history(page, tree, start_daemon, proxy):
    tree.add("mlx5_0")
    bad = tree.add("mlx5_1")
    daemon = start_daemon()
    page.open(proxy.url_of(daemon))
    page.wait_for("#timeline", "No finding and no event")
    bad.port.down()
    page.wait_for("#verdict h2", "This node has a fault: mlx5_1/1")
    [finding] = daemon.findings()
    assert page.text("#verdict p") == daemon.status()["health"]["detail"]
    assert page.texts(".ports .badge") == ["Active", "Down"]
    assert page.text(".advice p") == finding["advice"].replace("`", "")
    assert len(page.texts(".evidence li")) == len(finding["evidence"]) > 0
    page.wait_for_refresh()
    assert 2 <= proxy.asked["history"] < proxy.asked["status"], "at the start, and for the new finding"
    page.wait_for("#timeline", "ongoing")

    page.click(".finding .runbook")
    page.wait_for("article:target h3", "port_down")
    assert page.browser.current_url == proxy.url_of(daemon) + "runbook#port_down"
    assert 0 <= page.run("return document.querySelector(':target').getBoundingClientRect().top") < 100

    bad.port.up()
    daemon.wait_for_clear("port_down")
    page.open(proxy.url_of(daemon))
    page.wait_for("#timeline", "ended after")
    [healed] = [row for row in page.texts(".timeline .row") if "ended" in row]
    [entry] = [each for each in json.loads(daemon.get("/api/v1/history"))["entries"]
               if each["code"] == "port_down"]
    began = page.run("return new Date(arguments[0]).toTimeString().slice(0, 8)", entry["start"])
    assert f"{began} Critical {finding['summary']}" in healed
    assert "mlx5_1/1 became active." in page.text("#timeline") and not page.text("#findings")
    page.assert_legible()
    assert page.complaints() == []


@pytest.mark.parametrize("spoil, state", [
    (lambda port: port.down(), "Down"), (lambda port: port.init(), "Init"),
    (lambda port: port.set(state=None), "Unknown")], ids=["down", "init", "unreadable"])
def test_a_port_that_is_not_active_just_after_a_boot_is_not_called_well(page, tree, start_daemon, spoil,
                                                                        state):
    tree.add("mlx5_0")
    port = tree.add("mlx5_1").port
    daemon = start_daemon()
    daemon.stop()
    tree.reboot(uptime=30)
    spoil(port)
    daemon.start()
    daemon.wait_until(lambda: daemon.status()["health"]["state"] == "unknown", "doubt")
    page.open(daemon.url)
    assert "mlx5_1/1" in page.text(".verdict.unknown h2") and "1 of 2" in page.text(".figures")
    assert page.texts(".ports .badge.unknown") == [state]
    port.up()
    page.wait_for("#verdict h2", UNTESTED)


def test_a_stopped_daemon_leaves_dated_data_and_a_restart_keeps_the_age_of_a_fault(page, tree, start_daemon):
    good, bad = tree.add("mlx5_0"), tree.add("mlx5_1")
    daemon = start_daemon()
    bad.port.down()
    since = daemon.wait_for_finding("port_down")["since"]
    page.open(daemon.url)
    headlines = page.record_headlines()
    daemon.stop()
    page.wait_for("#verdict h2", "No answer")
    wait_for(lambda: re.search(r"The data below is ([2-9]|\d\d) s old", page.text("#verdict")), "the age")
    assert page.texts(".stale .ports .badge") == ["Active", "Down"]
    page.assert_legible()

    with good.port.hung("state"):
        daemon.spawn()
        page.wait_for("#verdict h2", "Starting")
    page.wait_for("#verdict h2", "This node has a fault")
    assert headlines() == ["No answer from rdmawatch", "Starting", "This node has a fault: mlx5_1/1"]
    assert page.each("#findings time", "dateTime") == [since]
    assert int(page.text("#findings time").split()[1]) >= 2 and not page.texts("#details.stale")
    page.browser.refresh()
    page.wait_for("#timeline .gap", "Not watched")


def test_a_lost_adapter_is_counted_and_listed(page, tree, start_daemon):
    devices = [tree.add(f"mlx5_{number}") for number in range(8)]
    page.open(start_daemon({"findings": {"device_missing": {"hold": "0s"}}}).url)
    assert "8 of 8" in page.text(".figures")
    devices[3].remove()
    page.wait_for("#verdict h2", "This node has a fault: mlx5_3")
    assert "7 of 8" in page.text(".figures")
    assert page.texts(".ports .badge") == ["Active"] * 3 + ["Missing"] + ["Active"] * 4
    assert page.texts(".ports .name")[3].startswith("mlx5_3")


def test_what_a_proxy_answers_in_its_own_name_gives_a_plain_message(page, tree, start_daemon, proxy):
    tree.add("mlx5_0")
    page.open(proxy.url_of(start_daemon()))
    foreign = "the answer is not rdmawatch's"
    for answer, words in [((503, "no backend"), "503 Service Unavailable"), ((200, "<p>Log in"), foreign),
                          ((502, MARKUP), "502 Bad Gateway"), ((200, '{"status": "ok"}'), foreign),
                          ((401, "{}"), "401"), ((200, "null"), foreign),
                          (lambda status: status | {"node": "other", "ports": [7]}, foreign)]:
        proxy.changes["status"] = answer
        asked = proxy.asked["status"]
        wait_for(lambda: page.run("document.dispatchEvent(new Event('visibilitychange'))")
                 or proxy.asked["status"] >= asked + 2, "two refreshes")
        page.wait_for("#verdict p", words)
        assert page.text("#verdict h2") == "No answer from rdmawatch" and "s old" in page.text(".figures")
        assert page.text("#node") == "node1" and page.texts(".stale .ports .badge") == ["Active"]

    proxy.changes = {"history": (200, '{"schema": 1}'), "throughput": (500, "")}
    page.browser.refresh()
    page.wait_for("#timeline", foreign)
    assert page.text("#verdict h2") == UNTESTED and page.text(".received") == "Received – not known"
    assert not [each for each in page.complaints() if "Uncaught" in each]


def test_a_refresh_moves_nothing_and_keeps_the_focus_the_selection_and_what_is_open(page, tree, start_daemon):
    first, second = tree.add("mlx5_0"), tree.add("mlx5_1")
    daemon = start_daemon()
    second.port.down()
    daemon.wait_for_finding("port_down")
    page.open(daemon.url)
    page.wait_for("#timeline", "ongoing")
    page.press(Keys.TAB * 7, Keys.ENTER)  # four links of the header, one of the finding, and two ports
    assert "28.41.1000" in page.text(port_row("mlx5_1/1"))
    page.run("getSelection().selectAllChildren(document.querySelector('.advice p'))")

    def shifts_while_rates_change(width, amount, unit):
        page.resize(width, 2500)  # only what is on the screen counts as shifted
        page.wait_for_refresh()
        page.run("""window.shifts = [];
                    new PerformanceObserver((list) => shifts.push(...list.getEntries()
                        .flatMap((shift) => shift.sources.map(({node}) => node?.outerHTML ?? node?.data))))
                        .observe({type: "layout-shift"});""")
        wait_for(lambda: first.port.add(port_xmit_data=amount, port_rcv_data=amount)
                 or unit in page.text(".received .rate"), "the rate")
        page.wait_for_refresh()
        return page.run("return shifts")

    assert shifts_while_rates_change(DESKTOP[0], 10**5, "Mb/s") == []
    assert shifts_while_rates_change(PHONE[0], 10**9, "Gb/s") == []
    assert page.run("return getSelection().toString()") == page.text(".advice p")

    tree.add("mlx4_0", "mlx4")  # a row above the one that is open
    page.wait_for(".ports", "mlx4_0/1")
    assert page.texts(".ports [open] strong") == page.texts(".ports :focus strong") == ["mlx5_1/1"]


def test_signals_are_within_reach_and_text_stays_text(page, tree, start_daemon, tmp_path):
    device = tree.add("mlx5_0", "mlx5_roce", np_cnp_sent=1234)
    tree.add("mlx5_1").set(node_desc=MARKUP)
    write_new(device.pci / "hwmon/hwmon4",
              {"temp1_label": "asic", "temp1_input": 61000, "temp1_crit": 105000})
    gpu = device.pci.with_name(device.pci.name.replace(":00.0", ":01.0"))
    write_new(gpu, {"class": "0x030200", "vendor": "0x10de"})
    link(tree.sysfs / "bus/pci/devices" / gpu.name, gpu)
    limits = {"low_alarm": 5e-5, "low_warning": 1e-4, "high_warning": 2e-3, "high_alarm": 3e-3}
    module = {"vendor": MARKUP, "part": "SR4", "receive_power": {"values": [1e-3, 5e-4], "limits": limits}}
    write(tmp_path / "inspection.json", json.dumps({
        "format": 1, "uptime_seconds": 86400, "modules": {device.port.netdev: module},
        "boot_id": (tree.procfs / "sys/kernel/random/boot_id").read_text().strip()}))
    daemon = start_daemon({"signals": {"inspection_file": tmp_path / "inspection.json"}})
    assert daemon.command("maintenance", "start", "--for=1h", "--reason", MARKUP, "mlx5_1/1").returncode == 0
    page.open(daemon.url)
    page.wait_for("#verdict h2", "In maintenance")
    assert "mlx5_1/1" in page.text("#verdict p") and MARKUP in page.text("#verdict p")
    assert page.texts(".ports .state") == ["Active", "Active in maintenance"]
    assert "dBm" not in page.text("main")
    page.assert_legible()
    for words in ("0.0, -3.0 dBm (limits -10.0 to 3.0)", "asic 61 °C (limit 105)", "CNPs sent 1,234"):
        assert words in page.text(port_row("mlx5_0/1"))
    assert MARKUP in page.text(port_row("mlx5_1/1"))
    assert f"{gpu.name} mlx5_0" in page.text('[data-key="gpudirect"]')
    assert daemon.status()["signal_gaps"][0]["reason"] in page.text('[data-key="gaps"]')
    assert page.complaints() == []


def test_a_node_without_rdma_behind_a_password(page, start_daemon, tmp_path):
    (tmp_path / "web.yml").write_text(json.dumps({"basic_auth_users": {"ann": HASH_OF["right"]}}))
    daemon = start_daemon(flags=[f"--web.config.file={tmp_path / 'web.yml'}"])
    page.open(daemon.url.replace("//", "//ann:right@"))
    assert page.text("#verdict h2") == "No RDMA device" and "no_rdma_device" in page.text(".notes")
