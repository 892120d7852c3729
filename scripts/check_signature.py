"""Checks an envelope's signature with securesystemslib, and no code of AIQ's.

usage: check_signature.py ENVELOPE TRUST runners|verifiers
"""

import hashlib
import json
import sys
from pathlib import Path

from securesystemslib.dsse import Envelope
from securesystemslib.signer import Key, SSlibKey


def key(public: str) -> Key:
    key_id = hashlib.sha256(bytes.fromhex(public)).hexdigest()
    return SSlibKey(key_id, "ed25519", "ed25519", {"public": public})


def main(envelope_file: str, trust_file: str, role: str) -> None:
    envelope = Envelope.from_dict(json.loads(Path(envelope_file).read_bytes()))
    trusted = json.loads(Path(trust_file).read_bytes())[role]
    envelope.verify([key(public) for public in trusted], threshold=1)
    print("signed:", json.loads(envelope.payload)["predicateType"])


if __name__ == "__main__":
    main(*sys.argv[1:])
