"""Runs a shell on a pseudo-terminal, which Node cannot open.

Standard input and output are the terminal's. Each line on descriptor 3 is a new size, as "COLUMNS ROWS". Descriptor 4
goes to the shell, which reports on it (see bashrc).
"""

import contextlib
import os
import pty
import select
import signal
import sys
import termios
import threading

SIZES, REPORTS, REPORTS_IN_SHELL = 3, 4, 213
LAST_OUTPUT_SECONDS = 0.05


def start_shell(columns, rows):
    pid, terminal = pty.fork()
    if pid:
        return pid, terminal
    termios.tcsetwinsize(0, (rows, columns))
    os.dup2(REPORTS, REPORTS_IN_SHELL)
    os.closerange(SIZES, REPORTS + 1)
    # Python ignores these, and every command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv("/bin/bash", ["bash", "--rcfile", os.path.join(os.path.dirname(__file__), "bashrc"), "-i"])


def write_all(descriptor, data):
    while data:
        data = data[os.write(descriptor, data) :]


def pass_input(terminal):
    with contextlib.suppress(OSError):
        while data := os.read(0, 65536):
            write_all(terminal, data)


def pass_sizes(terminal):
    for line in os.fdopen(SIZES):
        columns, rows = map(int, line.split())
        termios.tcsetwinsize(terminal, (rows, columns))


def pass_output(terminal, has_ended):
    """Stops with the shell, although a job that it left behind may keep the terminal open."""
    with contextlib.suppress(OSError):
        while terminal in select.select([terminal, has_ended], [], [])[0]:
            write_all(1, os.read(terminal, 65536))
            if select.select([has_ended], [], [], 0)[0]:
                break
        for _ in range(16):
            if not select.select([terminal], [], [], LAST_OUTPUT_SECONDS)[0]:
                break
            write_all(1, os.read(terminal, 65536))


def main():
    # `pkill python` is not meant for us.
    with contextlib.suppress(OSError), open("/proc/self/comm", "w") as name:
        name.write("perdure-pty")
    pid, terminal = start_shell(int(sys.argv[1]), int(sys.argv[2]))
    for work in (pass_input, pass_sizes):
        threading.Thread(target=work, args=[terminal], daemon=True).start()
    has_ended, ended = os.pipe()
    output = threading.Thread(target=pass_output, args=[terminal, has_ended])
    output.start()
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    os.close(ended)
    output.join()
    os._exit(code if code >= 0 else 128 - code)


main()
