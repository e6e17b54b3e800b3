"""Builds the project with dbt, and keeps its own nodes in target/.

python -m venv /tmp/dbt && /tmp/dbt/bin/pip install "dbt-core==1.10.*" dbt-duckdb
/tmp/dbt/bin/python tests/dbt/build_artifacts.py
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
OWN = ("nodes", "sources", "semantic_models", "metrics")
OF_THE_RUN = ("root_path", "created_at", "compiled_code", "compiled_path", "build_path")


def without_the_run(node):
    return {key: value for key, value in node.items() if key not in OF_THE_RUN}


def cut_down(manifest):
    """Without dbt's own macros and docs, or anything that names this machine or this run."""
    kept = ("dbt_schema_version", "dbt_version", "project_name", "adapter_type")
    return {
        "metadata": {key: manifest["metadata"][key] for key in kept},
        **{kind: {name: without_the_run(e) for name, e in manifest[kind].items()} for kind in OWN},
    }


def main():
    with TemporaryDirectory() as folder:
        project = shutil.copytree(HERE / "project", Path(folder, "project"))
        quiet = os.environ | {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
        dbt = Path(sys.executable).with_name("dbt")
        subprocess.run([dbt, "build", "--profiles-dir", "."], cwd=project, env=quiet, check=True)
        for name, cut in (("manifest.json", cut_down), ("semantic_manifest.json", dict)):
            text = json.dumps(cut(json.loads((project / "target" / name).read_bytes())), sort_keys=True)
            assert folder not in text
            (HERE / "target" / name).write_text(f"{text}\n")


if __name__ == "__main__":
    main()
