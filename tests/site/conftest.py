from contextlib import ExitStack

import pytest

from program.daemon_process import Daemon
from program.sysfs_tree import Tree


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path)


@pytest.fixture
def stack():
    """Whatever is entered into it ends with the test."""
    with ExitStack() as cleanup:
        yield cleanup


@pytest.fixture
def start_daemon(rdmawatch, tree, stack):
    """start_daemon(settings) gives a ready Daemon on `tree`."""
    def start(settings=None, **options):
        daemon = Daemon(rdmawatch, settings, sysfs=tree.sysfs, procfs=tree.procfs, **options)
        stack.callback(daemon.close)
        return daemon.start()

    return start
