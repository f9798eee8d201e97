"""`rdmawatch run` as a child of the test, on loopback, with a folder of its own."""

import json
import os
import random
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import urllib.request
from pathlib import Path

from rdmalab import CHECKOUT, wait_for

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# Below the range that the kernel hands to outgoing connections, so that a free port stays free.
_PORTS = iter(random.Random(os.getpid()).sample(range(20000, 32000), 12000))


def free_port():
    for port in _PORTS:
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port
    raise RuntimeError("no TCP port is free")


def wall_clock_offset_by(file):
    """The environment of a process whose wall clock is off by the seconds in `file` at each moment."""
    library = (CHECKOUT / "build/release/libwall_clock_stand_in.so").resolve(strict=True)
    return {"LD_PRELOAD": str(library), "WALL_CLOCK_OFFSET": str(file)}


class Daemon:
    """`sysfs` is the root of a tree; without one the node has no RDMA device."""

    def __init__(self, binary, settings=None, *, name="node1", sysfs=None, procfs=None, flags=(), env=None):
        self.binary = str(binary)
        self.name = name
        # Not pytest's tmp_path: the path of a Unix socket holds only 107 bytes.
        self.folder = Path(tempfile.mkdtemp(prefix="rdmawatch-"))
        self.settings_file = self.folder / "rdmawatch.yaml"
        self.state_dir = self.folder / "state"
        self.socket = self.folder / "rdmawatch.sock"
        self.log_file = self.folder / "log"
        self.sysfs = Path(sysfs or self.folder / "sys")
        self.procfs = Path(procfs or self.folder / "proc")
        for empty in ("sys/class/infiniband", "proc", "state"):
            (self.folder / empty).mkdir(parents=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.flags = [str(flag) for flag in flags]
        self.env = dict(env or {})
        self.process = None
        self.wrapper = []  # a command that ends by executing the daemon in its own place
        self.configure(settings or {})

    def configure(self, settings):
        """Replaces the settings file. It polls ten times a second unless `settings` says otherwise."""
        base = {"node_name": self.name, "state_dir": str(self.state_dir), "poll_interval": "100ms"}
        self.settings_file.write_text(json.dumps(base | settings, indent=2, default=str) + "\n")

    def replace_paths(self, stand_ins):
        """From its next start, the daemon alone sees each stand-in at the system path that is its key."""
        mounts = [shlex.join(["mount", "--bind", str(own), path]) for path, own in stand_ins.items()]
        self.wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                        " && ".join([*mounts, 'exec "$@"']), "sh"]

    def common_flags(self):
        settings = [f"--config.file={self.settings_file}"] if self.settings_file else []
        return [*settings, f"--path.sysfs={self.sysfs}", f"--path.procfs={self.procfs}",
                f"--path.socket={self.socket}"]

    def spawn(self, **popen_arguments):
        """Starts it and returns at once."""
        listen = [f"--web.listen-address=127.0.0.1:{self.port}"]
        if any(flag.startswith("--web.listen-address") for flag in self.flags):
            listen = []
        command = [*self.wrapper, self.binary, "run", *self.common_flags(), *listen, *self.flags]
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                            env=os.environ | self.env, **popen_arguments)
        return self

    def start(self, **popen_arguments):
        """Starts it, also again after stop(), and waits until it has judged its first reading."""
        before = self.log().count("info ready")
        self.spawn(**popen_arguments)
        self.wait_until(lambda: self.log().count("info ready") > before, "readiness")
        return self

    def stop(self, how=signal.SIGTERM):
        """Gives the exit code."""
        self.process.send_signal(how)
        return self.process.wait(30)

    def reload(self, settings=None):
        """Sends SIGHUP, and gives the line that the daemon logs about the outcome."""
        def outcomes():
            return [line for line in self.log().splitlines() if "reloaded" in line]

        if settings is not None:
            self.configure(settings)
        before = len(outcomes())
        self.process.send_signal(signal.SIGHUP)
        return self.wait_until(lambda: outcomes()[before:], "the reload")[0]

    def close(self, show_log=True):
        """Fails when a daemon that still runs does not exit cleanly, as after a sanitizer's report."""
        try:
            if self.process and self.process.poll() is None:
                self.process.send_signal(signal.SIGCONT)
                assert self.stop() == 0, f"{self.name} did not exit cleanly"
        finally:
            if self.process:
                self.process.kill()
                self.process.wait()
            if show_log:
                print(f"--- log of {self.name}\n{self.log()}")
            shutil.rmtree(self.folder)

    def log(self):
        return self.log_file.read_text(errors="replace") if self.log_file.exists() else ""

    def get(self, path, timeout=10):
        with _DIRECT.open(self.url + path, timeout=timeout) as answer:
            return answer.read().decode()

    def status(self):
        return json.loads(self.get("/api/v1/status"))

    def findings(self, code=None):
        return [finding for finding in self.status()["findings"] if code in (None, finding["code"])]

    def peers(self):
        """Each peer's state, by its name."""
        return {peer["peer"]: peer["state"] for peer in self.status()["peers"]}

    def samples(self):
        """Every series of /metrics, as it is spelled there, with its value."""
        lines = (line.rpartition(" ") for line in self.get("/metrics").splitlines())
        return {series: float(value) for series, _, value in lines if series and series[0] != "#"}

    def command(self, *words, timeout=30):
        """Runs another rdmawatch command with this daemon's settings, trees and socket."""
        return subprocess.run([self.binary, *self.common_flags(), *map(str, words)], capture_output=True,
                              text=True, timeout=timeout, stdin=subprocess.DEVNULL)

    def wait_until(self, condition, what, timeout=30):
        """Gives the first true value of condition(); fails at once when the daemon ends."""
        def checked():
            assert self.process.poll() is None, f"{self.name} ended with {self.process.poll()}:\n{self.log()}"
            return condition()

        return wait_for(checked, f"{what} on {self.name}", timeout=timeout)

    def wait_for_finding(self, code, timeout=30):
        return self.wait_until(lambda: self.findings(code), code, timeout)[0]

    def wait_for_clear(self, code, timeout=30):
        self.wait_until(lambda: not self.findings(code), f"the end of {code}", timeout)
