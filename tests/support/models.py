"""Real text and quickly made models, for the tests of files and of the registry."""

import random
from datetime import datetime, timedelta
from importlib.metadata import distribution

import numpy as np

from kp_core.model import Model


def news():
    """The 300 articles that gensim ships."""
    file = distribution("gensim").locate_file("gensim/test/test_data/lee_background.cor")
    return file.read_text(encoding="utf-8").splitlines()


def german():
    """Model-written sentences over made-up compounds, enough of them to train on."""
    draws = random.Random(0)
    firsts = "Stadt Land Wasser Haus Wald Berg Dorf Garten Markt Hafen Winter Sommer"
    firsts += " Holz Stein Kinder Auto Post Bahn Zoll Wein"
    heads = "Brücke Straße Schule Kirche Firma Halle Mauer Karte Reise Anlage Gruppe Steuer Regel"
    heads += " Grenze Küche Lampe Maschine Woche Bank Tür Uhr Wand Insel"
    heads += " Blume Tasche Farbe Pumpe Leitung Zeitung Wohnung"
    nouns = [first + head.lower() for first in firsts.split() for head in heads.split()] + heads.split()
    frames = [
        "Die {} baut eine neue {} über der {}.",
        "Viele Leute freuen sich auf die {}, weil die {} mit der {} kürzer wird.",
        "Für die {} bleibt die alte {} jedoch gesperrt, aber die {} ist schon fertig.",
        "Im nächsten Jahr soll die {} höher sein als die {} und die {}.",
    ]
    return [" ".join(frame.format(*draws.sample(nouns, 3)) for frame in frames) for _ in range(220)]


def variant(folder, seed, **info):
    """The bundled model with other saliences, and so another ID and other scores."""
    model = Model.bundled()
    noise = np.random.default_rng(seed).uniform(0.1, 10, model.corpus.salience.shape)
    corpus = model.corpus._replace(salience=(model.corpus.salience * noise).astype(np.float32))
    return Model.save(folder, model.info | info, model.analyzer, corpus, model.vocabulary)


def dated_news():
    """The stories as sources with a made-up `section`, `date` and `views`. The first is the newest."""
    for number, text in enumerate(news()):
        section = "sport" if "cricket" in text else "world" if "Afghan" in text else "home"
        date = datetime(2001, 12, 31, 23) - timedelta(hours=3 * number)
        yield {"text": text, "section": section, "date": date.isoformat(), "views": number + 4}
