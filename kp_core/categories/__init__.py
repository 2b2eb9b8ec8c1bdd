"""What a document is about: its vector, and from that its categories and sensitive topics."""

from kp_core.categories.taxonomy import Taxonomy, Topic

__all__ = ["Taxonomy", "Topic"]
