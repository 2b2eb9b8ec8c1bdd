import numpy as np
import pytest

from kp_core.training.facets.twins import Entry, weaker_twins


def left(labels, cosine, texts=({1, 2}, {2, 3})):
    """Of two labels, the fitter first, whose texts are so alike."""
    centres = np.array([[1, 0], [cosine, np.sqrt(1 - cosine**2)]])
    sidebar = [
        Entry(row, label.lower(), label == label.title(), -row, texts[row], centres[row])
        for row, label in enumerate(labels)
    ]
    return [label for row, label in enumerate(labels) if row not in weaker_twins(sidebar)]


@pytest.mark.parametrize(
    ("labels", "kept"),
    [
        (["Perl module", "Perl"], "Perl"),
        (["Python 3.11", "Python"], "Python"),
        (["eastern Kenya", "Kenya"], "Kenya"),
        (["hard disk", "disk"], "hard disk"),
        (["mail", "email"], "mail"),
        (["gold medal", "gold"], "gold medal"),
    ],
)
def test_a_longer_value_and_its_part_are_twins_only_if_their_texts_are_alike(labels, kept):
    assert left(labels, 0.98) == [kept]
    assert left(labels, 0.8) == labels


@pytest.mark.parametrize("labels", [["Australia", "South Australia"], ["oil", "oil price"], ["bird", "egg"]])
def test_related_things_are_no_twins(labels):
    assert left(labels, 0.99) == labels


def test_a_common_value_stays_beside_a_rare_kind_of_it():
    labels = ["wireless network", "network"]
    assert left(labels, 0.99, ({1}, {*range(10)})) == labels


def test_of_two_values_with_the_same_texts_one_stays_unless_both_are_names():
    same = ({*range(10)}, {*range(9)})
    assert left(["cargo", "Rust"], 0.5, same) == ["Rust"]
    assert left(["chemical element", "atomic number"], 0.5, same) == ["chemical element"]
    assert left(["Sudan", "Darfur"], 1, same) == ["Sudan", "Darfur"]
