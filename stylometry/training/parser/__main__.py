"""Train the weights of the built-in parser on plain English texts, with spaCy's default pipeline as the teacher.

python -m stylometry.training.parser INPUT... -o FILE.npz [--words-per-input N] [--jobs N]
"""

import argparse
import hashlib
import logging
import random
import sys
from collections.abc import Sequence

from stylometry.errors import StylometryError
from stylometry.io.read.reader import read_source
from stylometry.io.read.records import ReadOptions
from stylometry.io.read.sources import find_sources
from stylometry.io.write.atomic import atomic_write, check_writable
from stylometry.syntax.builtin.weights import weights_to_bytes
from stylometry.syntax.parser import make_parser
from stylometry.text.tokenizer import tokenize
from stylometry.text.tokens import in_chunks
from stylometry.training.parser.examples import Examples, examples_of
from stylometry.training.parser.fit import fit_weights

_log = logging.getLogger("stylometry")


def sample_texts(inputs: Sequence[str], words_per_input: int | None) -> list[str]:
    """Draw about this many words from each input, or all for None, and return the texts in a random order."""
    sample = []
    for path in inputs:
        texts = [record.text or "" for source in find_sources(path) for record in read_source(source, ReadOptions())]
        words = 0
        random.Random(0).shuffle(texts)
        for text in texts:
            if words_per_input is not None and words >= words_per_input:
                break
            sample.append(text)
            words += len(text.split())
    random.Random(1).shuffle(sample)
    return [text for text in sample if text.strip()]


def teacher_examples(texts: Sequence[str], jobs: int) -> list[Examples]:
    """Parse the texts with spaCy. The parses are kept in the cache, so a second run does not parse again."""
    teacher = make_parser(cache=True)
    teacher.prefetch(
        map(tokenize, in_chunks(texts)), jobs, lambda done, total: _log.info("Parsed %d of %d texts.", done, total)
    )
    return [examples_of(tokens, teacher(tokens)) for tokens in map(tokenize, in_chunks(texts))]


def main(arguments: Sequence[str] | None = None) -> None:
    options = argparse.ArgumentParser("python -m stylometry.training.parser", description=__doc__.splitlines()[0])
    options.add_argument("inputs", nargs="+", metavar="INPUT", help="files or folders of texts")
    options.add_argument("-o", "--output", required=True, help="the file of weights to write")
    options.add_argument("--words-per-input", type=int, metavar="N", help="draw about N words from each input")
    options.add_argument("--jobs", type=int, default=1, metavar="N", help="the number of cores for spaCy")
    chosen = options.parse_args(arguments)
    if chosen.jobs < 1:
        options.error("the number of jobs must be 1 or more")
    try:
        check_writable(chosen.output)
        texts = sample_texts(chosen.inputs, chosen.words_per_input)
        _log.info("Training on %d texts of %d words.", len(texts), sum(len(text.split()) for text in texts))
        content = weights_to_bytes(fit_weights(teacher_examples(texts, chosen.jobs)))
        with atomic_write(chosen.output) as file:
            file.write(content)
    except StylometryError as error:
        sys.exit(str(error))
    _log.info("Wrote %s, with the SHA-256 digest %s.", chosen.output, hashlib.sha256(content).hexdigest())


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main()
