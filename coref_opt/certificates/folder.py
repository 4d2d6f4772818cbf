"""The folder that a reviewer gets: the certificates, and the checker."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

from coref_opt.plumbing.errors import warn
from coref_opt.plumbing.writing import write_whole

CERTIFICATES = "certificates.jsonl.gz"
CHECKER = "verify.py"

_LONGEST_LINE = 2**27  # that the checker reads


def write_certificates(certificates: Iterable[dict[str, Any]], folder: Path) -> Counter[str]:
    """Write both files, and count the certificates by what they claim."""
    claims: Counter[str] = Counter()
    with write_whole(folder / CERTIFICATES) as file:
        for certificate in certificates:
            line = json.dumps(certificate, separators=(",", ":")) + "\n"
            if len(line) > _LONGEST_LINE:
                warn(f"{certificate['problem']['id']}: the checker will reject this certificate, which is over 128 MiB")
            file.write(line)
            claims[_claim(certificate)] += 1
    with write_whole(folder / CHECKER) as file:
        file.write(files(__package__).joinpath(CHECKER).read_text(encoding="utf-8"))
    return claims


def _claim(certificate: dict[str, Any]) -> str:
    if certificate["bound"] is None:
        return "infeasible"
    return "optimal" if certificate["bound"] == certificate["cost"] else "bounded"
