"""The first release, installed from this repository's history, to write what later ones must open."""

import subprocess
import sys
import tempfile
from pathlib import Path

from worker.local.cache import cached

COMMIT = "ae93050"
ROOT = Path(__file__).parents[2]


def released():
    """The folder that holds its packages. On `PYTHONPATH`, it makes `kp-enrich` that release."""
    return cached(f"kp-enrich-{COMMIT}", _install)


def _install(folder):
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch) / "kp-enrich.tar.gz"
        subprocess.run(["git", "archive", "--prefix=kp-enrich/", "-o", archive, COMMIT], cwd=ROOT, check=True)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
        subprocess.run([*pip, "--target", folder, archive], check=True)
