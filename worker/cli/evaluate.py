"""`kp-enrich evaluate`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kp_core import Document, Taxonomy
from worker.cli.flags import EXTRACTION, FIELDS, with_settings
from worker.cli.output import print_json
from worker.cli.reading import file_options, files_or_input, index_or_defaults, load_extractor
from worker.files import Record, read_records
from worker.settings import Settings

if TYPE_CHECKING:
    from kp_core.evaluation import Estimate, Score
    from worker.evaluation import Prediction

Judged = Iterator[tuple[list[str], Sequence["Prediction"]]]
"""Each document's labels, with its prediction under each α."""


class _Numbers(click.ParamType):  # type: ignore[type-arg]
    name = "list"

    def __init__(self, number: Any) -> None:
        self._number = number

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> list[Any]:
        return sorted({self._number.convert(item.strip(), param, ctx) for item in value.split(",")})


@click.command()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option("--labels-field", help="Field with the labels.  [default: keyphrases, subjects or categories]")
@click.option("--split", help="Score only the records whose field `split` has this value.")
@click.option(
    "--cutoffs",
    type=_Numbers(click.IntRange(1, 1000)),
    default="5,10,15",
    show_default=True,
    help="Numbers of phrases to score.",
)
@click.option("--sweep-alpha", type=_Numbers(click.FloatRange(0, 1)), help="Score each α, as in 0,0.5,1.")
@click.option("--predictions", metavar="FILE", help="Score these lines of `extract`, or another tool's.")
@click.option("--facets", is_flag=True, help="Score facets against subjects, instead of keyphrases.")
@click.option("--categories", is_flag=True, help="Score categories against their names or IDs instead.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Seed of the bootstrap.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list instead of a table.")
@click.option(
    "--plot", type=click.Path(dir_okay=False, path_type=Path), help="Also draw a .png or .svg file."
)
@file_options
@with_settings(*FIELDS, *EXTRACTION, "index", "concurrency")
def evaluate(
    files: tuple[str, ...],
    labels_field: str | None,
    split: str | None,
    cutoffs: list[int],
    sweep_alpha: list[float] | None,
    predictions: str | None,
    facets: bool,
    categories: bool,
    seed: int,
    as_json: bool,
    plot: Path | None,
    settings: Settings,
    **reading: Any,
) -> None:
    """Score keyphrases against the labels in files.

    Gives precision, recall and F1 in per cent, micro and macro, with 95% bootstrap intervals. Phrases
    match when their lower-cased, Porter-stemmed words are equal.
    """
    if predictions and sweep_alpha:
        raise click.UsageError("--sweep-alpha extracts by itself, so it cannot score --predictions.")
    if facets and categories:
        raise click.UsageError("Score --facets or --categories, not both.")
    scored = "facets" if facets else "categories" if categories else "keyphrases"
    if plot and scored != "keyphrases":
        raise click.UsageError(f"--plot draws the scores of keyphrases, not of --{scored}.")

    from kp_core.evaluation import Tally
    from worker.evaluation import Labelled, join, plots

    figure = plots.new_figure() if plot else None
    index = index_or_defaults(settings)
    labelled = Labelled(labels_field or ("subjects" if facets else scored), split)
    need = [labelled.field] if predictions else index.text_fields
    want = [*index.source_fields, labelled.field, "split"]
    picked = labelled.pick(read_records(files_or_input(files), need, want, **reading))
    alphas: Sequence[float | None] = [None]
    judged: Judged
    if predictions:
        found = read_records([predictions], [scored])
        judged = ((labels, [prediction]) for labels, prediction in join(picked, found))
    else:
        alphas = swept = sweep_alpha or [index.options.alpha]
        judged = _extract(picked, settings, swept, cutoffs if scored == "keyphrases" else [])

    if facets or categories:
        results = [*_shares([*judged], alphas, None if facets else index.options.taxonomy or Taxonomy.iab())]
    else:
        tallies = [Tally(cutoffs) for _ in alphas]
        for labels, runs in judged:
            for tally, prediction in zip(tallies, runs, strict=True):
                tally.add(labels, prediction.phrases, prediction.longer)
        scores = {alpha: tally.scores(seed=seed) for alpha, tally in zip(alphas, tallies, strict=True)}
        results = [_result(alpha, len(tallies[0]), score) for alpha in alphas for score in scores[alpha]]
    _print(results, as_json, swept=len(alphas) > 1)
    if labelled.unlabelled:
        click.echo(f"Left out {labelled.unlabelled:,} records without {labelled.field}.", err=True)
    if plot and figure:
        if len(alphas) > 1:
            plots.f1_by_alpha(figure.subplots(), {alpha or 0: each for alpha, each in scores.items()})
        else:
            name = "predictions" if predictions else index.options.method
            plots.precision_recall(figure.subplots(), {name: scores[alphas[0]]})
        plots.save(figure, plot)


