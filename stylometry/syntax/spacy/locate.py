"""Finding a spaCy pipeline on this machine, and fetching the default one. spaCy itself is not imported."""

import asyncio
import json
import logging
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from stylometry.errors import StylometryError
from stylometry.runtime.cache import cache_folder

DEFAULT_PARSER = "en_core_web_sm"
_SHELF = "parsers"  # in a cache folder
_FETCH_SECONDS = 300  # 13 MB on a slow line


@dataclass(frozen=True)
class Package:
    """A conda package that holds a pipeline."""

    name: str
    version: str
    sha256: str
    channel: str = "conda-forge"

    @property
    def folder_name(self) -> str:
        return f"{self.name}-{self.version}"


PACKAGE = Package(DEFAULT_PARSER, "3.8.0", "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121")


def find_parser(name: str = DEFAULT_PARSER) -> Path:
    """The pipeline's folder: `$STYLOMETRY_PARSER`, an installed package, the cache, or one checked fetch."""
    if chosen := os.environ.get("STYLOMETRY_PARSER"):
        if found := _pipeline_in(Path(chosen).expanduser()):
            return found
        raise StylometryError(
            f"STYLOMETRY_PARSER is {chosen!r}, which holds no spaCy pipeline: "
            "set it to a folder with config.cfg and meta.json, or unset it."
        )
    if found := _installed(name):
        return found
    if name != PACKAGE.name:
        raise StylometryError(
            f"The spaCy pipeline {name!r} is not installed: install it, or set STYLOMETRY_PARSER to its folder."
        )
    # A cache that was filled beforehand may be read-only now, and then it is not `cache_folder()`.
    filled = os.environ.get("STYLOMETRY_CACHE")
    if filled and (found := _pipeline_in(Path(filled, _SHELF, PACKAGE.folder_name))):
        return found
    return download_parser(cache_folder())


def download_parser(cache: Path) -> Path:
    """Put the default pipeline into this cache folder, even if it is also installed, and give its folder."""
    return fetch(PACKAGE, cache / _SHELF)


def version_of(folder: Path) -> str:
    """Such as "en_core_web_sm-3.8.0"."""
    try:
        meta = json.loads((folder / "meta.json").read_bytes())
        return f"{meta['lang']}_{meta['name']}-{meta['version']}"
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, error) from error


def damaged(folder: Path, error: Exception) -> StylometryError:
    return StylometryError(
        f"The spaCy pipeline in {folder} cannot be loaded ({_one_line(error)}): "
        "install it again or, if it is in the cache, delete that folder."
    )


def fetch(package: Package, parent: Path) -> Path:
    """The pipeline's folder under `parent`, fetched unless it is there. It appears whole or not at all."""
    target = parent / package.folder_name
    if _pipeline_in(target):
        return target
    from filelock import FileLock

    try:
        parent.mkdir(parents=True, exist_ok=True)
        with FileLock(parent / f"{package.folder_name}.lock"):
            if not _pipeline_in(target):  # another process may have fetched it while we waited
                _install(package, target)
    except Exception as error:  # py-rattler's errors share no narrower base
        raise StylometryError(
            f"The parser {package.name} could not be fetched from {package.channel} ({_one_line(error)}): "
            "run `stylometry download` with a connection, set STYLOMETRY_PARSER to a copy of it, or use --fast."
        ) from error
    return target


def _install(package: Package, target: Path) -> None:
    logging.getLogger("stylometry").info("Fetching the parser %s from %s, once.", package.name, package.channel)
    prefix = f".{package.folder_name}-"
    for stale in [target, *target.parent.glob(f"{prefix}*")]:  # what a killed run left
        shutil.rmtree(stale, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=target.parent, ignore_cleanup_errors=True) as staging:
        # A thread of its own, because a notebook's thread has an event loop running already.
        thread = ThreadPoolExecutor(1)
        loop = asyncio.new_event_loop()
        task = loop.create_task(_download(package, Path(staging)))
        try:
            thread.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)  # on Ctrl-C, do not wait for the download
            thread.shutdown()
            loop.close()
        Path(staging, "package", "site-packages", package.name, package.folder_name).rename(target)


async def _download(package: Package, staging: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    async with asyncio.timeout(_FETCH_SECONDS):
        wanted = f"spacy-model-{package.name}=={package.version}"
        listed = await Gateway(staging / "index").query([package.channel], ["noarch"], [wanted], recursive=False)
        digest = bytes.fromhex(package.sha256)
        urls = [record.url for records in listed for record in records if record.sha256 == digest]
        if not urls:
            raise ValueError("it lists no package with the expected hash")
        received, _ = await download_and_extract(Client(), urls[0], staging / "package", digest)
    if received != digest:
        raise ValueError("the download has the wrong hash")


def _installed(name: str) -> Path | None:
    spec = find_spec(name) if name.isidentifier() else None
    places = spec.submodule_search_locations if spec else None
    return _pipeline_in(Path(places[0])) if places else None


def _pipeline_in(folder: Path) -> Path | None:
    """`folder` itself, or the pipeline one level down, as in a Python package."""
    for config in [folder / "config.cfg", *sorted(folder.glob("*/config.cfg"), reverse=True)]:
        if os.path.isfile(config) and os.path.isfile(config.with_name("meta.json")):
            return config.parent.absolute()
    return None


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:200] or type(error).__name__
