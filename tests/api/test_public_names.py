"""Every public name has a type, a docstring with its parameters, and an example that runs."""

import ast
import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import stylometry

ROOT = Path(__file__).parents[2]
every_name = pytest.mark.parametrize("name", stylometry.__all__)


@every_name
def test_its_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(getattr(stylometry, name)), {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert attempted and not failed


@every_name
def test_its_docstring_describes_each_parameter(name):
    public = getattr(stylometry, name)
    parameters = [] if name.endswith("Error") else inspect.signature(public).parameters
    headings = re.findall(r"^([\w, ]+?)(?: : .*)?\n    \S", inspect.getdoc(public), re.MULTILINE)
    assert set(parameters) <= {one for heading in headings for one in heading.split(", ")}


@every_name
def test_the_reference_has_it(name):
    assert f"`{name}`" in (ROOT / "docs" / "python.md").read_text(encoding="utf-8")


def test_type_checkers_see_the_same_names_as_programs():
    source = ast.parse(Path(stylometry.__file__).read_text(encoding="utf-8"))
    exported = {
        (node.module, alias.asname)
        for node in ast.walk(source)
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if alias.asname
    }
    assert exported == {(getattr(stylometry, name).__module__, name) for name in stylometry.__all__}


def test_no_message_of_the_library_spells_a_flag():
    """`errors.option` gives a keyword in Python and a flag in the command."""
    flag = re.compile(r"(^|[\s`(])(--(?!nthreads|nworkers)[a-z]|-o\b)")
    for path in Path(stylometry.__file__).parent.rglob("*.py"):
        if path.name == "__main__.py":  # a command of its own, with its own flags
            continue
        strings = [node.value for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Constant)]
        assert not [text for text in strings if isinstance(text, str) and flag.search(text)], path


def test_scoring_imports_no_training_code():
    program = (
        "import sys, stylometry; model = stylometry.load('detect-fast'); model.predict(['A b.']);"
        "stylometry.classify(['A b.'], model=model, explain=True, spans=True);"
        "print([name for name in sys.modules if name.startswith(('stylometry.training', 'pydantic'))])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"
