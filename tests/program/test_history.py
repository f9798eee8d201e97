"""`history`, and `explain` beside a daemon. Trees have no verbs, so no time here counts as tested."""

import json
import os
import signal
import socket
import subprocess
import time
import urllib.error
from datetime import datetime, timedelta, timezone

import pytest

from daemon_process import free_port, wall_clock_offset_by
from sysfs_tree import Tree

QUICK = {"findings": {"port_down": {"clear": "200ms"}}}
NCCL_ERROR = ("{host}:4211:4388 [3] net_ib.cc:1698 NCCL WARN NET/IB : Got completion with error 12, "
              "opcode 0, len 0, vendor err 129")


@pytest.fixture
def port(tree, node):
    port = tree.add("mlx5_0").port
    node.configure(QUICK)
    return port


def entries(node, code, query=""):
    history = json.loads(node.get("/api/v1/history" + query))
    return [each for each in history["entries"] if each["code"] == code]


def cut_and_heal(node, port):
    port.down()
    node.wait_for_finding("port_down")
    port.add(symbol_error=3)
    port.up()
    node.wait_for_clear("port_down")
    return entries(node, "port_down")[-1]


def wait_until_saved(node, text):
    file = node.state_dir / "history.jsonl"
    node.wait_until(lambda: file.exists() and text in file.read_text(), f"{text} in the file")
    return file


def clock(entry, key):
    return datetime.fromisoformat(entry[key]).astimezone().strftime("%H:%M:%S")


def test_a_healed_fault_outlives_the_daemon_and_a_torn_file(node, port):
    fault = cut_and_heal(node.start(), port)
    file = wait_until_saved(node, f'"end":"{fault["end"]}"')
    node.stop(signal.SIGKILL)
    file.write_bytes(file.read_bytes() + b'{"code":"port_d' + bytes(3000))
    sentence = f"node1 mlx5_0/1 was down from {clock(fault, 'start')} to "

    saved = node.command("history", "--since", "@" + str(int(time.time()) - 60))
    assert saved.returncode == 3 and "only what it saved" in saved.stderr
    assert "mlx5_0/1 was down" in saved.stdout

    node.start()
    shown = node.command("history", "--since", fault["start"], "--evidence")
    assert shown.returncode == 0 and sentence in shown.stdout and "it has been active before" in shown.stdout
    assert "lost its daemon without notice" in shown.stdout and "saw nothing wrong" not in shown.stdout
    assert node.status()["notices"] == []
    in_snapshot = json.loads(node.command("snapshot").stdout)["history"]["entries"]
    assert {"port_down", "link_down", "link_active"} <= {each["code"] for each in in_snapshot}
    assert entries(node, "port_down", "?since=now") == entries(node, "port_down", "?until=1h") == []
    assert entries(node, "port_down", "?since=1h%20ago&until=now")


def test_a_restart_keeps_a_findings_age_and_a_reboot_does_not(node, port, tree):
    node.start()
    port.down()
    since = node.wait_for_finding("port_down")["since"]
    node.stop()
    assert node.start().wait_for_finding("port_down")["since"] == since
    assert [each["state"] for each in entries(node, "port_down")] == ["ongoing"]
    node.stop()
    tree.reboot()
    assert node.start().wait_for_finding("port_down")["since"] > since
    assert [each["state"] for each in entries(node, "port_down")] == ["interrupted", "ongoing"]
    assert entries(node, "node_booted") and not entries(node, "daemon_lost")


def test_a_full_disk_loses_nothing_once_there_is_room(node, port):
    node.wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                    f'mount -t tmpfs -o size=64k tmpfs {node.state_dir} && '
                    f'{{ cat /dev/zero >{node.state_dir}/filler; exec "$@"; }}', "sh"]
    node.start()
    inside = f"/proc/{node.process.pid}/root{node.state_dir}"
    assert cut_and_heal(node, port)["state"] == "ended"
    assert any("history.jsonl: No space left" in notice for notice in node.status()["notices"])
    os.unlink(f"{inside}/filler")
    node.wait_until(lambda: not node.status()["notices"], "the writes")
    with open(f"{inside}/history.jsonl") as file:
        assert '"port_down"' in file.read()


