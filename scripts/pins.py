"""Pin every package at the newest version that suits everyone, at the end of pyproject.toml."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = ROOT / "pyproject.toml"
PINS = re.compile(r"(?ms)^constraint-dependencies = \[.*?^\]\n")
UV = [sys.executable, "-m", "uv", "--quiet", f"--project={ROOT}"]
# VS Code's users are told to keep it below 7, and attendees point VS Code at our environment.
HELD_BACK = ["ipykernel<7"]
# On these, the README's commands must need no compiler: a platform, its oldest Python, and extras.
NEED_WHEELS = [
    ("x86_64-apple-darwin", "3.11", ["--extra=test"]),
    ("aarch64-apple-darwin", "3.11", ["--extra=test"]),
    ("x86_64-pc-windows-msvc", "3.11", ["--extra=test"]),
    ("aarch64-pc-windows-msvc", "3.12", []),
]


def with_wheels(platform, python, extras):
    """The newest versions that have wheels there. It fails if the pins allow none."""
    where = [f"--python-platform={platform}", f"--python-version={python}", "--only-binary=:all:"]
    command = [*UV, "pip", "compile", PROJECT, "--no-annotate", "--no-header", *where, *extras]
    return subprocess.check_output(command, text=True, cwd=ROOT).splitlines()


def newest_versions():
    """For all systems and all the Pythons that we allow, as lines such as "numpy==2.4.6 ; ..."."""
    subprocess.run([*UV, "lock", "--upgrade"], check=True)
    plain = ["--no-hashes", "--no-annotate", "--no-header", "--no-emit-project"]
    return subprocess.check_output([*UV, "export", "--all-extras", *plain], text=True).splitlines()


def with_pins(text, lines):
    """A pin installs nothing, so it needs its condition only if the package has two pins."""
    versions = Counter(line.partition("==")[0] for line in lines)
    pins = [
        line if versions[line.partition("==")[0]] > 1 else line.partition(" ;")[0] for line in lines
    ]
    table = "".join(f'    "{pin}",\n' for pin in pins)
    return PINS.sub(f"constraint-dependencies = [\n{table}]\n", text)


def main():
    if sys.argv[1:] == ["--check"]:
        for each in NEED_WHEELS:
            with_wheels(*each)
        return
    text = PROJECT.read_text("utf-8")
    try:
        PROJECT.write_text(with_pins(text, HELD_BACK), "utf-8", newline="\n")
        newest = {line.partition(" ;")[0] for line in newest_versions()}
        older = {line for each in NEED_WHEELS for line in with_wheels(*each)} - newest
        bounds = [line.replace("==", "<=") for line in sorted(older)]
        PROJECT.write_text(with_pins(text, HELD_BACK + bounds), "utf-8", newline="\n")
        text = with_pins(text, newest_versions())
    finally:
        PROJECT.write_text(text, "utf-8", newline="\n")
    print("Pinned. Run .ci/run before you commit pyproject.toml.")


if __name__ == "__main__":
    main()
