"""Version 1 of `shape`, for the models that were trained with it. It differs only in how it counts syllables."""

import numpy as np

from stylometry.features.families.shape import Shape
from stylometry.features.families.shape.syllables import MAX_SYLLABLES
from stylometry.runtime.jit import kernel
from stylometry.text.tokens import WORD, Tokens, encode

_LAST_CODE = 255  # it stands for all higher code points too
_IS_VOWEL = np.zeros(_LAST_CODE + 1, np.int64)
_IS_VOWEL[encode("aeiouyàáâäèéêëìíîïòóôöùúûü")] = 1
_BEFORE_SPOKEN_ED = tuple(map(ord, "td"))  # "wanted", "needed"
_BEFORE_SPOKEN_ES = tuple(map(ord, "scghxz"))  # "places", "boxes"
_A, _D, _E, _L, _S, _Z = map(ord, "adelsz")


class ShapeV1(Shape):
    version = 1

    @staticmethod
    def count_syllables(tokens: Tokens) -> np.ndarray:
        first = tokens.type_tokens
        return _count(tokens.lower, tokens.begin[first], tokens.end[first], tokens.kind[first] == WORD, _IS_VOWEL)


@kernel
def _count(
    codes: np.ndarray, begin: np.ndarray, end: np.ndarray, is_plain_word: np.ndarray, is_vowel: np.ndarray
) -> np.ndarray:
    """Each run of vowels is a syllable, except a silent final -e, -es or -ed."""
    counts = np.zeros(len(begin), np.int32)
    for word in range(len(begin)):
        syllables = last = second = third = fourth = 0  # the letters, from the end
        has_latin = False
        for i in range(begin[word], end[word]):
            last, second, third, fourth = min(int(codes[i]), _LAST_CODE), last, second, third
            syllables += is_vowel[last] & (1 - is_vowel[second])
            has_latin |= (last >= _A) & (last <= _Z)
        vowel, before, earlier = (second, third, fourth) if last in (_S, _D) else (last, second, third)
        spoken = before == _L and earlier != _L and not is_vowel[earlier]  # "table"
        spoken |= (last == _D and before in _BEFORE_SPOKEN_ED) or (last == _S and before in _BEFORE_SPOKEN_ES)
        syllables -= vowel == _E and not is_vowel[before] and not spoken
        if has_latin and is_plain_word[word]:
            counts[word] = min(max(syllables, 1), MAX_SYLLABLES)
    return counts