def test_the_file_stays_within_its_size_and_a_later_format_is_set_aside(node, port):
    fault = cut_and_heal(node.start(), port)
    node.stop()
    file = node.state_dir / "history.jsonl"
    old = fault | {"start": "2020-01-01T00:00:00.0Z", "end": "2020-01-01T00:00:01.0Z", "summary": "x" * 4000}
    with file.open("a") as lines:
        lines.writelines(json.dumps(old | {"id": 100 + number}) + "\n" for number in range(300))
    node.configure(QUICK | {"history": {"size_mib": 1}})
    node.start().wait_until(lambda: file.stat().st_size < 2**20 / 3, "the rewrite")
    assert entries(node, "port_down")[-1]["start"] == fault["start"]
    node.stop()
    file.write_text('{"version": 2}\n')
    assert "it has version 2" in node.start().status()["notices"][0]
    assert (node.state_dir / "history.jsonl.bad").read_text() == '{"version": 2}\n'


def test_job_names_go_over_http_only_by_the_setting(node, port):
    node.start()
    port.down()
    node.wait_for_finding("port_down")
    node.stop()
    file = node.state_dir / "history.jsonl"
    job = '"jobs":[{"scheduler":"slurm","id":"secret"}]'
    file.write_text(file.read_text().replace('"code":"port_down"', '"code":"port_down",' + job))
    node.start().wait_for_finding("port_down")
    for command in ("status", "history"):
        assert "Slurm job secret" in node.command(command).stdout
    paths = ("/metrics", "/api/v1/status", "/api/v1/history")
    assert not any("secret" in node.get(path) for path in paths)
    node.reload({"jobs": {"names_over_http": True}})
    assert all("secret" in node.get(path) for path in paths)


def test_bad_times_are_refused(node, port):
    refused = node.start().command("history", "--since", "last night")
    assert refused.returncode == 3 and '--since: "last night" is no time' in refused.stderr
    assert "from 2024-12-31 03:00:00 to" in node.command("history", "--until", "2025-01-01 03:00").stdout
    with pytest.raises(urllib.error.HTTPError) as failure:
        node.get("/api/v1/history?until=25:00")
    assert failure.value.code == 400


def test_other_members_answer_and_a_silent_one_is_unknown(new_daemon, tmp_path):
    key = tmp_path / "mesh.key"
    key.touch(0o600)
    key.write_text("a" * 64)
    mesh = {"peers": ["127.0.0.[1-3]"], "port": free_port(), "key_file": key}
    daemons = []
    for number in (1, 2):
        tree = Tree(tmp_path / str(number), machine=number)
        port = tree.add("mlx5_0").port
        settings = QUICK | {"mesh": mesh | {"listen_address": f"127.0.0.{number}"}}
        daemon = new_daemon(settings, name=f"node{number}", sysfs=tree.sysfs, procfs=tree.procfs)
        daemons.append(daemon.start())
    cut_and_heal(daemons[1], port)

    answer = daemons[0].command("history", "127.0.0.[2-3]", "--json")
    document = json.loads(answer.stdout)
    assert answer.returncode == 3
    assert [(each["node"], each["outcome"]) for each in document["nodes"]] == [("127.0.0.2", "answered"),
                                                                               ("127.0.0.3", "unknown")]
    assert [each["nodes"] for each in document["incidents"] if each["code"] == "port_down"] == [["127.0.0.2"]]
    assert "Unknown on 127.0.0.3: no answer" in daemons[0].command("history").stdout

    with socket.create_server(("127.0.0.3", mesh["port"])):
        daemons[1].process.send_signal(signal.SIGSTOP)
        asking = subprocess.Popen([daemons[0].binary, *daemons[0].common_flags(), "history"],
                                  stdout=subprocess.PIPE, stderr=subprocess.PIPE)

        def takes_interrupts():
            with open(f"/proc/{asking.pid}/status") as status:
                caught = next(line for line in status if line.startswith("SigCgt"))
            return int(caught.split()[1], 16) & (1 << signal.SIGINT - 1)

        daemons[0].wait_until(takes_interrupts, "the command")
        asking.send_signal(signal.SIGINT)
        assert asking.communicate()[0] == b"" and asking.returncode == 130


def explain(node, tmp_path, text, *flags, modified=None):
    log = tmp_path / "job.log"
    log.write_text(text + "\n")
    if modified:
        os.utime(log, (modified.timestamp(), modified.timestamp()))
    return node.command("explain", log, *flags).stdout


