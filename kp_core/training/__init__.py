"""Training: from a corpus to a model folder. Extraction never imports this."""

from kp_core.training.mixed import train_each
from kp_core.training.trainer import train

__all__ = ["train", "train_each"]
