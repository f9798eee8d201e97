from contextlib import ExitStack

import pytest

from daemon_process import Daemon
from sysfs_tree import Tree


@pytest.fixture
def new_daemon(rdmawatch):
    """new_daemon(settings, sysfs=..., flags=[...]) gives a Daemon that is not started yet."""
    with ExitStack() as cleanup:
        def make(*arguments, **options):
            daemon = Daemon(rdmawatch, *arguments, **options)
            cleanup.callback(daemon.close)
            return daemon

        yield make


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path)


@pytest.fixture
def node(new_daemon, tree):
    """A daemon on `tree`, not started yet."""
    return new_daemon(sysfs=tree.sysfs, procfs=tree.procfs)
