"""Values as text that is the same on every run."""

import re


def strip_addresses(code: str) -> str:
    """A `repr` without the addresses, paths and task numbers that change from run to run."""
    return re.sub(
        r" at 0x[0-9a-fA-F]+| name='Task-\d+'|,? (?:running|defined|created) at [^>]+:\d+", "", code
    )
