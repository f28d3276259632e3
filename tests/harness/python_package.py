"""Runs Python programs that import the nestprof package."""

import json

import conda_forge
from support import BUILD, execute

IMPORTABLE = {"PYTHONPATH": BUILD / "python", "PYTHONDONTWRITEBYTECODE": 1}


def notebook_python():
    """One with IPython, pandas, pip and the backend of `pip install .`."""
    packages = ["python=3.12", "ipython", "pandas", "pip", "scikit-build-core"]
    return conda_forge.environment("notebook", *packages) / "bin" / "python"


def printed_by(python, source, *arguments, env=None, **options):
    """What `source` prints as JSON. It has json, sys and nestprof imported."""
    command = [python, "-c", f"import json, sys, nestprof\n{source}", *arguments]
    return json.loads(execute(command, env=IMPORTABLE | (env or {}), **options).stdout)
