"""The version string that tells one spaCy pipeline from another, in model files and in the cache of parses."""

import hashlib
from pathlib import Path

from stylometry.syntax.spacy.locate import DEFAULT_PARSER, declared_version, default_folders, load_error

# `files_digest` of `locate.PACKAGE`, so that a copy of it in any folder has the same version.
_PINNED_DIGEST = "71b96772579b4e55cfda794a9edb16a8d09d96bf4b8c3d3abe00f6804c93a87d"
_DIGEST_LENGTH = 12  # hexadecimal digits; enough to tell one user's pipelines apart


def version_of(folder: Path) -> str:
    """Return "en_core_web_sm-3.8.0" for the default pipeline, and the like of "en_pipeline-0.0.0+1a2b..." for others.

    The digest of the files is needed because a pipeline that a user trains or edits often keeps its declared version.
    """
    declared = declared_version(folder)
    return declared if is_published_default(folder) else with_digest(declared, files_digest(folder))


def with_digest(declared: str, digest: str) -> str:
    """Join a declared version and a hexadecimal digest into one version string."""
    return f"{declared}+{digest[:_DIGEST_LENGTH]}"


def is_published_default(folder: Path) -> bool:
    """Return whether the folder holds the default pipeline as published: installed, fetched, or an exact copy."""
    if not declared_version(folder).startswith(f"{DEFAULT_PARSER}-"):
        return False
    return folder in default_folders() or files_digest(folder) == _PINNED_DIGEST


def files_digest(folder: Path) -> str:
    """Hash the names and contents of the folder's files. Hidden files and Python's bytecode are left out."""
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    digest = hashlib.sha256()
    try:
        for name in sorted(files):
            if not any(part.startswith(".") or part == "__pycache__" for part in name.split("/")):
                with files[name].open("rb") as file:
                    digest.update(ascii(name).encode() + hashlib.file_digest(file, "sha256").digest())
    except OSError as error:
        raise load_error(folder, error) from error
    return digest.hexdigest()
