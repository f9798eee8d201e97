from contextlib import ExitStack

import pytest

from daemon_process import Daemon


@pytest.fixture
def new_daemon(rdmawatch):
    """new_daemon(settings, sysfs=..., flags=[...]) gives a Daemon that is not started yet."""
    with ExitStack() as cleanup:
        def make(*arguments, **options):
            daemon = Daemon(rdmawatch, *arguments, **options)
            cleanup.callback(daemon.close)
            return daemon

        yield make
