"""Try an installed `pact-lesson` away from the checkout: `check_install.py COMMAND FOLDER`."""

import json
import os
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

command, home = sys.argv[1], Path(sys.argv[2])
expected = {path.name for path in (Path(__file__).parents[1] / "notebooks").glob("*.ipynb")}

subprocess.run([command, "demo"], cwd=home, check=True)
assert (home / "timeline.png").read_bytes().startswith(b"\x89PNG")

with subprocess.Popen(
    [command, "--no-browser", "--port=0", "--LabApp.extension_manager=readonly"],
    cwd=home,
    env=os.environ | {"JUPYTER_RUNTIME_DIR": str(home / "runtime")},
    stderr=subprocess.PIPE,
    text=True,
) as lab:
    try:
        assert any("is running at" in line for line in lab.stderr), "JupyterLab didn't start"
        server = json.loads(next((home / "runtime").glob("jpserver-*.json")).read_bytes())
        connection = HTTPConnection("127.0.0.1", server["port"], timeout=60)
        connection.request("GET", f"/api/contents?token={server['token']}")
        served = {entry["name"] for entry in json.load(connection.getresponse())["content"]}
        assert served == expected, served
    finally:
        lab.terminate()
        lab.communicate()

# One lesson that imports the most, to show that the base install has all it needs.
jupyter = Path(command).with_name("jupyter-execute")
subprocess.run([jupyter, home / "pact-workshop" / "07_rate_limits.ipynb"], cwd=home, check=True)
print(f"The installed workshop serves {len(served)} notebooks.")
