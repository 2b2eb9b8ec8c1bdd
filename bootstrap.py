#!/usr/bin/env python3
"""Set this checkout up in .venv, with pinned dependencies, and then:

  python3 bootstrap.py demo [ARGUMENT...]   run `kp-enrich demo`
  python3 bootstrap.py test [ARGUMENT...]   run pytest
  python3 bootstrap.py install              stop there, with the tools for development installed

It needs only Python. Servers and other programs are fetched into a cache folder on first use.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"

# For each action: what to install, and the program to run.
ACTIONS = {
    "demo": (".", ["kp-enrich", "demo"]),
    "test": (".[dev]", ["pytest", "--numprocesses=4", "--dist=loadgroup"]),
    "install": (".[dev]", None),
}


def run(command, failure):
    if subprocess.call([str(part) for part in command], cwd=ROOT, stdout=sys.stderr):
        sys.exit(failure)


def install(requirement):
    """Install unless this requirement is in place already, from the same pins and in the same folder."""
    inputs = [(ROOT / name).read_text() for name in ("pyproject.toml", "constraints.txt")]
    digest = hashlib.sha256(repr([str(ROOT), requirement, inputs]).encode()).hexdigest()
    done = VENV / f"installed-{digest[:16]}"
    if done.exists() and PYTHON.exists():
        return
    print(f"Installing into {VENV}. The first time takes a minute or two.", file=sys.stderr)
    if not (PYTHON.exists() and (VENV / "bin" / "pip").exists()):
        run([sys.executable, "-m", "venv", VENV], "Cannot create .venv. On Debian, install python3-venv.")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    run([*pip, "--constraint", "constraints.txt", "--editable", requirement], "pip failed; see above.")
    done.touch()


def main(action="", *arguments):
    if action not in ACTIONS:
        print(__doc__)
        sys.exit(0 if action in ("-h", "--help") else 2)
    if sys.version_info < (3, 11):  # noqa: UP036 - This script is what an older Python meets first.
        sys.exit(f"kp-enrich needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if os.name != "posix":
        sys.exit("kp-enrich's workers need Linux or macOS. On Windows, use WSL.")
    requirement, command = ACTIONS[action]
    install(requirement)
    if action == "test":
        os.chdir(ROOT)
    if command:
        program = VENV / "bin" / command[0]
        os.execv(program, [str(program), *command[1:], *arguments])


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
