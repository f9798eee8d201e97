"""Why did the job die? Asked after the fault has healed, with real verbs."""

import json
import re
from pathlib import Path

import pytest

from rdmalab import Fault, wait_for
from rdmalab.node import host_path

CGROUP = "/tmp/cgroup/system.slice/slurmstepd.scope/job_4711/step_0"
JOB = (f"mkdir -p /tmp/cgroup; mount -t cgroup2 none /tmp/cgroup; mkdir -p {CGROUP}; "
       f"echo $$ >{CGROUP}/cgroup.procs; exec /usr/bin/python3 "
       + host_path(Path(__file__).with_name("threaded_job.py")))
ERROR = "{}:4211:4388 [0] net_ib.cc:1698 NCCL WARN NET/IB : Got completion with error 12, vendor err 129"


@pytest.mark.slow
def test_a_healed_cut_is_told_by_another_node_after_a_restart(mesh):
    asker, culprit, daemon = mesh.nodes["node1"], mesh.nodes["node2"], mesh.daemons["node2"]

    def now():
        return asker.run("date +%FT%T.%3NZ --utc").stdout.strip()

    def history(*words):
        return asker.run(["rdmawatch", "history", *words]).stdout

    def findings():
        return [each.status()["findings"] for each in mesh.daemons.values()]

    def isolated(status):
        return [each for each in status["findings"] if each["code"] == "port_isolated"]

    def named_jobs():
        status = json.loads(culprit.run("rdmawatch status --json").stdout)
        return [each for each in isolated(status) if "jobs" in each]

    job = culprit.spawn("slurm-job", JOB)
    try:
        wait_for(lambda: "pid" in job.output(), "the job's queue pairs", 60)
        start = now()
        # The machines' clocks differ by a second or so.
        quiet = wait_for(lambda: "its clock" not in (text := history("--since", start)) and text,
                         "every clock")
        assert "The mesh saw nothing wrong on 4 nodes (node[1-4])." in quiet
        cut = Fault("blackhole", ("node2",), rail=0)
        mesh.faults.on(cut)
        wait_for(lambda: all(findings()), "the witnesses", 90, interval=2)
        before = wait_for(named_jobs, "the job's name", 90, interval=2)[0]
    finally:
        job.stop()
    assert "slurm" not in daemon.get("/api/v1/status") + daemon.get("/api/v1/history")
    log = "".join(f"{now()} {ERROR.format(host)}\n" for host in ("node3", "node2"))
    (asker.folder / "job.log").write_text(log)

    daemon.stop()
    daemon.start()
    daemon.wait_until_ready()
    again = wait_for(lambda: isolated(daemon.status()), "the finding again", 90, interval=2)[0]
    assert again["since"] == before["since"]
    mesh.faults.off(cut)
    wait_for(lambda: not any(findings()), "the recovery", 90, interval=2)

    told = history("--since", start, "--evidence")
    explained = asker.run("rdmawatch explain /lab/job.log").stdout
    print(told, explained, sep="\n")
    incidents = [each for each in json.loads(history("--since", start, "--json"))["incidents"]
                 if each["severity"] == "critical"]
    assert [(each["code"], each["nodes"], each["witnesses"], each["state"]) for each in incidents] == [
        ("port_isolated", ["node2"], ["node1", "node3", "node4"], "ended")]
    assert re.match(r"node2 rxe0/1 was cut off from [\d:]+ to [\d:]+ ", explained)
    assert "Slurm job 4711" in told and "Slurm job 4711" in explained
