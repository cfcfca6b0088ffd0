"""From the `families` that a caller names to the settings of a `FeatureSet`."""

from collections.abc import Iterable, Mapping
from typing import Any

from stylometry.errors import UsageError
from stylometry.features.core.featureset import FeatureSet
from stylometry.features.core.registry import family_class

Families = str | Iterable[str] | Mapping[str, Mapping[str, Any] | None]
Settings = dict[str, dict[str, Any]]

# Spelled out, so that a new family does not change the columns that existing programs get.
DEFAULT_FAMILIES = ("shape", "function_words", "diversity", "entropy", "layout", "pos", "dependency", "constituents")
_LEMMA_VIEWS = frozenset({"lemmas", "morphology"})


def settings_of(families: Families) -> Settings:
    """Each family's settings. A string holds names between commas."""
    if isinstance(families, str):
        families = [name.strip() for name in families.split(",") if name.strip()]
    if not isinstance(families, Iterable):
        raise UsageError(f'families must be a list of names, such as ["diversity"], not {families!r}.')
    if isinstance(families, set | frozenset):
        families = sorted(families)
    pairs = families.items() if isinstance(families, Mapping) else [(str(name), None) for name in families]
    settings = {}
    for name, own in pairs:
        family_class(name)
        if not isinstance(own, Mapping | None):
            raise UsageError(f"The settings of the family {name} must be a dict, not {own!r}.")
        settings[name] = dict(own or {})
    if not settings:
        raise UsageError("No feature family is named: name at least one, or leave the choice out.")
    return settings


def default_settings(annotations: frozenset[str] | None = None) -> Settings:
    """The default families, or those of them that a parse with these annotations allows."""
    return {name: {} for name in DEFAULT_FAMILIES if annotations is None or _reads(name) <= annotations}


def feature_set(settings: Settings) -> FeatureSet:
    """A family that needs no fitting gives only its dense columns, unless its settings ask for sparse blocks."""
    return FeatureSet(
        {name: own if family_class(name).needs_fit else {"blocks": {}} | own for name, own in settings.items()}
    )


def annotations_read(features: FeatureSet) -> frozenset[str]:
    """What a parse must hold for these features."""
    views = {block.view for block in features.blocks.values()}
    return frozenset(views & _LEMMA_VIEWS).union(*map(_reads, features.families))


def reads_lemmas(features: FeatureSet) -> bool:
    return bool(annotations_read(features) & _LEMMA_VIEWS)


def _reads(name: str) -> frozenset[str]:
    return getattr(family_class(name), "annotations", frozenset())
