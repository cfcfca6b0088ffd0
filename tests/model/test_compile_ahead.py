import subprocess
import sys

import numba

from stylometry.model.compile_ahead import one_word_tokens
from stylometry.text.tokenizer import tokenize


def test_the_second_process_compiles_for_the_types_that_the_tokeniser_gives():
    assert numba.typeof(one_word_tokens()) == numba.typeof(tokenize(["a"]))


def test_compiling_ahead_leaves_only_the_tokeniser_and_the_last_steps():
    script = """if True:
        from stylometry.model.compile_ahead import compile_backwards
        from stylometry.model.model_file import load_model
        from stylometry.runtime import jit

        def loaded():
            return {(one.py_func.__module__, types) for one in jit._dispatchers for types in one.signatures}

        model = load_model("detect-fast")
        compile_backwards(model)
        before = loaded()
        model.score(["It rains, and so we stay at home."])
        print(*{module.split(".")[1] for module, _ in loaded() - before})
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert not done.returncode, done.stderr
    assert set(done.stdout.split()) <= {"text", "model"}
