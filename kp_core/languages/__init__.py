"""Languages. Each that has a profile is a module or package here, with a `PROFILE`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from kp_core.languages.profile import Profile
from kp_core.languages.segmenter import Segmenter


def profile_of(language: str) -> Profile:
    """The profile for a two-letter code. A language without one of its own gets an empty one."""
    return _profiles().get(language) or Profile(language)


@cache
def segmenter_of(language: str) -> Segmenter:
    """The segmenter of a language that has one, loaded once. Raises ModelError if it is not installed."""
    make = profile_of(language).segmenter
    assert make is not None
    return make()


@cache
def _profiles() -> dict[str, Profile]:
    modules = (import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__))
    return {module.PROFILE.code: module.PROFILE for module in modules if hasattr(module, "PROFILE")}
