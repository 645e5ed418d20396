"""Pin every package at its newest version, in the last table of pyproject.toml."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = ROOT / "pyproject.toml"
PINS = re.compile(r"(?ms)^constraint-dependencies = \[.*?^\]\n")


def newest_versions():
    """For all systems and all the Pythons that we allow, as lines such as "numpy==2.4.6 ; ..."."""
    uv = [sys.executable, "-m", "uv", "--quiet", f"--project={ROOT}"]
    subprocess.run([*uv, "lock", "--upgrade"], check=True)
    plain = ["--no-hashes", "--no-annotate", "--no-header", "--no-emit-project"]
    return subprocess.check_output([*uv, "export", "--all-extras", *plain], text=True).splitlines()


def with_pins(text, lines):
    """A pin installs nothing, so it needs its condition only if the package has two pins."""
    versions = Counter(line.partition("==")[0] for line in lines)
    pins = [
        line if versions[line.partition("==")[0]] > 1 else line.partition(" ;")[0] for line in lines
    ]
    table = "".join(f'    "{pin}",\n' for pin in pins)
    return PINS.sub(f"constraint-dependencies = [\n{table}]\n", text)


def main():
    text = PROJECT.read_text("utf-8")
    try:
        PROJECT.write_text(with_pins(text, []), "utf-8", newline="\n")
        text = with_pins(text, newest_versions())
    finally:
        PROJECT.write_text(text, "utf-8", newline="\n")
    print("Pinned. Run .ci/run before you commit pyproject.toml.")


if __name__ == "__main__":
    main()
