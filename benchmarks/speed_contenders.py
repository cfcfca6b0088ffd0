"""One contender of `speed.py` on one JSONL file: `python speed_contenders.py NAME FILE ARGUMENT...`.

It prints a line of JSON. `seconds` is the CPU time of the work itself, after imports, loading and a few texts to warm
up. A contender that reports none is timed as a whole process.
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

Report = dict[str, Any]

WARM_UP_TEXTS = 8
DISGUISED = "A w\u043erd with a look-alike letter."  # its kernel is compiled only when a text has one
SINGLE_ROUNDS = 5
BASELINE_BATCH = 2000
WINDOW = 50
ROBERTA_TOKENS = 512
STEADY_AFTER = 0.3  # of the input: by then every worker has loaded its model


def read(path: str) -> list[dict[str, Any]]:
    with open(path, "rb") as lines:
        return [json.loads(line) for line in lines]


def timed(work: Callable[[list[str]], object], path: str, at_least: float = 0) -> Report:
    texts = [row["text"] for row in read(path)]
    work([DISGUISED, *texts[:WARM_UP_TEXTS]])
    start, rounds = time.process_time(), 0
    while not rounds or time.process_time() - start < at_least:
        work(texts)
        rounds += 1
    return {"seconds": (time.process_time() - start) / rounds}


def warmed(path: str, name: str) -> Any:
    """Our model, after it has judged a few texts."""
    import stylometry
    from stylometry.model.model_file import load_model

    model = load_model(name)
    with open(path, "rb") as lines:
        texts = [json.loads(line)["text"] for line in islice(lines, WARM_UP_TEXTS)]
    for batch in ([DISGUISED], texts):
        stylometry.classify(batch, model=model, jobs=1)
    return model


def output_for(path: str) -> Path:
    return Path(path).with_name("out.jsonl")


def classify(path: str, name: str) -> Report:
    import stylometry

    model = warmed(path, name)
    start = time.process_time()
    stylometry.classify_files(path, output_for(path), model=model, jobs=1)
    return {"seconds": time.process_time() - start}


def single(path: str, name: str) -> Report:
    """The mean CPU time of a text in a call of its own and in one call with all. The ways take turns."""
    import stylometry

    model, texts = warmed(path, name), [row["text"] for row in read(path)]
    rounds = []
    for _ in range(SINGLE_ROUNDS):
        start = time.process_time()
        stylometry.classify(texts, model=model, jobs=1)
        middle = time.process_time()
        for text in texts:
            stylometry.classify([text], model=model)
        rounds.append({"batched": (middle - start) / len(texts), "alone": (time.process_time() - middle) / len(texts)})
    return sorted(rounds, key=lambda times: times["alone"] / times["batched"])[SINGLE_ROUNDS // 2]


def steady(path: str, name: str, jobs: str) -> Report:
    """The share of the input done in a second of wall time, once the run is under way."""
    import stylometry
    from stylometry.runtime.memory import keep_freed

    keep_freed()  # as the command does; the workers would else have it to their advantage
    steps: list[tuple[float, int]] = []
    stylometry.classify_files(
        path,
        output_for(path),
        model=name,
        jobs=int(jobs),
        progress=lambda step: steps.append((time.perf_counter(), step.words)),
    )
    end, total = steps[-1]
    begin, done = [step for step in steps if step[1] <= STEADY_AFTER * total][-1]
    return {"share_per_second": (total - done) / total / (end - begin)}


def stages(path: str, name: str) -> Report:
    from speed_stages import timing_stages

    import stylometry

    model = warmed(path, name)
    with timing_stages(model) as seconds:
        stylometry.classify_files(path, output_for(path), model=model, jobs=1)
    return {"stages": seconds}


def extract(path: str, parser: str | None = None, at_least: str = "0") -> Report:
    import stylometry

    options: dict[str, Any] = {"parser": parser} if parser else {}
    return timed(lambda texts: stylometry.extract(texts, **options), path, float(at_least))


def builtin(path: str, at_least: str) -> Report:
    """From strings, like spaCy, so tokenising is included."""
    from stylometry.syntax.parser import make_parser
    from stylometry.text.tokenizer import tokenize
    from stylometry.text.tokens import in_chunks

    parse = make_parser("builtin")
    return timed(lambda texts: [len(parse(tokenize(chunk)).tags) for chunk in in_chunks(texts)], path, float(at_least))


def diversity(path: str, at_least: str) -> Report:
    import stylometry

    return timed(lambda texts: stylometry.extract(texts, families=["diversity"]), path, float(at_least))


def fit_tfidf(path: str, model: str) -> Report:
    import joblib
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    rows = read(path)
    pipeline = make_pipeline(TfidfVectorizer(ngram_range=(1, 4), max_features=1000), LinearSVC())
    joblib.dump(pipeline.fit([row["text"] for row in rows], [row["label"] == 1 for row in rows]), model)
    return {}


def tfidf(path: str, model: str, output: str) -> Report:
    import joblib
    from scipy.special import expit

    pipeline = joblib.load(model)
    with open(path, "rb") as lines, open(output, "w") as out:
        while rows := [json.loads(line) for line in islice(lines, BASELINE_BATCH)]:
            scores = expit(pipeline.decision_function([row["text"] for row in rows])).tolist()
            out.writelines(
                json.dumps({"id": row["id"], "label": s}) + "\n" for row, s in zip(rows, scores, strict=True)
            )
    return {}


def textdescriptives(path: str) -> Report:
    """As its documentation has it: the stock pipeline, with all of its components."""
    import spacy
    import textdescriptives
    from textdescriptives.components.quality import create_quality_component

    from stylometry.syntax.spacy.locate import find_parser

    nlp = spacy.load(find_parser())
    for name in sorted(textdescriptives.get_valid_metrics() - {"all", "quality"}):
        if f"textdescriptives/{name}" not in nlp.pipe_names:
            nlp.add_pipe(f"textdescriptives/{name}")
    # Made by hand, since newer versions of spaCy refuse this component's default settings.
    name = "textdescriptives/quality"
    quality = create_quality_component(nlp, name, **nlp.get_factory_meta(name).default_config)
    return timed(lambda texts: textdescriptives.extract_df(map(quality, nlp.pipe(texts)), include_text=False), path)


def lexicalrichness(path: str) -> Report:
    """The eight measures that both have."""
    from lexicalrichness import LexicalRichness

    def measures(text: str) -> list[float]:
        peer = LexicalRichness(text)
        found: list[float] = []
        with suppress(ValueError, ZeroDivisionError):  # it raises on a short text
            found += peer.ttr, peer.yulek, peer.simpsond, peer.Maas, peer.mtld()
            found += peer.hdd(), peer.mattr(WINDOW), peer.msttr(WINDOW)
        return found

    return timed(lambda texts: list(map(measures, texts)), path)


def spacy(path: str) -> Report:
    """The tagger and the parser with our settings, in batches of our size."""
    from stylometry.syntax.spacy.locate import find_parser
    from stylometry.syntax.spacy.pipeline import BATCH_CHARACTERS, load_pipeline

    nlp = load_pipeline(find_parser(), False)

    def parse(texts: list[str]) -> int:
        size = max(1, round(BATCH_CHARACTERS * len(texts) / sum(map(len, texts))))
        return sum(len(doc) for doc in nlp.pipe(texts, batch_size=size))

    return timed(parse, path)


def roberta(path: str) -> Report:
    """Every word, in windows of the model's length; one window at a time, so that nothing is padded."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    name = "FacebookAI/roberta-base"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()

    def forward(texts: list[str]) -> None:
        windows = tokenizer(texts, truncation=True, max_length=ROBERTA_TOKENS, return_overflowing_tokens=True)
        with torch.inference_mode():
            for ids in windows["input_ids"]:
                model(torch.tensor([ids]))

    return timed(forward, path)


CONTENDERS: dict[str, Callable[..., Report]] = {
    contender.__name__: contender
    for contender in (
        *(classify, single, steady, stages, extract, builtin, diversity),
        *(fit_tfidf, tfidf, textdescriptives, lexicalrichness, spacy, roberta),
    )
}

if __name__ == "__main__":
    print(json.dumps(CONTENDERS[sys.argv[1]](*sys.argv[2:])))
