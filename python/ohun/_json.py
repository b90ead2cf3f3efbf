"""Results on their way from Rust."""

import gc
import json
from typing import Any


def parse_all(results: list[str]) -> list[Any]:
    """The value of each JSON text.

    The values hold no cycles, and searching them for some as they grow would take longer than
    making them.
    """
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return list(map(json.loads, results))
    finally:
        if was_collecting:
            gc.enable()
