import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.waiting import wait_until

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """The wheel's contents, in a folder outside the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    [wheel] = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def files(folder):
    found = (path for package in ("kp_core", "worker") for path in (folder / package).rglob("*"))
    return {path.relative_to(folder) for path in found if path.is_file() and "__pycache__" not in path.parts}


def test_the_wheel_holds_every_file_of_both_packages_and_the_licence(unpacked):
    assert files(unpacked) == files(ROOT)
    assert list(unpacked.glob("*.dist-info/licenses/LICENSE"))


@pytest.mark.engines("elasticsearch-9")
def test_the_wheel_does_the_main_job_and_writes_nothing_beside_itself(unpacked, kp, search, index):
    before = files(unpacked)
    kp.env |= {"PYTHONPATH": unpacked, "KP_CONCURRENCY": 1}
    where = kp("-c", "import worker; print(worker.__file__)", program=sys.executable).stdout
    assert where.startswith(str(unpacked))
    search.create(index)
    kp("setup")
    kp.start("run")
    search.load(index, {"1": {"text": "The new heat pumps cut household energy bills."}})
    stored = wait_until(lambda: search.sources(index)["1"].get("_keyphrases"), 180)
    assert any("heat pump" in phrase for phrase in stored["phrases"])
    assert files(unpacked) == before


def test_every_dependency_is_pinned_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = re.findall(r"(?m)^([\w-]+)==(\S+)", (ROOT / "constraints.txt").read_text())
    extras = project["optional-dependencies"]
    direct = [*map(Requirement, project["dependencies"] + extras["dev"])]
    ours = [
        Requirement(text)
        for it in direct
        if it.name == "kp-enrich"
        for name in it.extras
        for text in extras[name]
    ]
    for needed in (it for it in direct + ours if it.name != "kp-enrich"):
        versions = [version for name, version in pins if name == canonicalize_name(needed.name)]
        assert versions, f"{needed.name} is not in constraints.txt; CONTRIBUTING.md says how to renew it"
        assert all(version in needed.specifier for version in versions), needed


@pytest.mark.parametrize(
    ("typed", "offered"), [("kp-enrich ba", "backfill"), ("kp-enrich status --js", "--json")]
)
def test_the_shell_completes_commands_and_flags(command, typed, offered):
    asked = {"_KP_ENRICH_COMPLETE": "bash_complete", "COMP_WORDS": typed, "COMP_CWORD": typed.count(" ")}
    assert command(env=asked).stdout.split() == [f"plain,{offered}"]
