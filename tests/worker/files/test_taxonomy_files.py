import pytest

from kp_core import Taxonomy
from kp_core.errors import InputError
from worker.configuration import load_settings
from worker.files.taxonomy import read_taxonomy

WANTED = Taxonomy.of({"Heating > Boilers": ["combi", "gas flue"], "Heating > Stoves": [], "Café": ["coffee"]})
LINES = "# Our shop\nHeating > Boilers: combi, gas flue\n\nheating>Stoves\nCafé: coffee\n"
TABLE = "Name;Examples\r\nHeating > Boilers;combi, gas flue\r\nHeating > Stoves;\r\nCafé;coffee\r\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("own.txt", LINES.encode()),
        ("own.txt", LINES.replace("\n", " \r\n").replace(",", ";").encode("utf-8-sig")),
        ("own.txt", TABLE.replace(";", "\t").encode()),
        ("own.csv", TABLE.encode("utf-8-sig")),
        (
            "own.jsonl",
            '{"name": "Heating > Boilers", "examples": ["combi", "gas flue"]}\n'
            '{"name": "Heating > Stoves"}\n{"name": "Café", "examples": "coffee"}'.encode(),
        ),
    ],
)
def test_each_way_of_saving_a_taxonomy_gives_the_same(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "kp.toml").write_text(f'taxonomy = "{name}"')
    assert load_settings(tmp_path / "kp.toml", environ={}).defaults.options.taxonomy == WANTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Golf\nSports > : tennis\n", "line 2: .* empty name"),
        ("# Nothing yet\n", "names no category"),
    ],
)
def test_a_fault_in_a_taxonomy_is_named(tmp_path, content, message):
    (tmp_path / "own.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        read_taxonomy(tmp_path / "own.txt")
