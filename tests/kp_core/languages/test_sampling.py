from kp_core import Document
from kp_core.training import sampling


def test_each_language_has_its_own_sample(texts):
    mixed = [Document.of(line) for language in texts for line in texts[language].splitlines()]
    mixed += [Document.of("1234"), Document.of("Linux", language="Swedish")]

    def sizes(*languages):
        return {
            name: own.seen for name, own in sampling.draw(mixed, languages, 200, 0, lambda *_: None).items()
        }

    lines = {language: len(text.splitlines()) for language, text in texts.items()}
    assert sizes() == lines | {"sv": 1}
    assert sizes("ja", "fi", "fr") == {"fr": lines["fr"], "ja": lines["ja"], "fi": 0}
    assert sizes("fr") == {"fr": lines["fr"] + 1}  # With one language, a text without words is taken for it.
