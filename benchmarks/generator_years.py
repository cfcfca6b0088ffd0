"""The year in which each generator of the test corpora came out."""

import re

_YEARS = {  # the first that matches
    "2025": r"command-a|latest-2025|claude-3-7|haiku-4-5|deepseek-(r1|v3)|gemini-2|gpt-4\.5|gpt-oss|llama4|-25..$|qwq",
    "2024": r"claude-3|gemma-2|gpt-4-turbo|gpt-4o|llama-3|mistral-7b|-2402|qwen2|yi-large",
    "2022 and 2023": r"chatglm|chatgpt|dolly|gemini-pro|gpt-3\.5|gpt4$|stablelm",
    "2026": r"claude|deepseek-v4|ernie-5|gemini-3|glm-5|gpt-5|grok-4|hy3|kimi|mimo|minimax|medium-3\.5|muse|qwen3|seed",
}


def year_of(model: str | None) -> str | None:
    return next((year for year, pattern in _YEARS.items() if re.search(pattern, model or "")), None)
