"""Has mypy check the examples of docs/api.md as a user's program. `.ci/run` calls this."""

import doctest
import re
import sys
from pathlib import Path

from mypy import api

page = (Path(__file__).resolve().parent.parent / "docs/api.md").read_text(encoding="utf-8")
blocks = re.findall(r"^```pycon\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
program = "".join(example.source for example in doctest.DocTestParser().get_examples("\n".join(blocks)))
# pandas has no types of its own.
report, errors, code = api.run(["--config-file=", "--strict", "--disable-error-code=import-untyped", "-c", program])
print(report, errors, end="")
sys.exit(code)
