"""Errors, waiting and host commands."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import FrameType
from typing import Callable, NoReturn, TypeVar

CHECKOUT = Path(__file__).resolve().parents[2]

T = TypeVar("T")


class LabError(Exception):
    """A failure whose message tells a person all there is to know."""


def default_binary() -> Path:
    return Path(os.environ.get("RDMAWATCH_BINARY") or CHECKOUT / "build/rdmawatch").resolve()


def wait_for(condition: Callable[[], T | None], what: str = "a condition", timeout: float = 30,
             interval: float = 0.1) -> T:
    """Returns the first true value of `condition`. An OSError, such as a refused connection, is "not yet"."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            value = condition()
            if value:
                return value
            last = repr(value)
        except OSError as error:
            last = str(error)
        if time.monotonic() > deadline:
            raise LabError(f"waited {timeout:g} s for {what}; the last answer was {last}")
        time.sleep(interval)


def run(*argv: str | Path, stdin: str = "", cwd: Path | None = None) -> str:
    """Runs a command on the host and returns its output."""
    words = [str(word) for word in argv]
    try:
        result = subprocess.run(words, input=stdin, cwd=cwd, capture_output=True, text=True)
    except FileNotFoundError:
        raise LabError(f"{words[0]} is not installed") from None
    if result.returncode != 0:
        raise LabError(f"`{' '.join(words)}` failed: {result.stderr.strip()}")
    return result.stdout


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def exit_on_signals() -> None:
    """Makes SIGTERM and SIGHUP unwind the stack as Ctrl-C does. A second signal cannot cut that short."""
    stop_signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def interrupt(_number: int, _frame: FrameType | None) -> None:
        for number in stop_signals:
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    for number in stop_signals:
        signal.signal(number, interrupt)


def run_program(main: Callable[[], int]) -> NoReturn:
    """The outermost frame of each of the lab's commands."""
    exit_on_signals()
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
    except (LabError, OSError) as error:
        sys.exit(f"error: {error}")
