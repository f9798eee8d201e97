"""Starting and stopping, `check-config` and `keygen`, and the errors that keep the daemon from starting."""

import os
import signal
import socket
import subprocess

import pytest

from daemon_process import free_port
from sysfs_tree import Tree


def refusal(daemon):
    """Starts it, and gives the one line that it fails with."""
    assert daemon.spawn().process.wait(30) == 1
    (line,) = daemon.log().splitlines()
    assert line.startswith("rdmawatch: ")
    return line


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_exits_cleanly_and_can_start_again_at_once(new_daemon, how):
    daemon = new_daemon({"mesh": {"peers": "node1", "insecure": True, "listen_address": "127.0.0.1",
                                  "port": free_port()}}).start()
    daemon.get("/metrics")
    assert daemon.stop(how) == 0
    assert not daemon.socket.exists()
    assert daemon.start().status()["node"] == "node1"


def test_starts_again_after_being_killed(new_daemon):
    daemon = new_daemon().start()
    daemon.stop(signal.SIGKILL)
    assert daemon.start().command("status").returncode == 0


def test_runs_without_a_settings_file(new_daemon, tmp_path):
    daemon = new_daemon()
    daemon.settings_file = None
    daemon.replace_paths({"/var/lib": tmp_path} | (
        {"/etc/rdmawatch": tmp_path} if os.path.exists("/etc/rdmawatch") else {}))
    status = daemon.start().status()
    assert status["node"] == socket.gethostname()
    assert status["mesh"] == {"enabled": False}
    assert "no settings file" in daemon.log()


def test_finds_an_adapter_that_comes_late(new_daemon, tmp_path):
    tree = Tree(tmp_path)
    daemon = new_daemon(sysfs=tree.sysfs, procfs=tree.procfs).start()
    assert daemon.wait_for_finding("no_rdma_device")["severity"] == "info"
    tree.add("mlx5_0")
    daemon.wait_for_clear("no_rdma_device")
    assert [port["device"] for port in daemon.status()["ports"]] == ["mlx5_0"]


@pytest.mark.parametrize("settings, cause", [
    ({"pol_interval": "1s"}, ':5: unknown key "pol_interval"; the nearest known key is poll_interval'),
    ({"mesh": {"peers": ["a"]}}, "peers need mesh.key_file"),
    ({"mesh": {"peers": ["a[2-1]"], "insecure": True}}, 'mesh.peers: "a[2-1]": the range 2-1 runs backwards'),
    ({"mesh": {"peers": ["a"], "key_file": "lost.key"}}, "lost.key: No such file or directory"),
    ({"mesh": {"peers": ["a"], "key_file": "rdmawatch.yaml"}}, "`rdmawatch keygen` makes one"),
    ({"mesh": {"peers_file": "lost", "insecure": True}}, "lost: No such file or directory"),
    ({"alertmanager": {"urls": "http://127.0.0.1:1", "bearer_token_file": "lost"}}, "lost: No such file"),
])
def test_run_and_check_config_refuse_a_bad_setting_with_the_same_line(new_daemon, settings, cause):
    daemon = new_daemon(settings)
    line = refusal(daemon)
    assert cause in line
    checked = daemon.command("check-config")
    assert (checked.returncode, checked.stdout, checked.stderr) == (1, "", line + "\n")


@pytest.mark.parametrize("flag, cause", [
    ("--config.file=/nonexistent", "cannot read /nonexistent: No such file or directory"),
    ("--config.file=/", "Is a directory"),
    ("--path.sysfs=/nonexistent", "--path.sysfs: cannot use /nonexistent"),
    ("--web.listen-address=127.0.0.1:http-ish", "127.0.0.1:http-ish"),
    ("--web.config.file=/nonexistent", "/nonexistent"),
])
def test_bad_flag_gives_one_line(new_daemon, flag, cause):
    assert cause in refusal(new_daemon(flags=[flag]))


@pytest.mark.parametrize("which", ["web", "mesh"])
def test_busy_port_gives_one_line(new_daemon, which):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        mesh = {"peers": "node1", "insecure": True, "listen_address": "127.0.0.1",
                "port": port if which == "mesh" else free_port()}
        daemon = new_daemon({"mesh": mesh})
        if which == "web":
            daemon.port = port
        line = refusal(daemon)
    assert f"127.0.0.1:{port}" in line and "already in use" in line


def test_second_daemon_leaves_the_first_its_socket(new_daemon):
    first = new_daemon().start()
    assert str(first.socket) in refusal(new_daemon(flags=[f"--path.socket={first.socket}"]))
    assert first.command("status").returncode == 0


def test_check_config_describes_a_mesh_with_a_key_from_keygen(new_daemon):
    daemon = new_daemon({"mesh": {"peers": ["gpu[001-128]", "gpu001"], "key_file": "mesh.key"}})
    keys = [daemon.command("keygen").stdout for _ in range(2)]
    assert keys[0] != keys[1]
    key_file = daemon.folder / "mesh.key"
    key_file.write_text("".join(keys))
    key_file.chmod(0o644)
    checked = daemon.command("check-config")
    assert checked.returncode == 0
    assert "128 listed (gpu001 to gpu128); port 19684; 2 keys" in checked.stdout
    assert "every user may read" in checked.stderr
    key_file.chmod(0o640)
    assert daemon.command("check-config").stderr == ""


def test_check_config_takes_the_flags_of_run(new_daemon):
    daemon = new_daemon()
    assert daemon.command("check-config", "--web.listen-address=[::1]:80").returncode == 0
    checked = daemon.command("check-config", "--web.listen-address=19683")
    assert checked.returncode == 1 and "expected :PORT" in checked.stderr


def test_keygen_fails_when_the_key_cannot_be_written(rdmawatch):
    with open("/dev/full", "w") as full:
        made = subprocess.run([rdmawatch, "keygen"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (made.returncode, made.stderr) == (1, "rdmawatch: cannot write the key: No space left on device\n")


def test_mistyped_command_gives_one_line(rdmawatch):
    ran = subprocess.run([rdmawatch, "stauts"], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (
        2, 'rdmawatch: no command is named "stauts"; see `rdmawatch --help`\n')


def test_survives_the_loss_of_its_log_reader(new_daemon):
    daemon = new_daemon()
    daemon.wrapper = ["bash", "-c", 'exec 2> >(:); wait $!; exec "$@"', "bash"]
    daemon.spawn().wait_until(daemon.status, "an answer")
    assert daemon.stop() == 0
