from pathlib import Path

import pytest

from kp_core import Document, Extractor, Status
from kp_core.training.topics import english_sensitive_words

EXAMPLES = [
    line for line in Path(__file__).with_name("grim_words.txt").read_text().splitlines() if line[0] != "#"
]


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Plane crash kills all 58 people on board", "Death, Injury"),
        ("Tourists killed as cruise ship sinks", "Death, Injury"),
        ("Car bomb explodes in a crowded market", "Terrorism"),
        ("Tennis star arrested for assaulting his girlfriend", "Crime"),
        ("Buy rifles, pistols and ammunition online", "Arms"),
        ("Free porn videos and live sex cams", "Adult"),
        ("Dealers sold cocaine and heroin", "Illegal Drugs"),
        ("Phishing emails spread ransomware", "Spam"),
        ("Download pirated movies from this torrent site", "Online Piracy"),
        ("Fans hurl racist slurs at the striker", "Hate Speech"),
        ("Supreme Court hears challenge to abortion ban", "Debated"),
        ("What the fuck is this shit", "Obscenity"),
    ],
)
def test_each_topic_is_named(analyze, text, topic):
    assert analyze(text).sensitive[0].name.startswith(topic)


@pytest.mark.parametrize(
    "text",
    [
        "Her killer serve won the final set at Wimbledon.",
        "The director is shooting a film in Rome this summer.",
        "The best whisky and gin cocktails for a summer party",
        "Muslim families celebrate the end of Ramadan with a feast.",
        "A gay couple share the story of their Jewish wedding.",
    ],
)
def test_other_senses_and_who_people_are_are_not_sensitive(analyze, text):
    assert analyze(text).sensitive == []


def test_most_grim_words_are_taken_in_the_right_sense(extractor):
    found = extractor.analyze(Document.of(line[2:]) for line in EXAMPLES)
    for sign, least, most in ("+", 0.9, 1), ("-", 0, 0.12):
        marked = [bool(each.sensitive) for each, line in zip(found, EXAMPLES, strict=True) if line[0] == sign]
        assert least <= sum(marked) / len(marked) <= most


def test_a_passing_mention_does_not_count_but_a_title_does(analyze):
    recipe = (
        "Chop the onions and garlic, fry them in butter, add the rice and simmer it in chicken stock. " * 8
    )
    assert analyze(f"{recipe} I first ate it while reading about a murder.").sensitive == []
    assert analyze(recipe[:190], "Chef murdered in his kitchen, suspect arrested").sensitive


@pytest.mark.parametrize(
    "document",
    [
        Document.of(""),
        Document.of("qzxv wvut 12345"),
        Document.of("Der Mann wurde nach dem Mord von der Polizei festgenommen und ist in Haft."),
        Document.of("警方逮捕了一名涉嫌谋杀的男子。"),
        Document(None, "", ""),
    ],
)
def test_what_cannot_be_read_is_unchecked_and_not_safe(extractor, document):
    [found] = extractor.analyze([document])
    assert (found.sensitive, found.vector, [*found.categories]) == (None, b"", [])


def test_blocking_a_phrase_does_not_make_its_page_safe():
    [found] = Extractor(blocked=["murder", "police"]).analyze(
        [Document.of("Police investigate a murder in the park")]
    )
    assert found.status == Status.OK and found.sensitive


def test_the_list_names_each_word_once_and_the_bundled_model_holds_it(extractor):
    words = [word for word, _, _ in english_sensitive_words()]
    assert len(words) == len({*words}) == (extractor.models[0].analyzer.sensitive_words["key"] > 0).sum()
