"""The transport's test suite, which the simulator also passes, on Soft-RoCE."""

import re

from rdmalab.node import host_path


def test_soft_roce_passes_the_transport_suite(lab, unit_tests):
    program = host_path(unit_tests / "transport_tests")
    result = lab.nodes["node1"].run([program, "--gtest_filter=Real/*"], timeout=240, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"OK \] Real/AnyTransport", result.stdout), result.stdout
    assert re.search(r"OK \] Real/RealTransport", result.stdout), result.stdout
