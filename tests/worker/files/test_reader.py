import csv
import gzip
import io
import json
import random
import sys
import tracemalloc

import pytest

from kp_core import Fields
from kp_core.errors import InputError
from worker.files import Record, read_documents, read_records, sources

ROWS = [
    {"id": "1", "title": "Café prices", "text": 'Beans, milk; and "foam".\nSecond line.'},
    {"id": "2", "title": "Heat pumps", "text": "They move heat."},
]
JSON_LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


def table(separator=",", header=("id", "title", "text"), rows=ROWS):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows([header, *(row.values() for row in rows)])
    return out.getvalue()


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, content, need=("text",), **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_records([name], need, ["title"], **options))

    return read


SAME = {
    "lines.jsonl": JSON_LINES,
    "windows.JSONL": "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n"),
    "joined.jsonl": JSON_LINES.replace("\n", "\n\ufeff"),
    "array.json": json.dumps(ROWS),
    "pretty.json": json.dumps(ROWS, indent=2),
    "pretty-objects.jsonl": "\n".join(json.dumps(row, indent=1) for row in ROWS),
    "capitals.jsonl": JSON_LINES.replace('"text"', '"Text"').replace('"id"', '"ID"'),
    "packed.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "no-extension": JSON_LINES,
    "commas.csv": table(),
    "semicolons.csv": "\ufeffsep=;\r\n" + table(";"),
    "padded.csv": table().replace("\r\n", "  \r\n"),
    "tabs.tsv": table("\t"),
    "spreadsheet.txt": table("\t"),
    "report.txt": "# Exported on Monday\r\n" + table(header=("id", " title", " text")),
    "report.csv": "Text\r\nExported on Monday,,\r\n,,\r\n" + table() + ",,\r\n \r\n",
    "headings.csv": table(header=("ID", " Title ", "TEXT", "")),
    "joined.csv": table(rows=ROWS[:1]) + table(rows=ROWS[1:]),
}


