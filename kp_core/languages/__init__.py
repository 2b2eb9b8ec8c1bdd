"""Languages. Each that has a profile is a module or package here, with a `PROFILE`."""

from kp_core.languages import english
from kp_core.languages.profile import Profile

_PROFILES = {"en": english.PROFILE}


def profile_of(language: str) -> Profile:
    """The profile for a two-letter code. A language without one of its own gets an empty one."""
    return _PROFILES.get(language, Profile())
