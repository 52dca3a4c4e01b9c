"""usage: main_thread.py FILE COMMAND...

Runs the command, and writes the CPU seconds of its main thread alone to the file."""
import os
import subprocess
import sys
from pathlib import Path


def main(file: str, *command: str) -> int:
    child = subprocess.Popen(command)
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)  # its figures last until it is reaped
    stat = Path(f"/proc/{child.pid}/task/{child.pid}/stat").read_text()
    user, system = stat.rpartition(")")[2].split()[11:13]
    Path(file).write_text(str((int(user) + int(system)) / os.sysconf("SC_CLK_TCK")))
    return child.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
