"""Real daemons with several rails each, whose heartbeats run on the stand-in for libibverbs."""

import os
from pathlib import Path

import rdmalab
from infiniband.fabric import Adapter, Subnet
from program.daemon_process import Daemon, free_port
from program.sysfs_tree import Tree, write


def start_fleet(binary, folder, cleanup, status_page, *, nodes, rails):
    """Gives the daemons, gpu1 and up, once all are healthy. Each has its `adapters`, one for each rail."""
    built = rdmalab.CHECKOUT / "build/release/libverbs_stand_in.so"
    library = Path(os.environ.get("RDMAWATCH_STAND_IN") or built).resolve(strict=True)
    (folder / "mesh.key").touch(0o600)
    (folder / "mesh.key").write_text("a" * 64)
    (folder / "nccl.conf").touch()
    write(folder / "hosts", "\n".join(f"127.0.1.{number} gpu{number}" for number in range(1, nodes + 1)))
    write(folder / "nsswitch.conf", "hosts: files")
    mesh = {"peers": [f"gpu[1-{nodes}]"], "port": free_port(), "key_file": folder / "mesh.key",
            "nccl_conf": folder / "nccl.conf",
            "topology": [{"switch": f"leaf{rail}", "ports": [f"mlx5_{rail}"]} for rail in range(rails)]}
    subnets = [Subnet(folder / f"rail{rail}", rail + 1) for rail in range(rails)]
    daemons = []
    for number in range(1, nodes + 1):
        root = folder / f"gpu{number}"
        tree = Tree(root, machine=number)
        settings = {"poll_interval": "1s", "status_page": status_page,
                    "mesh": mesh | {"listen_address": f"127.0.1.{number}"}}
        daemon = Daemon(binary, settings, name=root.name, sysfs="/sys", procfs=tree.procfs,
                        env={"LD_PRELOAD": str(library), "VERBS_STAND_IN": str(root / "adapters")})
        cleanup.callback(daemon.close)
        daemon.adapters = [Adapter(tree, f"mlx5_{rail}", subnet, lid=10 * number + rail)
                           for rail, subnet in enumerate(subnets)]
        daemon.replace_paths({"/etc/hosts": folder / "hosts", "/etc/nsswitch.conf": folder / "nsswitch.conf",
                              "/sys": tree.sysfs, "/dev": root / "dev"})
        daemons.append(daemon.spawn())

    def is_meshed(daemon):
        status = daemon.status()
        paths_up = sum(path["state"] == "up" for path in status["paths"])
        return status["health"]["state"] == "healthy" and paths_up >= (nodes - 1) * rails

    for daemon in daemons:
        daemon.wait_until(lambda: is_meshed(daemon), "a whole mesh", timeout=90)
    return daemons
