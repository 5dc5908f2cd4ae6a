import os
import pty
import subprocess
import sys

SCRIPT = r"""
from thinkmate_ops.terminal.screen import Screen
screen = Screen()
screen.status("Mate: first\nsecond \x1b[2J")
screen.say("Mate", "whole")
"""


def test_a_draft_shows_in_a_terminal_and_the_reply_takes_its_place():
    ours, theirs = pty.openpty()
    subprocess.run([sys.executable, "-c", SCRIPT], stdin=theirs, stdout=theirs, check=True)
    shown = os.read(ours, 4096).decode()
    os.close(ours), os.close(theirs)

    draft, erased, reply = shown.partition("\r\x1b[K\x1b[A\r\x1b[K")
    assert "first" in draft and "second" in draft and "\x1b[2J" not in draft
    assert erased and "whole" in reply