def test_explain_leads_with_what_the_host_saw(node, port, tmp_path):
    error = NCCL_ERROR.format(host="node1.example.org")
    without_daemon = explain(node, tmp_path, error)
    fault = cut_and_heal(node.start(), port)
    text = explain(node, tmp_path, error)
    assert text.startswith("node1 mlx5_0/1 was down from ") and clock(fault, "end") in text.splitlines()[0]
    assert "the file's modification time was used" in text
    assert "    1. " in without_daemon and "    1. " not in text and "see port_down in the runbook" in text
    snapshot = explain(node, tmp_path, node.command("snapshot").stdout)
    assert "port_down on mlx5_0/1, from " in snapshot
    began = datetime.fromisoformat(fault["start"])
    before = explain(node, tmp_path, error, modified=began - timedelta(seconds=20))
    assert before.startswith("No fault was recorded at the time of the errors.")
    assert " after the errors." in before and before.endswith(without_daemon)
    assert explain(node, tmp_path, error, "--offline") == without_daemon

    earlier = explain(node, tmp_path, error, modified=datetime.now() - timedelta(hours=3))
    assert earlier.startswith("Unknown on node1: no daemon watched at that time.")
    elsewhere = explain(node, tmp_path, NCCL_ERROR.format(host="other7"))
    assert elsewhere.startswith("What the mesh saw is unknown: no member is called other7.")


def test_explain_says_nothing_wrong_only_of_a_time_that_was_tested(node, port, tmp_path):
    node.start().stop()
    with (node.state_dir / "history.jsonl").open("a") as lines:
        for number, code, end in ((100, "ports", "05"), (101, "mesh", "04")):
            watch = {"id": number, "kind": "watch", "code": code, "state": "ended"}
            times = {"start": "2025-01-01T01:00:00.0Z", "end": f"2025-01-01T{end}:00:00.0Z"}
            print(json.dumps(watch | times), file=lines)
    node.start()
    error = NCCL_ERROR.format(host="node1")
    tested, untested = (explain(node, tmp_path, f"2025-01-01T0{hour}:12:40Z {error}") for hour in (3, 4))
    assert tested.startswith("The mesh saw nothing wrong on node1.\nThe errors began at ")
    assert untested.startswith("Unknown on node1: the heartbeat did not test every port at that time.\n"
                               "In what the daemons did watch, they found no fault.\n")


def test_explain_reads_each_kind_of_time_in_its_zone(node, port, tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "PST8")
    node.start()
    utc = datetime(2025, 1, 1, 3, 12, 40, tzinfo=timezone.utc)
    written = utc + timedelta(days=2)
    error = NCCL_ERROR.format(host="node1")
    watchdog = ("[rank3]:[E{} ProcessGroupNCCL.cpp:616] [Rank 3] Watchdog caught collective operation "
                "timeout: WorkNCCL(SeqNum=7, OpType=ALLREDUCE, Timeout(ms)=600000) ran for 600012 ms")
    for log, modified, dated_by, zone in [
        (f"[2024-12-31 19:12:40] {error}", written, "errors", "local"),
        (f"[2025-01-01 03:12:40] {error}", utc + timedelta(seconds=20), "errors", "utc"),
        (f"2025-01-01T03:12:40.123456789Z {error}", written, "errors", "stated"),
        (f"2025-01-01T04:12:40+0100 node1 python[7]: {error}", written, "errors", "stated"),
        (f"Dec 31 19:12:40 node1 python[7]: {error}", written, "errors", "local"),
        (watchdog.format("1231 19:12:40.123456789"), written, "errors", "local"),
        (f"[{utc.timestamp():.6f}] [node1:4211 :0] ib_mlx5_log.c:177 UCX ERROR Transport retry count "
         "exceeded on mlx5_0:1/IB (synd 0x15 vend 0x81 hw_synd 0/0)", written, "errors", "stated"),
        (f"2024-12-31 08:00:00 started\n{error}\n"
         "slurmstepd: error: *** JOB 7 ON node1 CANCELLED AT 2024-12-31T19:12:40 ***",
         written, None, "local"),
        (error, utc, "file", "stated"),
    ]:
        history = json.loads(explain(node, tmp_path, log, "--json", modified=modified))["history"]
        assert (history["first_error"], history["zone"]) == ("2025-01-01T03:12:40.000Z", zone), log
        assert dated_by in (None, history["dated_by"]) and history["nodes"][0]["node"] == "node1", log


def test_a_clock_that_lags_behind_the_window_is_not_called_an_absent_daemon(node, port, tmp_path):
    (tmp_path / "offset").write_text(str(-400 * 86400))
    node.env = wall_clock_offset_by(tmp_path / "offset")
    text = node.start().command("history", "--since", "1m").stdout
    assert "Unknown on node1: its clock has not reached that time." in text
