"""Inputs from real nodes that have broken other collectors, through the whole daemon."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from rdmabench.reads import ReadCounter
from scrape_check import promtool_complaints
from sysfs_tree import KINDS, write

TIMEOUTS = "rdmawatch_port_ack_timeouts_total"


def series(metric, device="mlx5_0", counter=None):
    return f'{metric}{{device="{device}",port="1"' + (f',counter="{counter}"}}' if counter else "}")


@pytest.fixture
def watch(new_daemon, tree):
    """Starts a daemon that polls fast. A finding that it would raise at all, it raises at once."""
    def start(**settings):
        at_once = {code: {"hold": "0s"} for code in (
            "traffic_blackhole", "transport_errors", "link_errors", "link_flapping", "counter_saturated",
            "port_down", "no_subnet_manager", "link_degraded", "pcie_degraded")}
        return new_daemon({"findings": at_once} | settings, sysfs=tree.sysfs, procfs=tree.procfs).start()

    return start


def let_poll(daemon, port, polls):
    """Waits for that many polls, and gives the reads of the port during them."""
    with closing(ReadCounter([port.path])) as counter:
        daemon.wait_until(lambda: counter.take() or max(counter.reads.values(), default=0) > polls, "polls")
        return counter


def alarms(daemon):
    return [finding for finding in daemon.findings() if finding["severity"] != "info"]


def wait_for_value(daemon, name, value):
    daemon.wait_until(lambda: daemon.samples().get(name) == value, f"{name} {value}")


def test_a_file_that_fails_costs_only_its_own_series(tree, watch):
    port = tree.add("mlx5_0", symbol_error="N/A (no PMA)", link_downed=b"").port
    port.file("port_rcv_errors").unlink()
    # Reading this gives EINVAL, from the kernel itself.
    (port.path / "counters/port_rcv_errors").symlink_to("/sys/class/net/lo/speed")
    samples = watch().samples()
    exported = {name.split('counter="')[1][:-2] for name in samples if "_port_counter_total" in name}
    failing = {"symbol_error", "link_downed", "port_rcv_errors"}
    assert exported == set(os.listdir(port.path / "counters")) - failing
    assert series("rdmawatch_port_symbol_errors_total") not in samples


def test_a_failing_file_is_left_alone_and_an_excluded_device_never_read(tree, watch):
    port = tree.add("mlx5_0", port_xmit_packets="N/A (no PMA)").port
    restricted = tree.add("mlx5_1").port
    with closing(ReadCounter([restricted.path])) as untouched:
        daemon = watch(devices={"exclude": ["mlx5_1"]})
        let_poll(daemon, port, 10)
        reads = let_poll(daemon, port, 20).reads
        untouched.take()
    assert reads[port.file("port_xmit_packets")] <= 2 < reads[port.file("port_xmit_data")]
    assert not untouched.reads
    assert daemon.findings() == []


def test_every_file_and_folder_is_optional(tree, watch):
    for kind in KINDS:
        tree.add(kind, kind).set(board_id=None, hca_type=None, fw_ver=None)
    shutil.rmtree(tree.devices[0].port.path)
    tree.devices[0].port.path.mkdir()
    daemon = watch()
    assert {port["device"] for port in daemon.status()["ports"]} == set(KINDS)
    samples = daemon.samples()
    for kind in ("irdma", "bnxt_re", "efa", "rxe"):
        assert samples[series("rdmawatch_port_received_packets_total", kind)] == 0
    assert series("rdmawatch_port_state", "mlx5") not in samples


def test_a_port_is_listed_whatever_its_rate(tree, watch):
    rates = {"0 GB/sec": None, "2.5 Gb/sec (1X SDR)": 2.5e9 / 8, "10 Gb/sec (4X)": 10e9 / 8, None: None}
    for index, rate in enumerate(rates):
        tree.add(f"dev{index}", rate=rate)
    samples = watch().samples()
    for index, expected in enumerate(rates.values()):
        assert samples[series("rdmawatch_port_state", f"dev{index}")] == 4
        assert samples.get(series("rdmawatch_port_rate_bytes_per_second", f"dev{index}")) == expected


def test_data_counters_are_scaled_by_four_at_any_width_and_byte_counters_never(tree, watch):
    for lanes in (1, 2, 4):
        tree.add(f"x{lanes}", rate=f"{100 * lanes} Gb/sec ({lanes}X NDR)", port_rcv_data=1000)
    tree.add("efa", "efa", rx_bytes=4000)
    samples = watch().samples()
    for device in ("x1", "x2", "x4", "efa"):
        assert samples[series("rdmawatch_port_received_bytes_total", device)] == 4000
    assert samples[series("rdmawatch_port_counter_total", "x1", "port_rcv_data")] == 1000


def test_odd_names_and_bytes_give_a_valid_scrape(tree, watch):
    device = tree.add("hfi1_0", "hfi1")
    device.set(node_desc=b'caf\xe9 "quoted" \\ \x1b[2J\nsecond line\n')
    for name in ("Tx Wait", 'a"b\\c', os.fsdecode(b"bad\xff"), os.fsdecode(b"bad\xfe")):
        write(device.port.path / "hw_counters" / name, 7)
    daemon = watch()
    text = daemon.get("/metrics")
    assert promtool_complaints(text) == []
    assert text.count('counter="bad') == 1 and "\x1b" not in text
    for name, value in {"Tx Wait": 7, "SwLinkUp,32": 0}.items():
        assert daemon.samples()[series("rdmawatch_hw_counter_total", "hfi1_0", name)] == value


def test_saturation_is_flagged(tree, watch):
    full = {"excessive_buffer_overrun_errors": 15, "link_downed": 255, "symbol_error": 65535,
            "port_xmit_wait": 2**32 - 1}
    tree.add("mlx5_0", **full, port_rcv_errors=255, port_rcv_packets=2**32 - 1)
    daemon = watch()
    daemon.wait_for_finding("counter_saturated")
    flagged = {name for name in daemon.samples() if name.startswith("rdmawatch_port_counter_saturated")}
    assert flagged == {series("rdmawatch_port_counter_saturated", counter=name) for name in full}
    assert alarms(daemon) == []


def test_a_wrap_or_a_reset_is_no_burst_of_errors(tree, watch):
    old = {"symbol_error": 60000, "link_downed": 200, "port_rcv_packets": 10**12, "port_xmit_packets": 10**12}
    port = tree.add("mlx5_0", local_ack_timeout_err=2**32 - 2, **old).port
    daemon = watch()
    port.add(local_ack_timeout_err=1)
    wait_for_value(daemon, series(TIMEOUTS), 2**32 - 1)
    port.set(local_ack_timeout_err=0)
    wait_for_value(daemon, series(TIMEOUTS), 2**32)
    port.set(dict.fromkeys(old, 0))  # perfquery -R
    wait_for_value(daemon, series("rdmawatch_port_symbol_errors_total"), 0)
    let_poll(daemon, port, 12)
    assert daemon.findings() == []


def test_lifespan_is_no_counter(tree, watch):
    tree.add("mlx5_0")
    found = {name: value for name, value in watch().samples().items() if "lifespan" in name}
    assert found == {series("rdmawatch_hw_level", counter="lifespan"): 10}


@pytest.mark.parametrize("kind", ["mlx5", "rxe"])
def test_a_renamed_device_is_the_same_device(tree, watch, kind):
    device = tree.add("mlx5_0", kind)
    daemon = watch()
    device.port.down()
    daemon.wait_for_finding("port_down")
    device.rename("mlx5_ib0")
    daemon.wait_until(lambda: [(each["code"], each["device"]) for each in alarms(daemon)]
                      == [("port_down", "mlx5_ib0")], "the finding to follow the device")
    assert 'device="mlx5_0"' not in daemon.get("/metrics")
    device.port.up()
    daemon.wait_until(lambda: not alarms(daemon), "no finding to be left")


def test_a_read_that_blocks_holds_up_nothing_else(tree, watch):
    stuck, healthy = (tree.add(f"mlx5_{index}").port for index in range(2))
    daemon = watch(findings={"collector_stalled": {"hold": "0s", "clear": "0s"}})
    with stuck.hung():
        assert daemon.wait_for_finding("collector_stalled")["device"] == "mlx5_0"
        healthy.add(port_rcv_packets=5)
        wait_for_value(daemon, series("rdmawatch_port_received_packets_total", "mlx5_1"), 5)
        assert [finding["code"] for finding in daemon.findings()] == ["collector_stalled"]
    daemon.wait_for_clear("collector_stalled")
    with stuck.hung():
        daemon.wait_for_finding("collector_stalled")
        assert daemon.stop() == 0


def test_what_is_normal_on_real_nodes_raises_nothing(tree, watch):
    device = tree.add("mlx5_0")
    device.set_pci_link(16, slot_speed=16)
    tree.add("mlx5_1", "mlx4").port.down()  # never cabled
    tree.add("mlx5_2", "mlx5_roce")  # the management NIC, whose SM LID is 0
    daemon = watch()
    let_poll(daemon, device.port, 12)
    assert len(daemon.status()["ports"]) == 3
    assert daemon.findings() == []


def test_descriptors_and_threads_stay_flat_as_devices_come_and_go(tree, watch):
    steady, visitor = tree.add("mlx5_0"), tree.add("mlx5_an0", "mlx5_roce")
    daemon = watch()
    process = Path(f"/proc/{daemon.process.pid}")

    def held():
        return len(os.listdir(process / "fd")), len(os.listdir(process / "task"))

    def wait_for_ports(count):
        daemon.wait_until(lambda: len(daemon.status()["ports"]) == count, f"{count} ports")

    let_poll(daemon, steady.port, 2)
    descriptors, threads = held()
    before = descriptors, threads + 3  # workers start as they are needed: at most one for each queue
    for visit in range(8):
        visitor.remove()
        wait_for_ports(1)
        visitor.restore()
        visitor.rename(f"mlx5_an{visit + 1}")
        steady.port.add(port_rcv_packets=1)
        wait_for_ports(2)
    daemon.wait_until(lambda: all(now <= then for now, then in zip(held(), before)), f"{before} again")


@pytest.mark.parametrize("kind, link_layer", [("mlx5", "InfiniBand"), ("mlx5_roce", "Ethernet")])
def test_a_poll_costs_at_most_six_firmware_commands_a_port(tree, watch, kind, link_layer):
    port = tree.add("mlx5_0", kind, slots=128).port
    daemon = watch(poll_interval="20ms")
    let_poll(daemon, port, 2)
    counter = let_poll(daemon, port, 60)
    reads = counter.hardware_reads().per(counter.reads[port.file("port_xmit_packets")])
    assert 2 < reads.firmware_commands(link_layer) <= 6


def test_a_daemon_that_has_read_no_device_is_not_ok(tree, watch):
    with tree.add("mlx5_0").port.hung():
        assert "ready: unknown: No fabric port is active; cannot read the state of mlx5_0." in watch(
            findings={"collector_stalled": {"hold": "1h"}}).log()
