"""Check each file in argv with Harbor's ATIF validator."""

import sys
from pathlib import Path

from harbor.utils.trajectory_validator import TrajectoryValidator

validator = TrajectoryValidator()  # type: ignore[no-untyped-call, unused-ignore]
failed = False
for name in sys.argv[1:]:
    if not validator.validate(Path(name)):
        failed = True
        print(name, *validator.errors, sep="\n  ", file=sys.stderr)
sys.exit(failed)
