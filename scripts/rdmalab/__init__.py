"""A Soft-RoCE cluster under QEMU, with faults to switch on and off. docs/lab.md is its manual."""

from rdmalab.daemon import Daemon
from rdmalab.faults import Fault
from rdmalab.lab import Lab, start_lab
from rdmalab.node import GuestProcess, Node
from rdmalab.support import CHECKOUT, LabError, default_binary, exit_on_signals, wait_for
from rdmalab.topology import HOST_ADDRESS, Guest, Topology

__all__ = [
    "CHECKOUT", "HOST_ADDRESS", "Daemon", "Fault", "Guest", "GuestProcess", "Lab", "LabError", "Node",
    "Topology", "default_binary", "exit_on_signals", "start_lab", "wait_for",
]
