"""The portable packages' life on Debian 11, 12 and 13 with systemd as PID 1, on Soft-RoCE.

The second node runs the tarball's program on rdma-core 28. The tests of one system share the two machines,
and run in the order written.
"""

import gzip
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from conda_programs import conda_environment
from debian_roots import SYSTEMD, debian_root
from package_tools import OLD_RDMA_CORE, run, write_script
from rdmalab import CHECKOUT, Guest, driver, start_lab, wait_for
from rdmalab.lab import missing_requirement
from rdmalab.node import host_path
from releases import RELEASES

pytestmark = pytest.mark.slow

SYSTEMD_OF = {"bullseye": 247, "bookworm": 252, "trixie": 257}
NEWER_THAN_239 = {"ProtectHostname": 242, "RestrictSUIDSGID": 242, "ProtectKernelLogs": 244,
                  "ProtectClock": 245, "PrivateIPC": 248}
RELEASED_LIBRARIES = ("libfmt9", "libspdlog1.10", "libyaml-cpp0.7")
SETTINGS = "/etc/rdmawatch/rdmawatch.yaml"
PEERS = "mesh: {peers: [node1, node2], key_file: /etc/rdmawatch/mesh.key}\n"
AS_NOBODY = "setpriv --reuid=nobody --regid=nogroup --clear-groups"

# The ordering and the hooks are those of NVIDIA's unit and script. A port stays down after the load, as a
# real one does while it trains.
OPENIBD_UNIT = """[Unit]
DefaultDependencies=no
After=local-fs.target
Before=network.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh /lab/openibd start
ExecStop=/bin/sh /lab/openibd stop
ExecReload=/bin/sh /lab/openibd stop start
"""
OPENIBD = """hook() {{ if [ -x /etc/infiniband/$1-hook.sh ]; then /etc/infiniband/$1-hook.sh; fi; }}
stop() {{ hook pre-stop; {unload} || exit 1; ip link set eth1 down; echo unloaded >>/lab/unloads; }}
start() {{ {load} || exit 1; hook post-start; }}
for action; do $action; done
"""


class Installed:
    def __init__(self, lab, suite):
        self.suite = suite
        self.lab, self.node, self.daemon = lab, lab.nodes["node1"], lab.daemons["node1"]

    def sh(self, script, **options):
        return self.node.run(script, timeout=180, **options).stdout

    def unit(self):
        lines = self.sh("systemctl show rdmawatch -p ActiveState,MainPID,NRestarts,StatusText,UnitFileState")
        return dict(line.split("=", 1) for line in lines.splitlines())

    def write_settings(self, text):
        (self.node.folder / "settings").write_text(text)
        self.sh(f"cat /lab/settings >{SETTINGS}")

    def journal(self, *matches):
        lines = self.sh(f"journalctl --output=json _SYSTEMD_UNIT=rdmawatch.service {' '.join(matches)}")
        return [json.loads(line) for line in lines.splitlines()]

    def wait_for_heartbeats(self):
        for daemon in self.lab.daemons.values():
            wait_for(lambda: re.search(r"(?m)^rdmawatch_path_up{.*} 1$", daemon.get("/metrics")),
                     f"a working path from {daemon.node.name}", 90)

    def bring_up_the_port_after_a_reload(self, count):
        assert (self.node.folder / "unloads").read_text().count("unloaded") == count
        wait_for(lambda: [each["severity"] for each in self.daemon.status()["findings"]
                          if each["code"] == "port_down"] == ["info"], "a port that is coming up", 60)
        self.sh("ip link set eth1 up")
        self.wait_for_heartbeats()

    def queue_pairs(self):
        return set(re.findall(r"lqpn (\d+) .*type RC", self.sh("rdma res show qp")))


def commands_in(page, start):
    """The page's block of commands that starts so, for root."""
    block = re.search(rf"(?s)```sh\n({start}.*?)```", (CHECKOUT / page).read_text())[1]
    return "set -e\n" + block.replace("sudo ", "")


def dependencies_of(deb):
    return [entry.split()[0] for entry in run("dpkg-deb", "--field", deb, "Depends").split(",")]


def root_for(suite, deb):
    return debian_root(suite, *SYSTEMD, "apt", "rpm", *dependencies_of(deb))


@pytest.fixture(scope="module")
def deb(portable):
    return portable.deb("x86_64")


