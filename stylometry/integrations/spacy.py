"""The spaCy component `stylometry`.

spaCy imports this module for every pipeline that it loads, so the rest of the package is imported only on use.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

_ASSIGNED = {"token.tag": "tags", "token.pos": "tags", "token.dep": "parse"}


class StyleComponent:
    """Sets `doc._.style`, a dict from column name to float. It reads the pipeline's annotations and never parses."""

    def __init__(self, nlp: Language, name: str, families: Any) -> None:
        from stylometry.features.core.table import FeatureTable

        self._nlp, self._name = nlp, name
        self._chosen = None if families is None else FeatureTable(families)
        self._allowed: dict[frozenset[str], FeatureTable] = {}
        _add_extension()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        _add_extension()  # the pipeline may have been unpickled in another process
        for batch in minibatch(docs, batch_size):
            for annotations, alike in groupby(batch, self._annotations):
                yield from self._measured(list(alike), annotations)

    def _measured(self, docs: Sequence[Doc], annotations: frozenset[str]) -> Sequence[Doc]:
        from stylometry.features.core.base import Batch
        from stylometry.features.core.selection import default_settings
        from stylometry.features.core.table import FeatureTable
        from stylometry.syntax.assemble import syntax_from_docs
        from stylometry.text.tokenize import tokenize

        table = self._chosen or self._allowed.get(annotations)
        if table is None:
            table = self._allowed[annotations] = FeatureTable(default_settings(annotations))
        texts = [doc.text for doc in docs]
        rows = table.values(Batch(texts, tokenize(texts), lambda _: syntax_from_docs(docs)))
        for doc, row in zip(docs, rows.tolist(), strict=True):
            doc._.style = dict(zip(table.columns, row, strict=True))
        return docs

    def _annotations(self, doc: Doc) -> frozenset[str]:
        from stylometry.syntax.assemble import annotations_of

        if not all(token.is_space for token in doc):
            return annotations_of([doc])
        # A blank doc shows nothing, yet it must get the same keys as the others.
        names = self._nlp.pipe_names
        earlier = names[: names.index(self._name)] if self._name in names else names
        found = {_ASSIGNED.get(what, what) for name in earlier for what in self._nlp.get_pipe_meta(name).assigns}
        return frozenset(found | {"trees"} if found >= {"tags", "parse"} else found)


def _add_extension() -> None:
    """Not on import: a program that never uses this component may have a `style` of its own."""
    if not Doc.has_extension("style"):
        Doc.set_extension("style", default=None)


@Language.factory("stylometry", default_config={"families": None}, assigns=["doc._.style"])
def make_component(nlp: Language, name: str, families: Any) -> StyleComponent:
    """`families` is a list of names or a dict of settings; by default, all that the annotations allow."""
    return StyleComponent(nlp, name, families)
