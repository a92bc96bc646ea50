"""Other people's measurements, which the project may read but not ship."""

from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

needs_shared_data = pytest.mark.usefixtures("shared_data")