@pytest.fixture(scope="module")
def released_deb(tmp_path_factory):
    """The first release's, made by its own packaging."""
    first, folder = RELEASES[0], tmp_path_factory.mktemp("released")
    if not first.binary.exists():
        return None
    launcher = str(Path(__file__).with_name("reuse-binary"))
    run(first.source / "scripts/package", "deb", folder, env=os.environ | {
        "CMAKE_CXX_COMPILER_LAUNCHER": launcher, "CMAKE_CXX_LINKER_LAUNCHER": launcher,
        "RELEASED_BINARY": str(first.binary), "DEB_BUILD_OPTIONS": "noautodbgsym"})
    return next(folder.glob("rdmawatch_*.deb"))


@pytest.fixture(scope="module")
def on_old_rdma_core(portable, tmp_path_factory):
    folder = portable.unpack("x86_64", tmp_path_factory.mktemp("tarball"))
    libraries = conda_environment(*OLD_RDMA_CORE) / "lib"
    return write_script(folder / "start", f'LD_LIBRARY_PATH={libraries} exec {folder}/bin/rdmawatch "$@"')


@pytest.fixture(scope="module", params=SYSTEMD_OF)
def system(request, deb, released_deb, on_old_rdma_core):
    if reason := missing_requirement():
        pytest.skip(reason)
    guest = Guest(root=root_for(request.param, deb), init="/sbin/init", memory_mb=1024)
    with start_lab(nodes=2, guests={"node1": guest}, binary=on_old_rdma_core) as lab:
        lab.start_daemons(lab.mesh_settings(), names=["node2"])
        system = Installed(lab, request.param)
        wait_for(lambda: re.match("running|degraded", system.sh("systemctl is-system-running", check=False)),
                 "systemd to finish booting", 180, interval=1)
        yield system
        print(system.sh("journalctl -u rdmawatch", check=False))


def test_systemd_239_knows_all_of_the_unit_but_five_protections(deb):
    """It passes over a key that it does not know. The manual of systemd 257 says when each was added."""
    added = {}
    for page in ("unit", "service", "exec", "resource-control", "kill"):
        file = root_for("trixie", deb) / f"usr/share/man/man5/systemd.{page}.5.gz"
        _, *entries = re.split(r"(?m)^(\\fI\w+=.*)\n\.RS 4$", gzip.decompress(file.read_bytes()).decode())
        for heading, text in zip(entries[::2], entries[1::2]):
            version = re.search(r"Added in version (\d+)\\&\.\n\.RE\n\.(PP|S[HS].*)\n", text)
            for key in re.findall(r"\\fI(\w+)=", heading):
                added.setdefault(key, int(version[1]) if version else 0)
    keys = set(re.findall(r"(?m)^(\w+)=", (CHECKOUT / "systemd/rdmawatch.service").read_text()))
    assert {key: added[key] for key in keys if added[key] > 239} == NEWER_THAN_239


def test_it_starts_on_installation_without_a_driver_and_opens_a_late_adapter(system, deb):
    system.sh(driver.unload_script())
    try:
        system.sh(f"cd {host_path(deb.parent)} && apt-get install ./{deb.name}")
        unit = system.unit()
        assert (unit["ActiveState"], unit["UnitFileState"]) == ("active", "enabled")
        assert system.daemon.status()["ports"] == []
        assert "infiniband" not in system.sh("cat /proc/devices")
    finally:
        system.sh(driver.load_script(rails=1))
    # Only an open device tells its MTU.
    wait_for(lambda: [port for port in system.daemon.status()["ports"] if "mtu" in port], "the late adapter")
    assert system.unit()["MainPID"] == unit["MainPID"]
    assert system.daemon.metric("rdmawatch_port_state") == 4
    system.sh(f"cmp {SETTINGS} /usr/share/rdmawatch/rdmawatch.yaml")
    process = system.sh(f"cat /proc/{unit['MainPID']}/status")
    assert not re.search(r"Uid:\t0\t", process) and re.search(r"CapBnd:\t0+\n", process)


def test_a_key_and_a_peer_list_are_all_that_heartbeats_need(system):
    before = system.unit()["MainPID"]
    system.sh("install -m 600 /lab/mesh.key /etc/rdmawatch/mesh.key")
    system.write_settings(PEERS)
    system.sh("systemctl reload rdmawatch")
    system.wait_for_heartbeats()
    assert system.unit()["MainPID"] == before


