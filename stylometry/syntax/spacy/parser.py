"""The parser: tokens in, `Syntax` out."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stylometry.errors import UsageError
from stylometry.runtime.cache import cache_folder
from stylometry.syntax.arrays import ANNOTATIONS, Syntax
from stylometry.syntax.assemble import syntax_from_parses
from stylometry.syntax.parses import Parse
from stylometry.syntax.spacy.locate import DEFAULT_PARSER, find_parser, version_of
from stylometry.syntax.spacy.parse_cache import FILE_NAME, ParseStore, pack
from stylometry.syntax.spacy.pieces import Cut, cut_text
from stylometry.syntax.spacy.pipeline import load_pipeline, parse_texts, probe_annotations
from stylometry.text.tokens import Tokens

if TYPE_CHECKING:
    from spacy.language import Language

_TASK_CHARACTERS = 200_000  # a few seconds of a worker's time, which is all that an interruption loses
_LEMMAS = frozenset({"lemmas", "morphology"})


class Parser:
    """A spaCy pipeline, loaded on first use and once in each process.

    `lemmas` adds lemmas and morphology, at a cost in speed. `nlp` is a pipeline of the user's own, which is run as it
    is in place of `name`. With `cache`, the parses of a named pipeline are kept on disk.
    """

    def __init__(
        self, name: str = DEFAULT_PARSER, *, lemmas: bool = False, nlp: "Language | None" = None, cache: bool = False
    ) -> None:
        if nlp is not None and not hasattr(nlp, "pipe"):
            raise UsageError(f"nlp is a {type(nlp).__name__}, not a spaCy pipeline: pass what spacy.load returns.")
        self.name, self.lemmas, self.nlp, self.cache = name, lemmas, nlp, cache
        self._folder: Path | None = None
        self._annotations: frozenset[str] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_folder": None}  # on another machine the pipeline lies elsewhere

    @property
    def folder(self) -> Path:
        """Where the named pipeline lies; it is fetched if need be."""
        if self._folder is None:
            self._folder = find_parser(self.name)
        return self._folder

    @property
    def version(self) -> str:
        """Such as "en_core_web_sm-3.8.0"."""
        if self.nlp is None:
            return version_of(self.folder)
        return "{lang}_{name}-{version}".format_map(self.nlp.meta)

    @property
    def annotations(self) -> frozenset[str]:
        """Which keys of `ANNOTATIONS` its parses have."""
        if self._annotations is None:
            if self.nlp is not None:
                self._annotations = probe_annotations(self.nlp)
            elif self.version.startswith(f"{DEFAULT_PARSER}-"):  # cached parses are read without loading spaCy
                self._annotations = frozenset(ANNOTATIONS) if self.lemmas else frozenset(ANNOTATIONS) - _LEMMAS
            else:
                found = probe_annotations(load_pipeline(self.folder, self.lemmas))
                self._annotations = found if self.lemmas else found - _LEMMAS
        return self._annotations

    def require(self) -> None:
        """Make sure that the pipeline is to be had, or raise `StylometryError` with the remedy."""
        if self.nlp is None:
            version_of(self.folder)

    def __call__(self, tokens: Tokens) -> Syntax:
        texts, store = tokens.strings(), self._store()
        keys: Sequence[Any] = [store.key(text) for text in texts] if store else texts
        found = store.get(keys) if store else {}
        wanted = {key: number for number, key in enumerate(keys) if key not in found}
        if wanted:
            cuts = [cut_text(tokens, number, texts[number]) for number in wanted.values()]
            fresh = dict(zip(wanted, self._parse(cuts), strict=True))
            if store:
                store.put({key: pack(parse) for key, parse in fresh.items()})
            found |= fresh
        return syntax_from_parses([found[key] for key in keys], tokens, self.annotations)

    def prefetch(
        self, batches: Iterable[Tokens], jobs: int = 1, progress: Callable[[int, int], None] | None = None
    ) -> None:
        """Parse into the disk cache whatever it lacks. `progress` gets the texts done and the texts to do."""
        store = self._store()
        if store is None:
            return
        wanted: dict[bytes, Cut] = {}
        for tokens in batches:
            texts = tokens.strings()
            keys = [store.key(text) for text in texts]
            known = store.known(keys)
            wanted |= {key: cut_text(tokens, i, texts[i]) for i, key in enumerate(keys) if key not in known}
        tasks = _tasks(wanted)
        if not tasks:
            return
        from joblib import Parallel, delayed

        done = 0
        workers = Parallel(n_jobs=min(jobs, len(tasks)), return_as="generator", batch_size=1)
        for packed in workers(delayed(self._parse_and_pack)(task) for task in tasks):
            store.put(packed)
            done += len(packed)
            if progress:
                progress(done, len(wanted))

    def _store(self) -> ParseStore | None:
        if not self.cache or self.nlp is not None:
            return None
        return ParseStore(cache_folder() / FILE_NAME, self.version + ("+lemmas" if self.lemmas else ""))

    def _parse(self, cuts: Sequence[Cut]) -> list[Parse]:
        nlp = load_pipeline(self.folder, self.lemmas) if self.nlp is None else self.nlp
        return parse_texts(nlp, cuts, lemmas=bool(self.annotations & _LEMMAS))

    def _parse_and_pack(self, task: dict[bytes, Cut]) -> dict[bytes, bytes]:
        return dict(zip(task, map(pack, self._parse(list(task.values()))), strict=True))


def _tasks(wanted: dict[bytes, Cut]) -> list[dict[bytes, Cut]]:
    tasks: list[dict[bytes, Cut]] = []
    size = _TASK_CHARACTERS
    for key, cut in wanted.items():
        if size >= _TASK_CHARACTERS:
            tasks.append({})
            size = 0
        tasks[-1][key] = cut
        size += len(cut.text)
    return tasks
