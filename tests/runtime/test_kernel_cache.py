"""Each test runs a tiny copy of the package, whose one kernel reads a constant through two other modules."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import stylometry

KERNEL = """
from stylometry import middle
from stylometry.runtime.jit import kernel

@kernel
def answer():
    return middle.twice()
"""
MIDDLE = """
from stylometry.constants import (
    VALUE,
)
from stylometry.runtime.jit import kernel

@kernel
def twice():
    return 2 * VALUE
"""
# The owner of the tests may be root, who can write everywhere, so the refusal is played here.
RUN = """
import os, sys, tempfile
real = tempfile.TemporaryFile
def refusing(dir):
    if str(dir) == os.environ.get("READ_ONLY"):
        raise PermissionError
    return real(dir=dir)
tempfile.TemporaryFile = refusing
import platformdirs, pathlib
platformdirs.user_cache_path = lambda *_, **__: pathlib.Path("home-cache").absolute()
from stylometry.runtime.jit import before_compiling
from stylometry.top import answer
compiled = []
before_compiling.set(lambda: compiled.append(True))
print(answer(), "compiled" if compiled else "cached")
"""


class Install:
    def __init__(self, folder):
        self.folder, self.package, self.cache = folder, folder / "stylometry", folder / "cache"
        shutil.copytree(Path(stylometry.__file__).with_name("runtime"), self.package / "runtime")
        for name, source in {"__init__": "", "top": KERNEL, "middle": MIDDLE}.items():
            (self.package / f"{name}.py").write_text(source)
        self.set_constant(1)

    def set_constant(self, value):
        (self.package / "constants.py").write_text(f"VALUE = {value}\n")

    def run(self, **variables):
        environment = os.environ | {"STYLOMETRY_CACHE": str(self.cache)} | variables
        done = subprocess.run(
            [sys.executable, "-c", f"import sys; sys.dont_write_bytecode = True\n{RUN}"],
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert not done.returncode, done.stderr
        return done.stdout.strip()


@pytest.fixture
def install(tmp_path):
    install = Install(tmp_path)
    assert install.run() == "2 compiled"
    return install


def test_an_edit_in_an_imported_module_reaches_the_kernel_and_old_builds_do_not_pile_up(install):
    assert install.run() == "2 cached"
    (install.cache / "kernels-0.1.0").mkdir()
    removed_kernel = install.cache / "kernels" / "gone.kernel-0123"
    removed_kernel.mkdir()
    os.utime(removed_kernel, (0, 0))
    for value in (2, 3, 4):
        install.set_constant(value)
        assert install.run() == f"{2 * value} compiled"
    assert [folder.name for folder in install.cache.iterdir()] == ["kernels"]
    assert len(list(install.cache.glob("kernels/*"))) == 3


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_compiled_again(install, pattern):
    for file in install.cache.glob(f"kernels/*/{pattern}"):
        data = bytearray(file.read_bytes())
        data[len(data) // 2] ^= 0xFF
        file.write_bytes(data)
    assert install.run() == "2 compiled"
    assert install.run() == "2 cached"


def test_a_read_only_cache_is_used_and_left_as_it_is(install):
    before = {file: file.stat().st_mtime_ns for file in install.cache.rglob("*")}
    assert install.run(READ_ONLY=str(install.cache)) == "2 cached"
    install.set_constant(5)
    assert install.run(READ_ONLY=str(install.cache)) == "10 compiled"
    assert before == {file: file.stat().st_mtime_ns for file in install.cache.rglob("*")}


def test_kernels_run_as_plain_python_when_numba_is_switched_off(install):
    assert install.run(NUMBA_DISABLE_JIT="1").startswith("2 ")


def test_processes_that_start_together_compile_a_kernel_once(tmp_path):
    install = Install(tmp_path)
    with ThreadPoolExecutor(3) as threads:
        outputs = list(threads.map(lambda _: install.run(NUMBA_DEBUG_CACHE="1"), range(3)))
    assert all(output.splitlines()[-1].startswith("2 ") for output in outputs)
    assert sum(output.count("data saved") for output in outputs) == 1
    assert install.run() == "2 cached"
