"""Makes the library's messages name flags and commands, in place of keywords and functions."""

from stylometry.errors import Naming

_FLAGS = {"output": "-o"}
_COMMANDS = {
    "classify_files": "classify",
    "extract_files": "features",
    "evaluate_files": "evaluate",
    "catalogue": "features --list",
}


def _flag(keyword: str, value: object) -> str:
    flag = _FLAGS.get(keyword, f"--{keyword.replace('_', '-')}")
    return flag if value is None or value is True else f"{flag} {value}"


def _command(function: str) -> str:
    return f"`stylometry {_COMMANDS.get(function, function)}`"


FLAGS = Naming(_flag, _command)
