from kp_core import Document, Extractor, warming
from kp_core.ranking.pipeline import _rank


def test_the_second_process_compiles_the_very_kernel_that_extraction_calls():
    Extractor().analyze([Document.of("Heat pumps use less energy than a gas boiler.")])
    called = _rank.signatures
    warming.compile_ranking()
    assert _rank.signatures == called