def test_rdma_core_28_serves_the_mesh_and_the_probe(system):
    node2 = system.lab.nodes["node2"]
    maps = node2.run(f"cat /proc/{system.lab.daemons['node2'].pid}/maps").stdout
    assert set(re.findall(r"libibverbs\.so\S*", maps)) == {"libibverbs.so.1.8.28.9"}
    for node, other in ((node2, "node1"), (system.node, "node2")):
        lines = node.run(f"rdmawatch probe {other}", timeout=180).stdout.splitlines()
        assert lines[-1] == f"RDMA to {other} works." and "  NCCL_IB_GID_INDEX=1" in lines


def test_the_unit_keeps_all_the_hardening_that_this_systemd_has(system):
    version = int(system.sh("systemctl --version").split()[1])
    assert version == SYSTEMD_OF[system.suite]
    known = {key for key, added in NEWER_THAN_239.items() if added <= version}
    shown = system.sh(f"systemctl show rdmawatch -p DevicePolicy,{','.join(NEWER_THAN_239)}").split()
    assert set(shown) == {"DevicePolicy=closed", *(f"{key}=yes" for key in known)}
    complaints = system.sh("journalctl _PID=1 --priority=warning --output=cat | grep rdmawatch", check=False)
    assert [line for line in complaints.splitlines() if "Unknown key name 'PrivateIPC'" not in line] == []
    exposure = re.search(r"exposure level.*: (\d\.\d)", system.sh("systemd-analyze security rdmawatch"))
    assert float(exposure[1]) <= 2
    assert re.search(r"Seccomp:\t2", system.sh(f"cat /proc/{system.unit()['MainPID']}/status"))


def test_any_user_can_ask_the_daemon_and_none_can_read_the_key(system):
    status = json.loads(system.sh(f"{AS_NOBODY} rdmawatch status --json"))
    assert status["paths"]
    assert system.sh(f"{AS_NOBODY} rdmawatch check").startswith("RDMAWATCH OK")
    assert system.sh(f"{AS_NOBODY} cat /var/lib/rdmawatch/*.json")
    assert system.sh("stat -c '%U %G %a' /etc/rdmawatch/mesh.key") == "root _rdmawatch 640\n"


def test_the_sandbox_blocks_no_collector(system):
    collectors = re.findall(r"(?m)^rdmawatch_collector_success{(.*)} (.*)$", system.daemon.get("/metrics"))
    assert collectors and [labels for labels, success in collectors if success != "1"] == []


def test_the_daemon_reads_a_restricted_kernel_log_also_after_a_restart(system):
    system.sh("echo 1 >/proc/sys/kernel/dmesg_restrict")
    for _ in range(2):
        system.sh("systemctl restart rdmawatch")
        before = system.daemon.metric("rdmawatch_kernel_log_lines_total")
        system.sh("echo 'a line for the daemon' >/dev/kmsg")
        wait_for(lambda: system.daemon.metric("rdmawatch_kernel_log_lines_total") > before, "the line")
    system.wait_for_heartbeats()


def test_the_timer_inspects_from_its_sandbox_and_the_daemon_reads_the_result(system):
    timer = system.sh("systemctl show rdmawatch-inspect.timer -p ActiveState,UnitFileState")
    assert timer.split() == ["ActiveState=active", "UnitFileState=enabled"]

    def module_gaps():
        return [gap["reason"] for gap in system.daemon.status()["signal_gaps"] if gap["signal"] == "modules"]

    # Only a caller with CAP_NET_ADMIN gets as far as the driver.
    wait_for(lambda: any("shows no module" in reason for reason in module_gaps()), "an inspection", 120)
    assert system.sh("systemctl show rdmawatch-inspect.service -p Result --value") == "success\n"
    assert system.sh("cd /run/rdmawatch-inspect && stat -c '%U %a' . *") == "root 755\nroot 644\n"


def test_a_reload_keeps_the_queue_pairs_and_a_bad_file_changes_nothing(system):
    before = system.queue_pairs()
    assert before
    system.write_settings(PEERS + "pol_interval: 2s\n")
    assert system.node.run("systemctl reload rdmawatch", check=False).returncode != 0
    assert any("pol_interval" in entry["MESSAGE"]
               for entry in system.journal(f"_PID={system.unit()['MainPID']}"))
    system.write_settings(PEERS + "metrics: {node_exporter_names: true}\n")
    system.sh("systemctl reload rdmawatch")
    wait_for(lambda: "node_infiniband_" in system.daemon.get("/metrics"), "the new setting")
    assert system.queue_pairs() == before


