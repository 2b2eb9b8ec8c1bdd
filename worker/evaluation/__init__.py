"""What `kp-enrich evaluate` needs besides the measures: labelled files, predictions and plots."""

from worker.evaluation.labelled import Labelled
from worker.evaluation.predictions import Prediction, Predictor, join

__all__ = ["Labelled", "Prediction", "Predictor", "join"]
