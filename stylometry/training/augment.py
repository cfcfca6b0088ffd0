"""Augmentations: crops, damage and splices. Each is fixed by the seed and the text."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from stylometry.errors import StylometryError
from stylometry.features.core.trajectory import MACHINE_WRITTEN
from stylometry.io.read.labels import Example
from stylometry.text.tokenize import tokenize
from stylometry.text.tokens import in_chunks
from stylometry.training.attacks import attack, seeded
from stylometry.training.recipe import Recipe
from stylometry.training.sampling import FEWEST_GROUPS

POSITIONAL = ("continued", "mixed")
_PLENTY = 2000  # texts; with fewer, a long text gives several crops, so that a small set loses nothing
_FEWEST_SENTENCES = 4  # in a text that is spliced
_LONGEST_SPLICE = 24  # sentences
# An edited text draws from this range its chance of cutting a sentence, and of rewriting half of one.
_EDIT_RATES = (0.12, 0.35)


def sentences_of(texts: Sequence[str], cleanup: Sequence[str]) -> Iterator[np.ndarray]:
    """For each text, one row of (begin, end, words) a sentence."""
    for chunk in in_chunks(texts):
        tokens = tokenize(chunk, cleanup)
        starts = tokens.sentence_starts
        words = np.diff(tokens.words_before(starts))
        rows = np.column_stack([tokens.source_begin[starts[:-1]], tokens.source_end[starts[1:] - 1], words])
        yield from (rows[a:b] for a, b in pairwise(tokens.text_sentences))


def augment(examples: Sequence[Example], recipe: Recipe, classes: Sequence[str]) -> list[Example]:
    """The examples as the stack sees them. Their fields are the number of the `original`, and `damaged`."""
    examples = [
        replace(example, group=example.group or f"text {i}", fields={"original": i})
        for i, example in enumerate(examples)
    ]
    examples = _group_repeats(examples)
    if recipe.splices and set(POSITIONAL) & set(classes):
        made = splice(examples, recipe.splices, recipe)
        # Splices alone may make up one of their classes, if the recipe names it and they are enough to fold.
        enough = {name for name in recipe.classes if len({e.group for e in made if e.label == name}) >= FEWEST_GROUPS}
        examples += [example for example in made if example.label in {*classes, *enough}]
    if recipe.edits and "edited" in classes:
        examples += edit(examples, recipe.edits, recipe)
    if recipe.stand_ins and "humanized" in classes:
        examples = _stand_in(examples, recipe)
    if recipe.crops:
        examples = _crop(examples, recipe)
    return [_damage(example, recipe) for example in examples] if recipe.attacks else examples


def _group_repeats(examples: Sequence[Example]) -> list[Example]:
    """A text that occurs twice must not be both trained on and held out."""
    groups: dict[str, str | None] = {}
    return [replace(example, group=groups.setdefault(example.text, example.group)) for example in examples]


def _crop(examples: Sequence[Example], recipe: Recipe) -> list[Example]:
    crops = []
    every = sentences_of([example.text for example in examples], recipe.cleanup)
    for example, sentences in zip(examples, every, strict=True):
        if example.label in POSITIONAL:  # a part of such a text may belong to another class
            crops.append(example)
            continue
        chance = seeded(example.text, recipe.seed, "crop")
        free = [sentences]  # stretches that no crop has taken, the longest last
        for number in range(max(recipe.crops_per_text, _PLENTY // len(examples))):
            left, length = free.pop(), chance.choice(recipe.crops)
            before = np.append(0, np.cumsum(left[:, 2]))
            if number and before[-1] < min(recipe.crops):
                break
            if not number and before[-1] <= length:
                crops.append(example)
                break
            length = min(length, before[-1])
            first = chance.randrange(int(np.searchsorted(before, before[-1] - length, "right")))
            stop = int(np.searchsorted(before, before[first] + length))
            crops.append(replace(example, text=example.text[left[first, 0] : left[stop - 1, 1]]))
            free = sorted([*free, left[:first], left[stop:]], key=lambda rows: rows[:, 2].sum())
    return crops


def _damage(example: Example, recipe: Recipe) -> Example:
    chance = seeded(example.text, recipe.seed, "damage")
    if chance.random() >= recipe.attack_share:
        return example
    text = attack([example.text], chance.choice(recipe.attacks), recipe.seed)[0]
    return replace(example, text=text, fields={**example.fields, "damaged": True})


def splice(examples: Sequence[Example], most: int, recipe: Recipe, *, strangers: bool = False) -> list[Example]:
    """Up to `most` continued and as many mixed texts for each source, from human and machine texts of one group.

    With `strangers`, a human text whose group has no machine text takes one of its genre.
    """
    by_group, by_genre = defaultdict(list), defaultdict(list)
    for example in examples:
        if example.label in MACHINE_WRITTEN:
            by_group[example.group].append(example)
            by_genre[example.genre].append(example)
    pairs = defaultdict(list)
    for human in (example for example in examples if example.label == "human"):
        chance = seeded(human.text, recipe.seed, "splice")
        partners = (human.group and by_group.get(human.group)) or (strangers and by_genre.get(human.genre))
        if partners:
            pairs[human.source].append((chance.random(), human, chance.choice(partners), chance))
    made = []
    for found in pairs.values():
        found = sorted(found, key=lambda pair: pair[0])[: 2 * most]
        every = sentences_of([example.text for pair in found for example in pair[1:3]], recipe.cleanup)
        for i, (_, human, machine, chance) in enumerate(found):
            sides = [[example.text[a:b] for a, b, _ in next(every)] for example in (human, machine)]
            if min(map(len, sides)) >= _FEWEST_SENTENCES:
                made.append(_join(human, sides, "mixed" if i % 2 else "continued", chance))
    return made


def _join(human: Example, sides: Sequence[Sequence[str]], label: str, chance: random.Random) -> Example:
    count = min(*map(len, sides), _LONGEST_SPLICE)
    if label == "continued":
        switches = {chance.randint(max(1, count // 5), max(1, count * 2 // 3))}
    else:
        switches = set(chance.sample(range(1, count), chance.randint(2, min(5, count - 1))))
    side = 0 if label == "continued" else chance.randrange(2)
    text, spans = "", []
    for i in range(count):
        side ^= i in switches
        if side:
            spans.append((len(text), len(text) + len(sides[1][i])))
        text += sides[side][i] + " "
    return replace(human, text=text.rstrip(), label=label, machine_spans=tuple(spans))


def edit(examples: Sequence[Example], most: int, recipe: Recipe) -> list[Example]:
    """Up to `most` machine texts of each source with sentences cut, and others finished in a person's words.

    Real edited texts come from few corpora, so a model would learn their genre, not that they are nearly a machine's.
    """
    humans, machines = defaultdict(list), defaultdict(list)
    for example in examples:
        if example.label == "human":
            humans[example.genre].append(example)
        elif example.label == "machine":
            machines[example.source].append(example)
    made = []
    for own in machines.values():
        chances = [(seeded(example.text, recipe.seed, "edit"), example) for example in own if humans[example.genre]]
        chosen = sorted(chances, key=lambda pair: pair[0].random())[:most]
        texts = [text for chance, one in chosen for text in (one.text, chance.choice(humans[one.genre]).text)]
        every = (
            [text[a:b] for a, b, _ in rows]
            for text, rows in zip(texts, sentences_of(texts, recipe.cleanup), strict=True)
        )
        for chance, example in chosen:
            machine, human, kept, rate = next(every), next(every), [], chance.uniform(*_EDIT_RATES)
            for sentence in machine:
                draw = chance.random()
                if draw < rate and human:
                    ours, theirs = sentence.split(" "), chance.choice(human).split(" ")
                    kept.append(" ".join(ours[: len(ours) // 2] + theirs[len(theirs) // 2 :]))
                elif draw < 1 - rate:
                    kept.append(sentence)
            if kept and kept != machine:
                made.append(replace(example, text=" ".join(kept), label="edited", machine_spans=None))
    return made


def _stand_in(examples: Sequence[Example], recipe: Recipe) -> list[Example]:
    """The examples, with a share of the machine texts called humanized in each source that has none of those.

    A machine's rewrite of a machine text reads much like any machine text. Without these, a model takes the genres of
    the few humanized corpora for the class, and misses it in all others.
    """
    covered = {example.source for example in examples if example.label == "humanized"}

    def drawn(example: Example) -> bool:
        free = example.label == "machine" and example.source not in covered
        return free and seeded(example.text, recipe.seed, "stand in").random() < recipe.stand_ins

    taken = [drawn(example) for example in examples]
    if any(taken) and sum(taken) == sum(example.label == "machine" for example in examples):
        raise StylometryError(f"stand_ins = {recipe.stand_ins:g} leaves no machine text. Give a smaller share.")
    return [
        replace(example, label="humanized") if own else example for example, own in zip(examples, taken, strict=True)
    ]
