"""Try an installed `pact-lesson` away from the checkout: `check_install.py COMMAND FOLDER`."""

import json
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from launch import get, launched

command, home = sys.argv[1], Path(sys.argv[2])
expected = {path.name for path in (Path(__file__).parents[1] / "notebooks").glob("*.ipynb")}

subprocess.run([command, "demo"], cwd=home, check=True)
assert (home / "timeline.png").read_bytes().startswith(b"\x89PNG")

with launched([command], home) as server:
    _, listing = get(server, f"/api/contents?token={server['token']}")
served = {entry["name"] for entry in json.loads(listing)["content"]}
assert served == expected, served

# The lessons that import the most, to show that the base install has all it needs.
jupyter = Path(command).with_name("jupyter-execute")
subprocess.run([jupyter, home / "pact-workshop" / "elective_libraries.ipynb"], cwd=home, check=True)
subprocess.run([jupyter, home / "pact-workshop" / "01_gather.ipynb"], cwd=home, check=True)
print(f"The installed workshop serves {len(served)} notebooks.")
