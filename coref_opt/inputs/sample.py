"""The corpus that comes with the package."""

from pathlib import Path


def sample_folder() -> Path:
    """Return the sample's folder: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "data" / "sample"
    return installed if installed.is_dir() else package.parent / "data" / "sample"
