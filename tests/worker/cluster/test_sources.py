"""Splicing a member into a source, and out again, changes no other byte."""

import json
import random

import pytest

from worker.cluster import sources

VALUE = {"phrases": ["heat pump", 'a "b" }'], "stamp": "2.a.b"}
SCALARS = ["1.10", "-0", "1e400", "19.90", "1" * 30, "true", "null", '"\\ud800 }"', '"é // /* x"', '"\\\\"']
NAMES = ['"a"', '"_source"', '"found"', '"\\u0062"', '"c.d"', '"\\"ours\\":"', '""']


def random_json(chance, depth=0):
    def spaced(text):
        return "".join([chance.choice(["", "", " ", "\n  ", "\r\n", "\t"]), text, chance.choice(["", " "])])

    if depth and (depth > 3 or chance.random() < 0.6):
        return spaced(chance.choice(SCALARS))
    if depth and chance.random() < 0.4:
        return spaced(f"[{','.join(random_json(chance, depth + 1) for _ in range(chance.randrange(3)))}]")
    names = chance.sample([*NAMES, *(['"ours"'] if depth else [])], chance.randrange(4))
    members = [f"{spaced(name)}:{random_json(chance, depth + 1)}" for name in names]
    return spaced("{" + (",".join(members) or spaced("")) + "}")


def multi_get(*texts):
    head = '{"_index":"i","_id":"\\"_source\\":{","_ignored":["x"],"found":true,"_source":'
    missing = '{"_id":"_source","found":false},{"_id":"3","error":{"root_cause":[{"type":"t"}]}}'
    answers = "".join(f"{head}{text}}}," for text in texts)
    return f'{{"docs":[{answers}{missing}]}}'.encode(errors="surrogateescape")


def read(text):
    [(answer, found), *rest] = sources.read_answers(multi_get(text))
    assert found == text and [it for _, it in rest] == ["", ""]
    return answer["_source"]


def test_any_source_is_read_set_and_given_back_to_the_byte():
    chance = random.Random(1)
    for _ in range(500):
        text = random_json(chance)
        assert read(text) == json.loads(text)
        first = sources.edit(text, read(text), {"ours": {"old": 1}}).decode()
        second = sources.edit(first, read(first), {"ours": VALUE}).decode()
        assert (
            json.loads(second)
            == json.loads(sources.on_one_line(second.encode()))
            == read(text) | {"ours": VALUE}
        )
        assert sources.edit(second, read(second), {"ours": None}).decode() == text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('{"ours":1,"a":1.10}', '{"a":1.10}'),
        ('{"a":1.10 , "ours":{"b":2} ,"c":3}', '{"a":1.10  ,"c":3}'),
        ('{ "\\u006furs":1 }', "{  }"),
        ('{"a":1 /* } */, "ours":2 // "c"\n} /* } */', '{"a":1 /* } */ // "c"\n} /* } */'),
        ('{"a":"\udcff","ours":2}', '{"a":"\udcff"}'),
    ],
)
def test_a_member_is_replaced_wherever_it_stands(text, left):
    assert sources.edit(text, read(text), {"ours": None}) == left.encode(errors="surrogateescape")
    replaced = sources.edit(text, read(text), {"ours": VALUE})
    for each in (replaced, sources.on_one_line(replaced)):
        assert read(each.decode(errors="surrogateescape")) == read(left) | {"ours": VALUE}
