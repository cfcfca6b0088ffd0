"""The families and recipes of the `lm` extra, on the real models, which are downloaded on first use."""

import json
import sys

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import jensenshannon
from scipy.special import expit

import stylometry
from stylometry.errors import StylometryError
from stylometry.features.core.pretrained import read_cached
from stylometry.features.families import lm
from stylometry.features.families.embedding import DEFAULT_ENCODER, Embedding
from stylometry_cli.main import run

torch = pytest.importorskip("torch", reason="needs the lm extra")
transformers = pytest.importorskip("transformers", reason="needs the lm extra")

SMALL, LARGER = lm.DEFAULT_MODELS
TEXT = "The ferry left at dawn, as it always did, and nobody on the quay thought to wave. It was back by noon."


def plain_pass(name, ids):
    with torch.no_grad():
        output = transformers.AutoModelForCausalLM.from_pretrained(name)(ids[None], labels=ids[None])
    return output.loss.item(), output.logits[0, :-1].double()


def ids_of(text):
    return transformers.AutoTokenizer.from_pretrained(SMALL)(text, return_tensors="pt").input_ids[0]


def row_of(text, family, **settings):
    return stylometry.extract([text], {family: settings}).iloc[0]


def test_lm_agrees_with_plain_transformers():
    ids, entropy = ids_of(TEXT), torch.nn.functional.cross_entropy
    (loss, p), (second_loss, q) = plain_pass(SMALL, ids), plain_pass(LARGER, ids)
    series = {"cross_entropy": entropy(q, p.softmax(1), reduction="none")}
    series["divergence"] = jensenshannon(p.softmax(1), q.softmax(1), axis=1) ** 2
    for prefix, logits in (("", p), ("second_", q)):
        series[f"{prefix}surprisal"] = entropy(logits, ids[1:], reduction="none")
        series[f"{prefix}backward"] = entropy(logits, ids[:-1], reduction="none")
        series[f"{prefix}entropy"] = torch.distributions.Categorical(logits=logits).entropy()
        ranks = (logits.argsort(1, descending=True) == ids[1:, None]).nonzero()[:, 1] + 1
        series[f"{prefix}log_rank"] = ranks.log()
    expected = {"lm.binoculars": second_loss / series["cross_entropy"].mean().item()}
    moments = {"mean": np.mean, "variance": np.var, "skewness": stats.skew, "kurtosis": stats.kurtosis}
    for name, values in series.items():
        values = np.array(values.tolist())
        for order, part in enumerate(["", "diff_", "diff2_"]):
            expected |= {f"lm.{name}_{part}{key}": of(np.diff(values, order)) for key, of in moments.items()}
        expected |= {f"lm.{name}_{of.__name__}": of(values) for of in (np.min, np.median, np.max)}
    actual = row_of(TEXT, "lm")
    assert actual.to_dict() == pytest.approx(expected, rel=2e-3, abs=2e-3)
    assert actual["lm.surprisal_mean"] == pytest.approx(loss, abs=1e-4)


def test_a_long_text_goes_through_in_windows_that_score_each_token_once():
    ids, surprisals = ids_of(TEXT), lm.Lm([SMALL], window=16).measure_tokens(TEXT)[0]
    assert 16 < len(ids) <= 28 and len(surprisals) == len(ids) - 1
    assert surprisals[:15].mean() == pytest.approx(plain_pass(SMALL, ids[:16])[0], abs=1e-4)
    later = torch.nn.functional.cross_entropy(plain_pass(SMALL, ids[12:])[1], ids[13:], reduction="none")
    assert surprisals[15:] == pytest.approx(later[3:].numpy(), abs=1e-3)


