"""The code in a page of the manual."""

import re


def python_snippets(page: str) -> list[str]:
    return re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
