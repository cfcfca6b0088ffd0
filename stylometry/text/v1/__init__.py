"""Version 1 of the tokeniser, for the models that were trained with it. Its results must never change."""

from collections.abc import Sequence
from functools import cache

from stylometry.text import lexicon
from stylometry.text.normalize import normalize
from stylometry.text.prepare import Prepared, unsplit_tokens
from stylometry.text.v1 import words
from stylometry.text.v1.sentences import split_sentences


@cache
def _lexicon() -> lexicon.Lexicon:
    roles = {
        lexicon.INNER_ABBREVIATION: words.INNER_ABBREVIATIONS,
        lexicon.ABBREVIATION: words.ABBREVIATIONS,
        lexicon.NUMBER_ABBREVIATION: words.NUMBER_ABBREVIATIONS,
        lexicon.SENTENCE_OPENER: words.SENTENCE_OPENERS,
    }
    return lexicon.make_lexicon(roles, version=1)


def prepare(texts: Sequence[str], cleanup: Sequence[str] = ()) -> Prepared:
    """The tokens of `texts` after the named clean-up steps. This version keeps note marks."""
    prepared, _ = unsplit_tokens(normalize(texts), cleanup, _lexicon())
    return prepared.with_sentences(*split_sentences(prepared.tokens, _lexicon()))
