import os
import subprocess
from pathlib import Path

from rdmalab import CHECKOUT

# Below the prefix, in every kind of installation.
INSTALLED = """bin/rdmawatch bin/rdmawatch-slurm-health lib/sysusers.d/rdmawatch.conf
    lib/tmpfiles.d/rdmawatch.conf share/rdmawatch/rdmawatch.yaml
    share/rdmawatch/prometheus/rdmawatch.rules.yml share/rdmawatch/prometheus/dashboards.rules.yml
    share/rdmawatch/prometheus/prometheus.yml share/rdmawatch/alertmanager/alertmanager.yml
    share/rdmawatch/grafana/provisioning.yml share/rdmawatch/dashboards/fleet.json
    share/rdmawatch/dashboards/node.json share/rdmawatch/dashboards/mesh.json share/man/man1/rdmawatch.1*
    share/man/man5/rdmawatch.yaml.5* share/man/man8/rdmawatch-slurm-health.8*
    share/bash-completion/completions/rdmawatch share/zsh/*/_rdmawatch
    share/doc/rdmawatch/install.md""".split()


def run(*command, **options):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert result.returncode == 0, f"{command}:\n{result.stdout[-6000:]}{result.stderr[-6000:]}"
    return result.stdout


def missing_below(prefix):
    return [pattern for pattern in INSTALLED if not list(prefix.glob(pattern))]


def build_environment():
    """Builds reuse the objects of build/release, unless RDMAWATCH_OBJECTS is set and empty."""
    objects = os.environ.get("RDMAWATCH_OBJECTS", str(CHECKOUT / "build/release"))
    if not objects:
        return dict(os.environ)
    assert Path(objects, "rdmawatch").exists(), f"nothing is built in {objects}: run scripts/build"
    return os.environ | {"CMAKE_CXX_COMPILER_LAUNCHER": str(Path(__file__).with_name("reuse-object")),
                         "RDMAWATCH_OBJECTS": objects, "DEB_BUILD_OPTIONS": "noautodbgsym"}
