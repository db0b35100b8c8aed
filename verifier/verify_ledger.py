#!/usr/bin/env python3
"""Verifies a ledger as docs/ledger.md describes it, with the standard library and none of Kedge's code.

Exit status: 0 sound, 4 damaged, 2 could not check. It writes nothing.
"""

import argparse
import base64
import hashlib
import json
import struct
import sys
from pathlib import Path

HEADER = struct.Struct(">IIQQ")
MAX_PAYLOAD = 16 * 1024 * 1024
ROW_TYPES = dict(actor=str, chain=str, content_sha256=str, extra=dict, op=str, path=str, prev_chain=str, ts_ns=int)
SIGNED_FIELDS = ("previous_sth", "root_hash", "signer", "timestamp", "tree_size")


class Damaged(Exception):
    pass


class CannotCheck(Exception):
    pass


def require(condition, problem):
    if not condition:
        raise Damaged(problem)


def sha256(data):
    return hashlib.sha256(data).digest()


def crc_of_byte(crc):
    for _ in range(8):
        crc = (crc >> 1) ^ (0x82F63B78 if crc & 1 else 0)
    return crc


CRC_TABLE = [crc_of_byte(byte) for byte in range(256)]


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = CRC_TABLE[(crc ^ byte) & 0xFF] ^ (crc >> 8)
    return crc ^ 0xFFFFFFFF


class Ledger:
    """The state after some number of good rows."""

    def __init__(self):
        self.rows = 0
        self.chain = "0" * 64
        self.peaks = []

    def add(self, header, segment):
        require(len(header) == HEADER.size, "the header is cut short")
        length, crc, seq, ts_ns = HEADER.unpack(header)
        require(1 <= length <= MAX_PAYLOAD, "the length is out of bounds")
        payload = segment.read(length)
        require(len(payload) == length, "the payload is cut short")
        require(crc32c(payload) == crc, "the CRC does not match")
        require(seq == self.rows + 1, f"the frame is numbered {seq}")
        row = parse_object(payload)
        require({key: type(value) for key, value in row.items()} == ROW_TYPES, "the payload is not a row")
        require(row["ts_ns"] == ts_ns, "the header's time is not the row's")
        require(row["prev_chain"] == self.chain, "prev_chain is not the chain of the row before")
        before, key, after = payload.partition(b'"chain":"')
        chain = sha256(before + key + after[64:] + bytes.fromhex(self.chain)).hex()
        require(chain == row["chain"], "the chain hash does not match")

        height, digest = 0, sha256(b"\x00" + payload)
        while self.peaks and self.peaks[-1][0] == height:
            height, digest = height + 1, sha256(b"\x01" + self.peaks.pop()[1] + digest)
        self.peaks.append((height, digest))
        self.rows, self.chain = seq, chain

    def root(self):
        digests = [digest for _, digest in self.peaks] or [bytes(32)]
        root = digests.pop()
        while digests:
            root = sha256(b"\x01" + digests.pop() + root)
        return root.hex()

    def peaks_file(self):
        peaks = b"".join(struct.pack(">I", height) + digest for height, digest in self.peaks)
        return b"CYBEROS-MMR-PEAKS-v1\n" + struct.pack(">QI", self.rows, len(self.peaks)) + peaks


