"""Tasks that a worker can import."""

import os
import signal
import time
from pathlib import Path

from smhd_core.errors import Insufficient

SECRET = "a person's own value"


def where(_):
    return os.getpid()


def too_few(number):
    if number == 4:
        raise Insufficient(f"Too few: {SECRET}.")
    return number


def die_if(doomed, number):
    if os.getpid() == doomed:
        os.kill(doomed, signal.SIGKILL)
    return number


def die_unless(spared, number):
    return die_if(None if os.getpid() == spared else os.getpid(), number)


def hang_unless(spared, folder, _):
    if os.getpid() != spared:
        Path(folder, str(os.getpid())).touch()
        time.sleep(600)


def wait_until(condition):
    for _ in range(2400):
        if found := condition():
            return found
        time.sleep(0.05)
    raise AssertionError("It never happened.")
