"""Compares requirements.txt with what the project imports."""

import re
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

from tutor.capstone.checking.submission import Submission
from tutor.ingest.book import bare

_PACKAGE_OF = {
    "sklearn": "scikit-learn",
    "PIL": "pillow",
    "cv2": "opencv-python",
    "yaml": "pyyaml",
    "skimage": "scikit-image",
    "mpl_toolkits": "matplotlib",
}


def uncovered(submission: Submission, requirements: str) -> list[str]:
    """The packages that the program imports and the file does not list."""
    listed = {bare(name) for name in re.findall(r"^\s*([A-Za-z0-9][\w.-]*)", requirements, re.M)}
    own = {part for name in submission.python_files for part in Path(name).with_suffix("").parts}
    files = {*submission.in_use, *(name for name in submission.program if "/" not in name)}
    imported = {module.partition(".")[0] for name in files for module in submission.imports(name)} - {""}
    missing = {_PACKAGE_OF.get(module, module): module for module in imported - own - sys.stdlib_module_names}
    missing = {package: module for package, module in missing.items() if bare(package) not in listed}
    providers = packages_distributions() if missing else {}
    return sorted(
        package for package, module in missing.items() if not listed & set(map(bare, providers.get(module, [])))
    )
