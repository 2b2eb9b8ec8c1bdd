import json

import pytest

from kp_core import Extractor
from tests.support.models import news


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def test_predictions_are_scored_against_a_spreadsheet(command, tmp_path):
    (tmp_path / "gold.csv").write_text('ID;Tags;Split\na;"heat pumps; subsidy";test\nb;;test\nc;coal;dev\n')
    write(tmp_path / "found.jsonl", [{"id": "a", "keyphrases": ["Heat pump", "cost", "boiler", "subsidies"]}])
    arguments = ["evaluate", "gold.csv", "--labels-field", "tags", "--predictions", "found.jsonl"]
    done = command(*arguments, "--split", "test", "--cutoffs", "1,4")
    rows = [line.split() for line in done.stdout.splitlines() if "micro" in line]
    assert [(row[1], *row[2::2]) for row in rows] == [
        ("1", "100.0", "50.0", "66.7"),
        ("4", "50.0", "100.0", "66.7"),
    ]
    assert "Left out 1 records without tags" in done.stderr
    assert "gold.csv, line 4: no prediction has the ID 'c'" in command(*arguments, status=1).stderr
    assert "found 'test', 'dev'" in command(*arguments, "--split", "train", status=1).stderr


def test_a_sweep_finds_the_alpha_that_made_the_labels(command, tmp_path):
    texts = news()[:40]
    labels = Extractor(alpha=1).extract_many(texts)
    write(
        tmp_path / "gold.jsonl",
        [
            {"id": number, "text": text, "keyphrases": [phrase.text for phrase in found]}
            for number, (text, found) in enumerate(zip(texts, labels, strict=True))
        ],
    )
    done = command("evaluate", "gold.jsonl", "--sweep-alpha", "0,1", "--json", "--plot", "alpha.png")
    scores = {(row["alpha"], row["average"], row["cutoff"]): row for row in json.loads(done.stdout)}
    assert scores[1, "micro", 10]["f1"] == 100
    low, high = scores[0, "micro", 10]["intervals"]["f1"]
    assert low < scores[0, "micro", 10]["f1"] < high < 100
    assert (tmp_path / "alpha.png").read_bytes().startswith(b"\x89PNG")

    (tmp_path / "found.jsonl").write_text(command("extract", "gold.jsonl", "--alpha", 0).stdout)
    done = command("evaluate", "gold.jsonl", "--predictions", "found.jsonl", "--cutoffs", 10, "--json")
    assert json.loads(done.stdout)[0] == scores[0, "micro", 10] | {"alpha": None}


def test_facets_are_scored_against_subjects(command, tmp_path):
    rows = [
        {"id": n, "subjects": ["energy" if n < 4 else "sport"], "facets": ["a", "b", "c"]} for n in range(5)
    ]
    write(tmp_path / "all.jsonl", rows)
    [row] = json.loads(
        command("evaluate", "all.jsonl", "--facets", "--predictions", "all.jsonl", "--json").stdout
    )
    assert (row["coverage"], row["agreement"]) == pytest.approx((1, 0.6))


def test_categories_are_scored_against_names_at_any_level(command, tmp_path):
    texts = {
        "Federer wins the Wimbledon final in five sets": "sports",
        "Nadal serves his way into the tennis semifinal": "Golf; Politics",
        "A recipe for chocolate cake with vanilla frosting": "Food and Drink",
        "Coming soon": "Travel",
    }
    write(
        tmp_path / "gold.jsonl", [{"id": text, "text": text, "categories": it} for text, it in texts.items()]
    )
    (tmp_path / "found.jsonl").write_text(command("extract", "gold.jsonl").stdout)
    for source in ([], ["--predictions", "found.jsonl"]):
        [row] = json.loads(command("evaluate", "gold.jsonl", "--categories", "--json", *source).stdout)
        assert (row["first_right"], row["any_right"], row["uncategorized"]) == (0.5, 0.5, 0.25)
    write(tmp_path / "typo.jsonl", [{"text": "Tennis", "categories": ["Sprots"]}])
    assert "did you mean 'Sports'" in command("evaluate", "typo.jsonl", "--categories", status=2).stderr
