"""One lab of four nodes and two rails serves every test in this folder: booting is the slow part."""

import os
from pathlib import Path

import pytest

import rdmalab
from rdmalab.lab import missing_requirement
from rdmalab.scenarios import starting_up
from rdmalab.trial import Trial
from rdmalab.watcher import watching

LOG_LINES = 40


@pytest.fixture(scope="session")
def booted_lab():
    if reason := missing_requirement():
        pytest.skip(reason)
    rdmalab.exit_on_signals()
    with rdmalab.start_lab(nodes=4, rails=2) as lab:
        yield lab


def remove_daemons(lab):
    lab.stop_daemons()
    for daemon in lab.daemons.values():
        if daemon.pid:
            daemon.forget()


@pytest.fixture
def lab(booted_lab):
    """The lab with no fault, and no daemon running or remembering anything."""
    remove_daemons(booted_lab)
    yield booted_lab
    booted_lab.faults.heal()
    remove_daemons(booted_lab)


@pytest.fixture
def watcher(booted_lab):
    with watching(booted_lab) as watcher:
        yield watcher


@pytest.fixture
def mesh(booted_lab, rdmawatch, watcher):
    """The lab with a healthy mesh on default settings, kept from test to test while it stays healthy."""
    lab = booted_lab
    for daemon in lab.daemons.values():
        watcher.poll(daemon)
    if watcher.paths_not_up() or watcher.current():
        remove_daemons(lab)
        trial = Trial(watcher, starting_up(lab.topology.names))
        lab.start_daemons()
        trial.all_clear()
    yield lab
    lab.faults.heal()


@pytest.fixture(scope="session")
def unit_tests():
    """The folder of the GoogleTest programs."""
    folder = os.environ.get("RDMAWATCH_TEST_BINARIES") or rdmalab.CHECKOUT / "build/sanitize/tests"
    return Path(folder).resolve()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """A failure comes with the end of each daemon's log."""
    report = (yield).get_result()
    if report.failed and report.when != "teardown" and (lab := item.funcargs.get("booted_lab")):
        for name, daemon in lab.daemons.items():
            log = "\n".join(daemon.output().splitlines()[-LOG_LINES:])
            report.sections.append((f"rdmawatch on {name}", log))
