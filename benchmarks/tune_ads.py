"""Fit the defaults of `similarity_floor` and `sense_floor` to the word vectors, on the `dev` splits."""

from pathlib import Path

import click

from benchmarks.frame import CACHE, Bench
from benchmarks.suites._ad_quality import DEFAULTS, SENSES, Campaigns, Senses, margin
from kp_core import Extractor

_KEPT = 0.95
"""The share of matches in the right sense that must still count."""


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    """Print each floor's figures on the corpora in DATA, and the values to put in worker/settings.py."""
    bench, extractor = Bench(data, CACHE), Extractor()
    senses, kept = Senses(bench, extractor, "dev"), {}
    for floor in (step / 100 for step in range(5, 31)):
        shares = senses.quality(DEFAULTS._replace(sense=floor))
        kept[floor] = shares[SENSES[0]]
        click.echo(f"sense {floor:.2f}  " + "  ".join(f"{kind} {it:.2f}" for kind, it in shares.items()))
    sense = max((floor for floor, share in kept.items() if share >= _KEPT), default=-1)

    campaigns, margins = Campaigns(bench, extractor, "dev"), {}
    for floor in (step / 100 for step in range(35, 66)):
        found = campaigns.quality(DEFAULTS._replace(similarity=floor, sense=sense))
        margins[floor] = margin(found)
        figures = (f"{name} {fill:.2f} at {precision:.2f}" for name, (fill, precision) in found.items())
        click.echo(f"similarity {floor:.2f}  {'  '.join(figures)}")
    click.echo(f"similarity_floor = {max(margins, key=margins.__getitem__)}\nsense_floor = {sense}")


if __name__ == "__main__":
    main()
