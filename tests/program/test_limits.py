"""Settings and peer lists past their limits are refused with little work and memory."""

import resource
import subprocess

import pytest

MIB = 1 << 20
FROM_FILE = "mesh: {insecure: true, peers_file: peers}"
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]\n" for level in range(1, 20))
# The settings, the peers file, and what the error says.
CASES = {
    "range": ('mesh: {insecure: true, peers: ["gpu[1-999999999]"]}', "", "limit of 100000 hosts"),
    "product": ('mesh: {insecure: true, peers: "a[1-999]b[1-999]c[1-999]"}', "", "limit of 100000 hosts"),
    "long names": (FROM_FILE, "x" * 240 + "[1-100000]\ny\n", "limit of 100000 hosts"),
    "alias bomb": (BOMB, "", "aliases written out"),
    "long alias": ("a: &a " + "x" * 500_000 + "\nb: [" + "*a, " * 50_000 + "]", "", "aliases repeat"),
    "nesting": ("a: " + "[" * 140_000, "", "levels deep"),
    "block nesting": ("- " * 400_000, "", "levels deep"),
    "many values": ("-\n" * 500_000, "", "more than 150000 values"),
    "large settings": ("#" * 2 * MIB, "", "limit of 1024 KiB"),
    "endless file": ("mesh: {insecure: true, peers_file: /dev/zero}", "", "limit of 8192 KiB"),
    "many lines": (FROM_FILE, "a\n" * 4_000_000, "limit of 100000 hosts"),
    "many targets": (FROM_FILE, '[{"targets": [' + '"a",' * 2_000_000 + '"a"]}]', "limit of 100000"),
    "nested JSON": (FROM_FILE, "[" * 8_000_000, "list of groups"),
    "bomb in peers": (FROM_FILE, "---\n" + BOMB, "aliases written out"),
}


def cap_resources():
    resource.setrlimit(resource.RLIMIT_DATA, (128 * MIB, 128 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


@pytest.mark.parametrize("case", CASES)
def test_input_past_a_limit_is_refused(rdmawatch, tmp_path, case):
    settings, peers, cause = CASES[case]
    (tmp_path / "rdmawatch.yaml").write_text(settings)
    (tmp_path / "peers").write_text(peers)
    checked = subprocess.run([rdmawatch, "check-config", tmp_path / "rdmawatch.yaml"], capture_output=True,
                             text=True, preexec_fn=cap_resources)
    assert checked.returncode == 1
    (line,) = checked.stderr.splitlines()
    assert cause in line


def test_running_daemon_keeps_its_settings(new_daemon):
    daemon = new_daemon().start()
    for case in ("range", "alias bomb"):
        daemon.settings_file.write_text(CASES[case][0])
        assert CASES[case][2] in daemon.reload()
    assert daemon.status()["mesh"] == {"enabled": False}
