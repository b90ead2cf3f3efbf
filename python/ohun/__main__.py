"""The `ohun` command."""

import signal
import sys

from . import _native
from ._model import limit_candle


def main() -> int:
    # Python's own handler would wait until the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    limit_candle()
    return _native.run(["ohun", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
