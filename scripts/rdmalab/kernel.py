"""A Debian kernel with Soft-RoCE, unpacked into a cache and never installed, and the initramfs for it."""

import fcntl
import lzma
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from rdmalab.support import LabError, progress, run

KERNEL_PACKAGES = {"6.12": "linux-image-6.12-amd64", "6.1": "linux-image-amd64"}
DEFAULT_KERNEL = "6.12"
MODULES = ("virtio_pci", "virtio_net", "9pnet_virtio", "9p", "overlay", "crc32_generic", "ib_uverbs",
           "rdma_rxe", "rdma_ucm", "sch_netem")
GUEST_SCRIPTS = Path(__file__).parent / "guest"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rdmawatch"


def fetch_kernel(series: str) -> Path:
    """Returns a folder with `vmlinuz`, and with `modules/` named so that they sort in load order."""
    if series not in KERNEL_PACKAGES:
        raise LabError(f"no kernel {series}; choose from {', '.join(KERNEL_PACKAGES)}")
    cache = cache_folder()
    cache.mkdir(parents=True, exist_ok=True)
    kernel = cache / f"kernel-{series}"
    with open(cache / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not kernel.exists():
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                _unpack(KERNEL_PACKAGES[series], Path(scratch)).rename(kernel)
    return kernel


def _unpack(metapackage: str, scratch: Path) -> Path:
    image = re.search(r"Depends: (linux-image-\S+)", run("apt-cache", "depends", metapackage))
    if not image:
        raise LabError(f"apt does not know {metapackage}; run apt-get update")
    progress(f"Fetching {image[1]} into {scratch.parent} (once; it is not installed)")
    run("apt-get", "download", image[1], cwd=scratch)
    tree, kernel = scratch / "tree", scratch / "kernel"
    run("dpkg", "-x", next(scratch.glob("*.deb")), tree)
    (kernel / "modules").mkdir(parents=True)
    next(tree.glob("boot/vmlinuz-*")).rename(kernel / "vmlinuz")
    for position, module in enumerate(_load_order(tree)):
        code = lzma.decompress(module.read_bytes()) if module.suffix == ".xz" else module.read_bytes()
        (kernel / "modules" / f"{position:02}-{_module_name(module.name)}.ko").write_bytes(code)
    return kernel


def _module_name(file_name: str) -> str:
    return file_name.split(".")[0].replace("-", "_")


def _load_order(tree: Path) -> list[Path]:
    """Asks only the wanted modules what they need: depmod would decompress four thousand."""
    files = {_module_name(path.name): path for path in tree.rglob("*.ko*")}
    order: list[Path] = []

    def add(name: str) -> None:
        module = files.get(_module_name(name))  # Absent when it is built in.
        if module and module not in order:
            for needed in run("modinfo", "-F", "depends", module).strip().split(","):
                add(needed)
            order.append(module)

    for name in MODULES:
        add(name)
    return order


def build_initramfs(kernel: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, open(target, "wb") as archive:
        shutil.copytree(GUEST_SCRIPTS, scratch, dirs_exist_ok=True)
        shutil.copytree(kernel / "modules", f"{scratch}/modules")
        shutil.copy("/bin/busybox", scratch)
        names = "\n".join(str(path.relative_to(scratch)) for path in sorted(Path(scratch).rglob("*")))
        subprocess.run(["cpio", "--quiet", "-o", "-H", "newc"], input=names.encode(), stdout=archive,
                       cwd=scratch, check=True)
