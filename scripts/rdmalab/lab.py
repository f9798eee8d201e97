"""A running lab: starting it, finding it from another process, and leaving nothing behind."""

import fcntl
import json
import os
import platform
import secrets
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Iterator, Mapping, Sequence

from rdmalab import machine
from rdmalab.daemon import Daemon, Json
from rdmalab.faults import Faults
from rdmalab.kernel import DEFAULT_KERNEL, build_initramfs, fetch_kernel
from rdmalab.namespace import Namespace, build_switches
from rdmalab.node import Node
from rdmalab.support import LabError, default_binary, run, wait_for
from rdmalab.topology import Guest, Topology

LABS = Path("/run/rdmalab")
PROGRAMS = ("qemu-system-x86_64", "busybox", "cpio", "ip", "modinfo", "nft", "rdma", "setpriv")
BOOT_TIMEOUT = 300


class Lab:
    """A handle on the lab whose state is in `folder`. `start_lab` and `find_lab` make one."""

    def __init__(self, folder: Path) -> None:
        record = json.loads((folder / "lab.json").read_text())
        self.name = folder.name
        self.folder = folder
        self.owner_pid: int = record["owner"]
        self.binary = Path(record["binary"])
        self.topology = Topology(record["nodes"], record["rails"])
        self.namespace = Namespace(record["namespace"])
        self.nodes = {name: Node(name, self.topology.number(name), folder / name, self.namespace)
                      for name in self.topology.names}
        self.daemons = {name: Daemon(node, self.namespace) for name, node in self.nodes.items()}
        self.faults = Faults(self.topology, folder / "faults.json", self.namespace, self.nodes,
                             self.machine_pid)

    def machine_pid(self, name: str) -> int:
        return int((self.folder / f"{name}.pid").read_text())

    @contextmanager
    def host_process(self, name: str, argv: Sequence[str | Path]) -> Iterator["subprocess.Popen[bytes]"]:
        """Runs a host program in the lab's namespace, with its output in <name>.log in the lab's folder.

        The kernel kills it when the calling thread ends, so not even SIGKILL leaves it behind.
        """
        with open(self.folder / f"{name}.log", "ab") as log, self.namespace.entered():
            process = subprocess.Popen(["setpriv", "--pdeathsig", "KILL", *argv], stdin=subprocess.DEVNULL,
                                       stdout=log, stderr=log, start_new_session=True)
        try:
            (self.folder / f"{name}.pid").write_text(str(process.pid))
            yield process
        finally:
            process.kill()
            process.wait()

    def require_running(self, name: str, process: "subprocess.Popen[bytes]") -> None:
        if process.poll() is not None:
            log = (self.folder / f"{name}.log").read_text(errors="replace")
            raise LabError(f"{name} ended with {process.returncode}:\n{log[-4000:]}")

    def mesh_settings(self, names: Sequence[str] = ()) -> Json:
        """Settings that mesh these nodes (default: all) with the lab's key, and change nothing else."""
        if not os.access(self.binary, os.X_OK):
            raise LabError(f"{self.binary} is missing: run scripts/build")
        if not (self.folder / "mesh.key").exists():
            key = run(self.binary, "keygen")
            for folder in (*(node.folder for node in self.nodes.values()), self.folder):
                (folder / "mesh.key").touch(mode=0o600)
                (folder / "mesh.key").write_text(key)
        return {"mesh": {"peers": list(names or self.nodes), "key_file": "/etc/rdmawatch/mesh.key"}}

    def start_daemons(self, settings: Json | None = None, names: Sequence[str] = (),
                      flags: Sequence[str] = ()) -> None:
        """Starts rdmawatch on these nodes (default: all), meshed unless `settings` says otherwise."""
        daemons = [self.daemons[name] for name in names or self.daemons]
        for daemon in daemons:
            daemon.configure(self.mesh_settings(names) if settings is None else settings)
            daemon.start(*flags)
        for daemon in daemons:
            daemon.wait_until_ready()

    def stop_daemons(self) -> None:
        for daemon in self.daemons.values():
            if daemon.running():
                daemon.stop()


def missing_requirement() -> str | None:
    """Why no lab can run here, if so."""
    if platform.machine() != "x86_64":
        return "the lab needs an x86-64 host, because its guests run the host's programs"
    if os.geteuid() != 0:
        return "the lab needs root to make its network namespace; scripts/lab and scripts/test use sudo"
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        return f"the lab needs {', '.join(missing)}; `scripts/lab up` installs what is missing"
    if not os.path.exists("/dev/net/tun"):
        return "the lab needs /dev/net/tun"
    return None


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)


def running_labs() -> list[Path]:
    """A lab lives while its owner holds the lock on its folder. Deletes the folders of dead ones."""
    LABS.mkdir(mode=0o700, exist_ok=True)
    running = []
    with _locked(LABS, fcntl.LOCK_EX):
        for folder in sorted(LABS.iterdir()):
            try:
                with _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    shutil.rmtree(folder)
            except BlockingIOError:
                running.append(folder)
            except FileNotFoundError:
                pass  # Its owner has just removed it.
    return running


def find_lab(name: str | None = None) -> Lab:
    running = running_labs()
    matches = [folder for folder in running if name in (None, folder.name)]
    names = ", ".join(folder.name for folder in running)
    if not running:
        raise LabError("no lab is running; start one with `scripts/lab up`")
    if not matches:
        raise LabError(f"no lab is called {name!r}; running: {names}")
    if len(matches) > 1:
        raise LabError(f"several labs are running; choose with --lab: {names}")
    return Lab(matches[0])


@contextmanager
def _claimed_folder() -> Iterator[Path]:
    running_labs()
    folder = LABS / f"lab-{secrets.token_hex(3)}"
    with ExitStack() as stack:
        with _locked(LABS, fcntl.LOCK_EX):
            folder.mkdir()
            stack.enter_context(_locked(folder, fcntl.LOCK_EX))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


@contextmanager
def start_lab(nodes: int = 3, rails: int = 1, guests: Mapping[str, Guest] | None = None,
              kernel: str = DEFAULT_KERNEL, binary: Path | None = None) -> Iterator[Lab]:
    """Boots a lab and yields it once every node takes commands. Call it from the main thread."""
    shape = Topology(nodes, rails)
    if reason := missing_requirement():
        raise LabError(reason)
    kernel_folder = fetch_kernel(kernel)
    with ExitStack() as stack:
        folder = stack.enter_context(_claimed_folder())
        namespace = Namespace.create()
        stack.callback(namespace.close)
        build_switches(namespace, shape)
        (folder / "lab.json").write_text(json.dumps({
            "owner": os.getpid(), "nodes": nodes, "rails": rails, "namespace": namespace.path,
            "binary": str((binary or default_binary()).resolve())}))
        lab = Lab(folder)
        stack.callback(lab.namespace.close)
        initramfs = folder / "initramfs"
        build_initramfs(kernel_folder, initramfs)
        machines = {}
        for name, node in lab.nodes.items():
            guest = (guests or {}).get(name, Guest())
            node.folder.mkdir()
            (node.folder / "setup.sh").write_text(machine.setup_script(shape, name, guest, lab.binary))
            command = machine.qemu_command(shape, name, guest, kernel_folder, initramfs, node.folder)
            machines[name] = stack.enter_context(lab.host_process(name, command))
            machine.favour(machines[name].pid)

        def booted() -> bool:
            for name, process in machines.items():
                lab.require_running(name, process)
            return all(node.answers() for node in lab.nodes.values())

        wait_for(booted, "the nodes to boot", BOOT_TIMEOUT)
        initramfs.unlink()
        yield lab