def test_a_finding_reaches_the_journal_once_and_the_status_text(system):
    with system.lab.faults.during("link-down", "node1"):
        wait_for(lambda: "critical" in system.unit()["StatusText"].lower(), "the verdict", interval=1)
        [entry] = system.journal("RDMAWATCH_CODE=port_down")
        assert (entry["RDMAWATCH_DEVICE"], entry["RDMAWATCH_SEVERITY"]) == ("rxe0", "critical")


def test_the_watchdog_restarts_a_hung_daemon_which_sees_a_launchers_limit(system):
    unit = system.unit()
    assert unit["NRestarts"] == "0"
    launcher = system.node.spawn("launcher", "cp /bin/sleep /tmp/slurmd; ulimit -l 64; exec /tmp/slurmd 900")
    system.sh(f"kill -STOP {unit['MainPID']}")
    wait_for(lambda: system.unit()["NRestarts"] == "1", "the restart", 90, interval=2)
    assert "Watchdog timeout" in system.sh("journalctl -u rdmawatch")
    system.wait_for_heartbeats()
    wait_for(lambda: any(each["code"] == "memlock_low" for each in system.daemon.status()["findings"]),
             "memlock_low", 60)
    launcher.stop()


def test_systemd_stops_and_starts_it_around_openibd(system):
    (system.node.folder / "openibd.service").write_text(OPENIBD_UNIT)
    (system.node.folder / "openibd").write_text(
        OPENIBD.format(unload=driver.unload_script(), load=driver.load_script(rails=1)))
    system.sh("cp /lab/openibd.service /etc/systemd/system/ && systemctl daemon-reload && "
              "systemctl start openibd")
    before = system.unit()["MainPID"]
    system.sh("systemctl restart openibd")
    system.bring_up_the_port_after_a_reload(1)
    assert system.unit()["MainPID"] != before

    system.sh("systemctl stop openibd")
    assert system.unit()["ActiveState"] == "inactive"
    system.sh("systemctl start openibd")
    system.bring_up_the_port_after_a_reload(2)


def test_the_manuals_hooks_cover_a_reload_that_systemd_does_not_see(system):
    before = system.unit()["MainPID"]
    assert system.node.run("sh /lab/openibd stop start", check=False).returncode == 1
    refused = system.node.run(f"{AS_NOBODY} rdmawatch release", check=False)
    assert refused.returncode == 1 and "run this as root" in refused.stderr

    manual = (CHECKOUT / "docs/maintenance.md").read_text()
    system.sh("mkdir /etc/infiniband\n" + re.search(r"(?s)```sh\n(cd /etc/infiniband.*?)```", manual)[1])
    system.sh("sh /lab/openibd stop start")
    system.bring_up_the_port_after_a_reload(3)
    assert system.unit()["MainPID"] == before


def test_removal_keeps_settings_and_state_and_purge_leaves_only_the_operators_key(system):
    system.sh("dpkg --remove rdmawatch")
    assert system.unit()["ActiveState"] == "inactive"
    system.sh(f"test ! -e /usr/bin/rdmawatch && test -s {SETTINGS} && ls /var/lib/rdmawatch/*.json")
    system.sh("dpkg --purge rdmawatch")
    left = system.sh("ls -d /etc/rdmawatch/* /var/lib/rdmawatch /run/rdmawatch /usr/share/rdmawatch "
                     "/etc/systemd/system/rdmawatch* /etc/systemd/system/*/rdmawatch* /run/rdmawatch-inspect",
                     check=False)
    assert left == "/etc/rdmawatch/mesh.key\n"


def test_the_readmes_first_lines_give_a_verdict(system, portable):
    shown = system.sh(f"cd {host_path(portable.folder)}\n{commands_in('README.md', 'sudo apt')}")
    assert "node1: ok" in shown and re.search(r"rxe0/1 +ACTIVE", shown), shown
    system.sh("dpkg --purge rdmawatch")


