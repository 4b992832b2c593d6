"""Where the project and its data are."""

import os
from pathlib import Path

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("QUATSAL_DATA", ROOT.parent / "shared" / "data"))