def _extract(
    picked: Iterable[tuple[list[str], Record]],
    settings: Settings,
    alphas: Sequence[float],
    cutoffs: list[int],
) -> Judged:
    from worker.evaluation import Predictor
    from worker.files.batches import map_batches

    index = index_or_defaults(settings)
    extractor = load_extractor(index)
    predictors = [Predictor(extractor.replace(alpha=alpha), cutoffs) for alpha in alphas]

    def job(batch: list[tuple[list[str], Document]]) -> list[tuple[list[str], Sequence["Prediction"]]]:
        labels, documents = zip(*batch, strict=True)
        runs = [predictor.predict(documents) for predictor in predictors]
        return list(zip(labels, zip(*runs, strict=True), strict=True))

    fields = index.fields
    documents = ((labels, record.document(fields)) for labels, record in picked)
    for batch in map_batches(job, documents, settings.concurrency):
        yield from batch


def _shares(
    judged: list[tuple[list[str], Sequence["Prediction"]]],
    alphas: Sequence[float | None],
    taxonomy: Taxonomy | None,
) -> Iterator[dict[str, Any]]:
    """The quality of the categories in a taxonomy or, without one, of the facets."""
    from kp_core.evaluation import category_quality, facet_quality

    for run, alpha in enumerate(alphas):
        quality = (
            category_quality(((labels, runs[run].categories) for labels, runs in judged), taxonomy)
            if taxonomy
            else facet_quality((labels, runs[run].facets) for labels, runs in judged)
        )
        yield {"alpha": alpha, "documents": len(judged), **quality._asdict()}


def _result(alpha: float | None, documents: int, score: "Score") -> dict[str, Any]:
    estimates: dict[str, Estimate] = {"precision": score.precision, "recall": score.recall, "f1": score.f1}
    return {
        "alpha": alpha,
        "documents": documents,
        "average": score.average,
        "cutoff": score.cutoff,
        **{name: estimate.value for name, estimate in estimates.items()},
        "intervals": {name: [estimate.low, estimate.high] for name, estimate in estimates.items()},
    }


def _print(results: list[dict[str, Any]], as_json: bool, swept: bool) -> None:
    if as_json:
        return print_json(results)

    from worker.cli.tables import table

    def cell(result: dict[str, Any], name: str) -> str:
        if interval := result.get("intervals", {}).get(name):
            return f"{result[name]:4.1f} ({interval[0]:.1f}–{interval[1]:.1f})"
        return (
            f"{result[name]:.2f}"
            if isinstance(result[name], float) and name != "alpha"
            else str(result[name])
        )

    names = [
        name for name in results[0] if name not in ("documents", "intervals") and (swept or name != "alpha")
    ]
    results = sorted(results, key=lambda result: (result.get("average") == "macro", result.get("cutoff")))
    click.echo(
        table(
            [name.replace("_", " ").capitalize() for name in names],
            ([cell(r, n) for n in names] for r in results),
        )
    )
    intervals = "; per cent, with 95% intervals" if "intervals" in results[0] else ""
    return click.echo(f"{results[0]['documents']:,} documents{intervals}.")