def with_borrowed_libraries(released_deb, folder):
    """The released program needs Debian 12's libraries. This one takes them from the host."""
    run("dpkg-deb", "--raw-extract", released_deb, folder / "tree")
    run("sed", "-i", "/^Depends:/d", folder / "tree/DEBIAN/control")
    shutil.move(folder / "tree/usr/bin/rdmawatch", folder / "tree/usr/lib/rdmawatch")
    libraries = host_path(Path("/usr/lib/x86_64-linux-gnu"))
    write_script(folder / "tree/usr/bin/rdmawatch",
                 f'exec {libraries}/ld-linux-x86-64.so.2 --library-path {libraries} /usr/lib/rdmawatch "$@"')
    run("dpkg-deb", "-Znone", "--build", folder / "tree", folder / "released.deb")
    return folder / "released.deb"


def test_an_upgrade_from_the_released_deb_keeps_settings_key_and_state(system, deb, released_deb, tmp_path):
    if not released_deb:
        pytest.skip("NOT UPGRADED FROM THE RELEASE: scripts/build-releases has not built it")
    versions = [run("dpkg-deb", "--field", each, "Version").strip() for each in (released_deb, deb)]
    run("dpkg", "--compare-versions", versions[0], "lt", versions[1])
    if system.suite == "bookworm":
        run("apt-get", "download", *RELEASED_LIBRARIES, cwd=tmp_path)
        system.sh(f"dpkg --install {host_path(tmp_path)}/*.deb {host_path(released_deb)}")
    else:
        system.sh(f"dpkg --install {host_path(with_borrowed_libraries(released_deb, tmp_path))}")
    system.write_settings(PEERS)
    system.sh("systemctl reload rdmawatch && rdmawatch retire rxe0/1")
    wait_for(lambda: system.daemon.status()["ports"][0]["role"] == "retired", "the port to be retired")
    files = f"cat {SETTINGS} /etc/rdmawatch/mesh.key /var/lib/rdmawatch/retired.json"
    kept, before = system.sh(files), system.unit()["MainPID"]

    system.sh(f"dpkg --install {host_path(deb)}")
    unit = system.unit()
    assert unit["MainPID"] not in (before, "0") and unit["UnitFileState"] == "enabled"
    system.sh(f"cmp /proc/{unit['MainPID']}/exe /usr/bin/rdmawatch")
    assert system.sh(files) == kept
    assert system.daemon.status()["ports"][0]["role"] == "retired"
    # The release's unit did not ask for this link.
    system.sh("test -L /etc/systemd/system/openibd.service.wants/rdmawatch.service")
    system.sh("systemctl is-active rdmawatch-inspect.timer")
    system.sh("rdmawatch retire --undo rxe0/1")
    system.wait_for_heartbeats()
    system.sh(f"dpkg --purge rdmawatch && test ! -e {SETTINGS}")


def test_the_rpms_scriptlets_restart_and_stop_it(system, portable):
    rpm = host_path(portable.rpm("x86_64"))
    system.sh(f"rpm --install --nodeps {rpm}")
    system.write_settings(PEERS)
    system.sh("systemctl unmask rdmawatch && systemctl enable --now rdmawatch")
    system.wait_for_heartbeats()
    system.sh("systemctl is-enabled rdmawatch-inspect.timer && systemctl is-active rdmawatch-inspect.timer")
    system.sh("systemctl start rdmawatch-inspect.service")
    before = system.unit()["MainPID"]
    system.sh(f"rpm --reinstall --nodeps {rpm}")
    assert system.unit()["MainPID"] not in (before, "0")
    assert system.sh(f"cat {SETTINGS}") == PEERS
    system.sh("rpm --erase rdmawatch")
    system.sh("! systemctl is-active rdmawatch-inspect.timer")
    assert system.unit()["ActiveState"] == "inactive"


def test_the_tarball_runs_as_the_manual_says_and_on_the_drop_in_for_el8(system, portable):
    system.write_settings(PEERS)
    system.sh("mkdir /etc/systemd/system/rdmawatch.service.d && "
              f"cp {host_path(CHECKOUT)}/systemd/systemd-239.conf /etc/systemd/system/rdmawatch.service.d/")
    system.sh(f"cd {host_path(portable.folder)}\n{commands_in('docs/install.md', 'sudo tar')}")
    system.wait_for_heartbeats()
    assert system.sh("systemctl show rdmawatch -p DevicePolicy --value") == "auto\n"
    system.sh("systemctl disable --now rdmawatch")


def test_check_names_a_missing_libibverbs(system):
    system.sh("dpkg --remove --force-depends libibverbs1")
    verdict = system.node.run("rdmawatch check", check=False).stdout
    assert "verbs_unavailable" in verdict and "shared library" in verdict
