"""Writes manual.yml: the examples in the manual of release 0.1.0, word for word.

git worktree add ../followlab-0.1.0 b019ab9
python tests/released/make_manual.py ../followlab-0.1.0
"""

import json
import re
import sys
from pathlib import Path

import yaml

FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
COMMAND = re.compile(r"^(kedro|followlab|sumo|python -m followlab\S+) ", re.M)
INLINE = {
    "commands": COMMAND,
    "settings": re.compile(r"(--params=)?(?!type=|functions=|ready_made=)[a-z_.]+(=|: )\S"),
    "names": re.compile(r"followlab\.\w+\.\w+"),
    "files": re.compile(r"\w+\.(csv|parquet|json|html|txt|safetensors)$|(drivers|rewards|print)/$"),
}


def examples(page):
    found = {}
    for language, block in FENCED.findall(page):
        if language in ("python", "yaml") or COMMAND.search(block):
            found.setdefault(language if language in ("python", "yaml") else "commands", []).append(block)
    for span in dict.fromkeys(re.findall(r"`([^`\n]+)`", FENCED.sub("", page))):
        for kind in (kind for kind, pattern in INLINE.items() if pattern.match(span)):
            found.setdefault(kind, []).append(span)
    return found


def cells(notebook):
    return ["".join(cell["source"]) for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "code"]


def as_written(dumper, text):
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


if __name__ == "__main__":
    release = Path(sys.argv[1])
    pages = [release / "README.md", *sorted(release.glob("docs/*.md"))]
    manual = {page.name: examples(page.read_text()) for page in pages}
    for notebook in sorted(release.glob("notebooks/*.ipynb")):
        manual[notebook.name] = {"python": ["\n\n".join(cells(notebook.read_text())) + "\n"]}
    yaml.SafeDumper.add_representer(str, as_written)
    Path(__file__).with_name("manual.yml").write_text(
        "# The examples in the manual of 0.1.0, as make_manual.py copies them. Do not edit.\n"
        + yaml.safe_dump(manual, sort_keys=False, allow_unicode=True, width=200)
    )