@pytest.mark.parametrize("name", SAME)
def test_every_way_of_saving_gives_the_same_records(read, name):
    records = read(name, SAME[name])
    assert [record.data for record in records] == ROWS
    assert [record.id for record in records] == ["1", "2"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_other_encodings_are_refused_until_named(read, encoding):
    with pytest.raises(InputError, match=r"a\.csv, line [12]: this is not utf-8 text.*--encoding"):
        read("a.csv", table().encode(encoding))
    assert [record.data for record in read("a.csv", table().encode(encoding), encoding=encoding)] == ROWS


def test_utf_16_as_windows_saves_it_needs_no_naming(read):
    assert [record.data for record in read("a.csv", f"\ufeff{table()}".encode("utf-16-le"))] == ROWS


FAULTS = [
    ("a.jsonl", JSON_LINES + '{"text": "x",}\n', "line 3: not valid JSON: there is a comma before"),
    ("a.jsonl", "# export\n" + JSON_LINES, "line 1: not valid JSON: a record starts with '{', not with '#'"),
    ("a.jsonl", JSON_LINES + '{"text": "cut', "line 3: not valid JSON: unterminated string"),
    ("a.jsonl", '{"text": "x"\n' + JSON_LINES, "line 2: not valid JSON.*starts on line 1"),
    ("a.jsonl", JSON_LINES + "null\n", "line 3: expected a JSON object"),
    ("a.jsonl", '\n{"body": "x"}\n{"n": 1}', "line 2: no record's field is named 'text'; found 'body', 'n'"),
    ("a.jsonl", '{"body": "x"}\n' * 1500, "line 1: no record's field is named 'text'"),
    ("a.jsonl", '{"id": [1], "text": "x"}', "line 1: the id must be"),
    ("a.jsonl", '{"text":' + "[" * 100_000, "line 1: this record is nested too deeply"),
    ("a.jsonl", JSON_LINES.encode() * 500 + b'{"text": "caf\xe9"}\n', "line 1001: this is not utf-8"),
    ("a.json", json.dumps(ROWS)[:-1], "line 1: the list that opens here is never closed"),
    ("a.jsonl.gz", gzip.compress(JSON_LINES.encode())[:-12], "damaged or cut short"),
    ("a.csv", "id;body\n1;x\n", "line 1: no column is named 'text'; found 'id', 'body'"),
    ("a.csv", "id,text\n1,one\n2,two, three\n", "line 3: this row has 3 cells but the header has 2"),
    ("a.csv", "id,text\n1,broken\nline\n", "line 3: this row has 1 cells"),
    ("a.csv", 'id,text\n1,"a\nb"\n2,"open\n3,x\n', "line 4: a cell that opens with a double quote"),
    ("a.csv", "Text,TEXT\na,b\n", "line 1: two columns are named 'text'"),
    ("a.txt", "no mark".encode("utf-16-le"), "line 1: this is not utf-8"),
    ("a.txt", "// export\n" + JSON_LINES, "line 1: not valid JSON"),
    ("a.xlsx", b"PK", "save it as CSV"),
]


@pytest.mark.parametrize(("name", "content", "message"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_fault_names_file_line_and_cause(read, name, content, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        read(name, content)


@pytest.mark.parametrize("text", ["<p>Heat</p>\r\n", "[Update] Pumps", "Text, images and sound", "{x}", ""])
def test_plain_text_is_one_record_as_written(read, text):
    assert read("note.txt", text) == [Record("note.txt", {"text": text}, "note.txt", 1)]


def test_lines_and_lists_fill_the_needed_field(read):
    assert [(r.id, r.line) for r in read("ids", "a\r\n\r\n b \r\n", ["id"], plain="lines")] == [
        ("a", 1),
        ("b", 3),
    ]
    assert [r.id for r in read("ids.json", '[1, "b", {"_id": "c"}]', ["id"])] == ["1", "b", "c"]
    assert [(r.id, r.data["text"]) for r in read("a.csv", "text\nx, y\n")] == [("a.csv#1", "x, y")]


@pytest.mark.parametrize("count", [3, 1000, 1200])
def test_records_before_the_first_with_text_keep_their_place(read, count):
    rows = [{"id": str(number)} for number in range(count)] + ROWS
    assert [record.data for record in read("a.json", json.dumps(rows))] == rows


def test_lines_that_are_hard_to_parse_keep_their_values_and_numbers(read, tmp_path):
    odd = [{"id": 10**30 + 1, "text": "x"}, {"id": "s", "text": "\ud800"}, {"id": "n", "text": float("inf")}]
    rows = [row for hard in odd for row in (*ROWS, hard)]
    records = read("a.jsonl", "".join(json.dumps(row) + "\r\n" for row in rows))
    assert [(record.line, record.data) for record in records] == list(enumerate(rows, 1))
    (tmp_path / "deep.jsonl").write_text(JSON_LINES + '{"text":' + "[" * 1000 + "]" * 1000 + "}\n")
    with pytest.raises(InputError, match="line 3: this record is nested too deeply"):
        list(read_documents(["deep.jsonl"], Fields()))


def test_quotes_in_unquoted_tsv_are_text(read):
    texts = ['"Yes," she said.', '"Open', "plain", 'a 5" disk', '"Open again', "last"]
    records = read("a.tsv", "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)))
    assert [(record.line, record.data["text"]) for record in records] == list(enumerate(texts, 2))


def test_elasticsearch_exports_are_unwrapped(read):
    hit = {"_index": "news", "_id": "7", "_source": {"id": "own", "text": "x"}}
    bulk = json.dumps({"index": {"_index": "news", "_id": "7"}}) + "\n" + json.dumps(hit["_source"])
    for content in (json.dumps(hit), json.dumps({"hits": {"hits": [hit]}}, indent=2), bulk):
        [record] = read("a.json", content)
        assert (record.id, record.data["text"], record.data["_index"]) == ("7", "x", "news")


def test_folders_and_standard_input(tmp_path, monkeypatch):
    for name in ("b/page.HTML", "a.txt", ".git/c.txt", "._a.txt", "logo.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(table().encode()))))
    texts = [document.text for _, document in read_documents([tmp_path, "-"], Fields())]
    assert texts == ["a.txt", "b/page.HTML", ROWS[0]["text"], ROWS[1]["text"]]
    with pytest.raises(InputError, match="typo: no such file"):
        next(read_documents([tmp_path, "typo"], Fields()))


def test_dotted_paths_count_as_found(read):
    assert len(read("a.jsonl", '{"page": [{"body": "x"}]}', ["page.body"])) == 1
    with pytest.raises(InputError, match="found 'page'"):
        read("a.jsonl", '{"page": {"url": "x"}}', ["page.body"])


@pytest.mark.parametrize("cell", ["a b; c", "a b, c", "a b|c|", "a b\r\nc", '["a b", "c"]', "['a b', 'c']"])
def test_a_cell_can_hold_a_list(cell):
    assert Record("1", {"keywords": cell}, "a.csv", 2).strings("keywords") == ["a b", "c"]


def test_values_cut_anywhere_by_the_buffer_survive(read, monkeypatch):
    rng = random.Random(0)
    for _ in range(100):
        monkeypatch.setattr(sources, "_PIECE_CHARACTERS", rng.randint(1, 40))
        rows = [
            {
                "text": "".join(rng.choices('ab "\\\n,]😀\ud800', k=rng.randint(0, 60))),
                "n": [-1.5e-7, None, True],
            }
            for _ in range(5)
        ]
        records = read("a.json", json.dumps(rows, indent=rng.choice([None, 1])))
        assert [record.data for record in records] == rows
    assert [record.line for record in read("a.json", json.dumps(ROWS, indent=1))] == [2, 7]


def test_a_one_line_array_is_streamed(tmp_path):
    path = tmp_path / "big.json"
    path.write_text(json.dumps([{"text": "word " * 2000}] * 3000))
    tracemalloc.start()
    count = sum(1 for _ in read_records([path], ["text"]))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 3000
    assert peak < path.stat().st_size / 4
