"""Ways to disguise or damage a text, for training against them and for testing a model."""

import random
import re
import string
import textwrap
import zlib
from collections.abc import Callable, Sequence

from stylometry.errors import UsageError

_Attack = Callable[[str, random.Random], str]

_WORD = re.compile(r"[^\W\d_]{2,} ?")
_LOOK_ALIKES = dict(zip("aceopxyiABCEHKMOPTX", "асеорхуіАВСЕНКМОРТХ", strict=True))
_WORD_SHARES = (0.01, 0.08)  # each text has a share of its words damaged that is drawn from this range


def seeded(text: str, seed: int, purpose: str) -> random.Random:
    """Chance that depends on the text alone, not on its neighbours, so that parses can be cached."""
    return random.Random(zlib.crc32(f"{purpose}{seed}{text}".encode("utf-8", "surrogatepass")))


def _some_words(change: _Attack) -> _Attack:
    def damage(text: str, chance: random.Random) -> str:
        share = chance.uniform(*_WORD_SHARES)
        return _WORD.sub(lambda word: change(word[0], chance) if chance.random() < share else word[0], text)

    return damage


def _typo(word: str, chance: random.Random) -> str:
    i = chance.randrange(len(word.rstrip()) - 1)
    a, b = word[i], word[i + 1]
    return word[:i] + chance.choice([b + a, a, a + a + b, a + chance.choice(word.rstrip().lower())]) + word[i + 2 :]


def _random_string(word: str, chance: random.Random) -> str:
    return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) + " " + word


def _shorten(text: str, chance: random.Random) -> str:
    cut = text.find(" ", int(len(text) * chance.uniform(0.3, 0.7)))
    return text[:cut] if cut > 0 else text


def _look_alikes(text: str, chance: random.Random) -> str:
    return "".join(_LOOK_ALIKES.get(char, char) if chance.random() < 0.5 else char for char in text)


def _invisible(text: str, chance: random.Random) -> str:
    return "".join(char + chance.choice("\u200b\u200d\u2060\xad") if chance.random() < 0.1 else char for char in text)


def _odd_spaces(text: str, chance: random.Random) -> str:
    return re.sub(" ", lambda _: chance.choice(" \u2002\u2009\u202f"), text)


def _rewrap(text: str, chance: random.Random) -> str:
    wrapper = textwrap.TextWrapper(chance.randint(60, 100), break_long_words=False, break_on_hyphens=False)
    return "\n\n".join(wrapper.fill(paragraph) for paragraph in re.split(r"\n\s*\n", text))


def _curl_quotes(text: str, _: random.Random) -> str:
    opened = re.sub(r"""(?<![^\s(\[])["']""", lambda quote: "“" if quote[0] == '"' else "‘", text)
    return opened.replace('"', "”").replace("'", "’")


ATTACKS: dict[str, _Attack] = {
    "typos": _some_words(_typo),
    "dropped-words": _some_words(lambda word, _: ""),
    "glued-words": _some_words(lambda word, _: word.rstrip()),
    "random-strings": _some_words(_random_string),
    "shorten": _shorten,
    "look-alikes": _look_alikes,
    "invisible": _invisible,
    "odd-spaces": _odd_spaces,
    "rewrap": _rewrap,
    "join-lines": lambda text, _: " ".join(text.split()),
    "curl-quotes": _curl_quotes,
}


def attack(texts: Sequence[str], name: str, seed: int = 0) -> list[str]:
    if name not in ATTACKS:
        raise UsageError(f"There is no attack {name!r}. Choose from: {', '.join(ATTACKS)}.")
    return [ATTACKS[name](text, seeded(text, seed, name)) for text in texts]