def test_a_folder_works_and_its_model_s_own_limit_holds(tmp_path):
    config = transformers.GPT2Config(n_positions=32, n_embd=8, n_layer=1, n_head=1)
    transformers.GPT2LMHeadModel(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(SMALL).save_pretrained(tmp_path)
    text = " ".join([TEXT] * 5)
    guessing = np.log(config.vocab_size)  # its weights are random
    assert row_of(text, "lm", models=[str(tmp_path)])["lm.entropy_mean"] == pytest.approx(guessing, abs=0.05)
    embedded = row_of(text, "embedding", model=str(tmp_path))
    assert len(embedded) == 8 and np.linalg.norm(embedded) == pytest.approx(1)


def test_embedding_agrees_with_plain_transformers_whole_and_in_windows():
    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULT_ENCODER)
    encoder = transformers.AutoModel.from_pretrained(DEFAULT_ENCODER)
    opening, *ids, closing = tokenizer(TEXT).input_ids
    for window, parts in ((256, [ids]), (16, [ids[:14], ids[14:]])):
        with torch.no_grad():
            states = [encoder(torch.tensor([[opening, *part, closing]])).last_hidden_state[0] for part in parts]
        mean = torch.cat(states).mean(0)
        actual = row_of(TEXT, "embedding", window=window).to_numpy()
        assert actual == pytest.approx((mean / mean.norm()).numpy(), abs=1e-5)


def test_values_do_not_depend_on_neighbours_and_are_nan_where_undefined():
    table = stylometry.extract(["", "Yes", TEXT[:40], "Yes no", "\u200b"], ["lm", "embedding"])
    assert table.iloc[2].equals(stylometry.extract([TEXT[:40]], ["lm", "embedding"]).iloc[0].rename(2))
    assert table.iloc[[0, 4]].isna().all(axis=None) and table.filter(like="lm.").iloc[1].isna().all()
    assert table["lm.surprisal_mean"][3] > 0 and np.isnan(table["lm.surprisal_variance"][3])


def test_the_cache_of_a_pair_also_serves_each_of_the_two(tmp_path, monkeypatch):
    monkeypatch.setattr("stylometry.runtime.disk_cache.cache_folder", lambda: tmp_path)
    alone, pair = row_of(TEXT, "lm", models=[LARGER]), row_of(TEXT, "lm", cache=True)
    monkeypatch.setattr(lm, "token_measures", None)
    assert row_of(TEXT, "lm", cache=True).equals(pair)
    assert row_of(TEXT, "lm", models=[LARGER], cache=True).equals(alone)


def test_cached_embeddings_are_reused_until_the_model_changes(tmp_path, monkeypatch):
    monkeypatch.setattr("stylometry.runtime.disk_cache.cache_folder", lambda: tmp_path)
    first, family = row_of(TEXT, "embedding", cache=True), Embedding()
    assert read_cached(family, [DEFAULT_ENCODER], family.window, TEXT).tolist() == first.tolist()
    assert read_cached(family, [DEFAULT_ENCODER], 16, TEXT) is None
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: "snapshots/newer/config.json")
    assert read_cached(family, [DEFAULT_ENCODER], family.window, TEXT) is None


def test_what_cannot_be_used_is_named_in_one_line(tmp_path):
    with pytest.raises(StylometryError, match=r"\AThe pretrained model .* cannot be loaded: .* its tokenizer\.\Z"):
        row_of(TEXT, "lm", models=[str(tmp_path)])
    with pytest.raises(StylometryError, match="split text differently"):
        row_of(TEXT, "lm", models=[SMALL, DEFAULT_ENCODER])


@pytest.mark.parametrize("name", ["diveye", "sun", "log-aid", "binoculars", "ostrower", "marchitan", "kumar"])
def test_a_recipe_trains_saves_loads_classifies_and_explains(name, tmp_path, monkeypatch, capsys, make_text):
    rows = [
        {"text": make_text(style, i, 1, 1)[:45], "label": style} for i in range(8) for style in ("human", "machine")
    ]
    data, model = tmp_path / "texts.jsonl", tmp_path / "model.zip"
    data.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert run(["train", str(data), "--recipe", name, "-o", str(model), "--jobs", "2"]) == 0
    results = stylometry.classify([row["text"] for row in rows[:2]], model=model, explain=True)
    for result in results:
        total = result.baseline + sum(item["contribution"] for item in result.evidence)
        assert expit(total) == pytest.approx(result.score, abs=1e-3)
    assert results[0].score <= results[1].score
    monkeypatch.setitem(sys.modules, "torch", None)
    assert run(["models", str(model)]) == 0
    assert run(["classify", str(data), "--model", str(model)]) == 1
    assert "pip install '.[lm]'" in capsys.readouterr().err