def parse_object(data):
    """An empty object stands for anything that is not one."""
    try:
        value = json.loads(data.decode("utf-8"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def segment_paths(audit):
    paths = {path.stem: path for path in audit.glob("*.binlog.zst")}
    paths.update((path.name, path) for path in audit.glob("*.binlog"))
    return [paths[name] for name in sorted(paths, key=lambda name: (name == "current.binlog", name))]


def open_segment(path):
    """The open segment, and the errors with which reading it reports damage."""
    if path.suffix != ".zst":
        return path.open("rb"), (Damaged,)
    try:
        from compression import zstd
    except ImportError:
        raise CannotCheck(f"{path.name} is compacted: use Python 3.14 or newer, or run `zstd -d` on it") from None
    return zstd.open(path), (Damaged, EOFError, zstd.ZstdError)


def walk(audit, sizes):
    """The ledger's last state, and its root at each of `sizes` that it reaches."""
    ledger = Ledger()
    roots = {0: ledger.root()}
    for path in segment_paths(audit):
        segment, damage = open_segment(path)
        with segment:
            try:
                while header := segment.read(HEADER.size):
                    ledger.add(header, segment)
                    if ledger.rows in sizes:
                        roots[ledger.rows] = ledger.root()
            except damage as problem:
                raise Damaged(f"first bad ordinal {ledger.rows + 1}: {problem}") from None
    return ledger, roots


# Ed25519 verification (RFC 8032), in affine coordinates: slow, but short enough to audit.
P = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, P) % P


def add_points(first, second):
    (x1, y1), (x2, y2) = first, second
    cross = D * x1 * x2 * y1 * y2
    return (x1 * y2 + x2 * y1) * pow(1 + cross, -1, P) % P, (y1 * y2 + x1 * x2) * pow(1 - cross, -1, P) % P


def multiply(scalar, point):
    total = (0, 1)
    while scalar:
        if scalar & 1:
            total = add_points(total, point)
        point, scalar = add_points(point, point), scalar >> 1
    return total


def decode_point(data):
    is_odd, y = divmod(int.from_bytes(data, "little"), 2**255)
    square = (y * y - 1) * pow(D * y * y + 1, -1, P) % P
    guess = pow(square, (P + 3) // 8, P)
    for x in (guess, guess * pow(2, (P - 1) // 4, P) % P):
        if y < P and x * x % P == square and (x or not is_odd):
            return (x if x & 1 == is_odd else P - x), y
    return None


def is_signed(key, message, signature):
    base = decode_point((4 * pow(5, -1, P) % P).to_bytes(32, "little"))
    public, commitment = decode_point(key), decode_point(signature[:32])
    scalar = int.from_bytes(signature[32:], "little")
    if len(signature) != 64 or not public or not commitment or scalar >= ORDER:
        return False
    challenge = int.from_bytes(hashlib.sha512(signature[:32] + key + message).digest(), "little") % ORDER
    return multiply(scalar, base) == add_points(commitment, multiply(challenge, public))


def read_head(path):
    head = parse_object(path.read_bytes())
    is_whole = head.keys() >= {*SIGNED_FIELDS, "signature"} and type(head["tree_size"]) is int
    require(is_whole, f"{path.name} is not a tree head")
    return head


def is_signed_head(head, key):
    message = json.dumps({field: head[field] for field in SIGNED_FIELDS}, separators=(",", ":")).encode()
    try:
        signature = base64.b64decode(head["signature"], validate=True)
    except (TypeError, ValueError):
        return False
    return head["signer"] == sha256(key).hex()[:16] and is_signed(key, message, signature)


def verify(store, key):
    audit, head_file, peaks_file = store / "audit", store / "HEAD", store / "audit" / "mmr" / "peaks.bin"
    if not head_file.exists() and not segment_paths(audit):
        raise CannotCheck(f"there is no ledger at {store}")
    heads = {path.name: read_head(path) for path in sorted(audit.glob("sth/[!.]*.json"))}
    ledger, roots = walk(audit, {head["tree_size"] for head in heads.values()})

    published = head_file.read_bytes() if head_file.exists() else bytes(8)
    require(published == struct.pack("<Q", ledger.rows), f"HEAD does not say {ledger.rows}, the number of rows")
    require(not peaks_file.exists() or peaks_file.read_bytes() == ledger.peaks_file(), "peaks.bin does not match the rows")
    require(heads or not key, "there is no tree head to check with the key")
    for name, head in heads.items():
        require(head["tree_size"] in roots, f"{name} covers more rows than the ledger has")
        require(head["root_hash"] == roots[head["tree_size"]], f"{name} signs other rows than these")
        require(not key or is_signed_head(head, key), f"{name} is not signed by that key")
    return {
        "rows": ledger.rows,
        "tip_chain": ledger.chain if ledger.rows else None,
        "root_hash": ledger.root(),
        "tree_heads": len(heads),
        "signatures_checked": len(heads) if key else 0,
    }


def public_key(text):
    key = bytes.fromhex(text)
    if len(key) != 32:
        raise ValueError(text)
    return key


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="the store's root")
    parser.add_argument("--key", type=public_key, help="the public key, in hex, that must have signed every tree head")
    arguments = parser.parse_args()
    try:
        status, report = 0, verify(arguments.store, arguments.key)
    except Damaged as problem:
        status, report = 4, {"error": str(problem)}
    except (CannotCheck, OSError) as problem:
        status, report = 2, {"error": str(problem)}
    print(json.dumps({"ok": status == 0, **report}))
    return status


if __name__ == "__main__":
    sys.exit(main())
