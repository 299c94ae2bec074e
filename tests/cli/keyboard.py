"""keyboard.py SHELL...: types each line of its input into that shell, and prints the screen."""

import os
import pty
import signal
import sys

lines = sys.stdin.buffer.read().splitlines()
shell, terminal = pty.fork()
if not shell:
    os.execvp(sys.argv[1], sys.argv[1:])
signal.alarm(120)
for number, line in enumerate(lines):
    # A shell may draw its prompt again at any time, so the line reports its own end.
    os.write(terminal, line + b"\recho typed $((%d))\r" % number)
    screen = b""
    while b"typed %d\r" % number not in screen:
        screen += os.read(terminal, 4096)
    sys.stdout.buffer.write(screen)
os.kill(shell, signal.SIGKILL)
os.waitpid(shell, 0)
