"""The spaCy component `stylometry`. spaCy imports this module for every pipeline it loads, so it imports little."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch


class StyleComponent:
    """Sets `doc._.style`, a dict from column name to float."""

    def __init__(self, families: list[str] | None) -> None:
        self.families = families

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        from stylometry.features.transformer import StyleFeatures

        for batch in minibatch(docs, batch_size):
            features = StyleFeatures(self.families).fit(batch)
            for doc, row in zip(batch, features.transform(batch).tolist(), strict=True):
                doc._.style = dict(zip(features.get_feature_names_out(), row, strict=True))
                yield doc


@Language.factory("stylometry", default_config={"families": None}, assigns=["doc._.style"])
def make_component(nlp: Language, name: str, families: list[str] | None) -> StyleComponent:
    if not Doc.has_extension("style"):
        Doc.set_extension("style", default=None)
    return StyleComponent(families)
