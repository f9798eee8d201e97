from contextlib import ExitStack

import pytest

from chromium import Page, start_chromium
from page_proxy import Proxy
from program.daemon_process import Daemon
from program.sysfs_tree import Tree
from rdmalab.web import serving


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


@pytest.fixture(scope="session")
def browser():
    with start_chromium() as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    browser.get_log("browser")
    yield Page(browser)
    browser.get("about:blank")


@pytest.fixture(scope="module")
def running_proxy():
    proxy = Proxy()
    with serving(proxy):
        yield proxy


@pytest.fixture
def proxy(running_proxy):
    running_proxy.changes.clear()
    running_proxy.asked.clear()
    return running_proxy
