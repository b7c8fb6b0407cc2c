"""The certificate authority that a cluster's token stands for. See common/rpc/token_tls.cc."""

import functools
import hashlib
import ssl

SERVER_NAME = "kstep"

# The curve P-256 of FIPS 186: y² = x³ − 3x + b modulo _P, with the generator _G.
_P = 2**256 - 2**224 + 2**192 + 2**96 - 1
_G = (
    0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
    0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
)
_Point = tuple[int, int]


def _add(a: _Point, b: _Point) -> _Point:
    rise, run = (3 * a[0] ** 2 - 3, 2 * a[1]) if a == b else (b[1] - a[1], b[0] - a[0])
    slope = rise * pow(run, -1, _P)
    x = (slope**2 - a[0] - b[0]) % _P
    return x, (slope * (a[0] - x) - a[1]) % _P


def _public_key(secret: int) -> bytes:
    point = _G
    for bit in f"{secret:b}"[1:]:
        point = _add(point, point)
        point = _add(point, _G) if bit == "1" else point
    return b"\4" + point[0].to_bytes(32, "big") + point[1].to_bytes(32, "big")


def _der(tag: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    length = len(body).to_bytes((len(body).bit_length() + 7) // 8 or 1, "big")
    return bytes([tag] if len(body) < 128 else [tag, 128 + len(length)]) + length + body


@functools.cache
def authority(token: str) -> bytes:
    """In PEM form. A trusted root is known by its name and key, so its signature is left empty."""
    secret = hashlib.pbkdf2_hmac("sha256", token.encode(), b"kstep TLS key 1", 10_000, 31)
    sequence, bits = functools.partial(_der, 0x30), functools.partial(_der, 3, b"\0")

    def oid(digits: str) -> bytes:
        return _der(6, bytes.fromhex(digits))

    ecdsa_with_sha256 = sequence(oid("2a8648ce3d040302"))
    name = sequence(_der(0x31, sequence(oid("550403"), _der(12, b"kstep cluster"))))
    on_p256 = sequence(oid("2a8648ce3d0201"), oid("2a8648ce3d030107"))
    true = _der(1, b"\xff")
    is_authority = sequence(oid("551d13"), true, _der(4, sequence(true)))
    contents = sequence(
        _der(0xA0, _der(2, b"\2")),  # Version 3.
        _der(2, b"\1"),  # The serial number.
        ecdsa_with_sha256,
        name,
        sequence(_der(0x17, b"700101000000Z"), _der(0x18, b"99991231235959Z")),
        name,
        sequence(on_p256, bits(_public_key(int.from_bytes(secret, "big")))),
        _der(0xA3, sequence(is_authority)),
    )
    return ssl.DER_cert_to_PEM_cert(sequence(contents, ecdsa_with_sha256, bits())).encode()
