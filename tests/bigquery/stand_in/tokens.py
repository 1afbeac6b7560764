# mypy: ignore-errors
"""The token service: checks a service account's signed assertion, and knows which tokens are good."""

import base64
import functools
import json
import secrets
import time
from urllib.parse import parse_qs

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from .refusal import require

ACCOUNT = "loader@trial.iam.gserviceaccount.invalid"


@functools.cache
def private_key(name):
    return rsa.generate_private_key(65537, 2048)


def key_file(token_uri, name="trusted"):
    pem = private_key(name).private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8,
                                          serialization.NoEncryption())
    return json.dumps({"type": "service_account", "client_email": ACCOUNT, "private_key_id": "key-1",
                       "private_key": pem.decode(), "token_uri": token_uri})


def unpadded(text):
    if "=" in text:
        raise ValueError("padding")
    return base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))


def flaw_in(assertion):
    try:
        header, claims, signature = assertion.split(".")
        private_key("trusted").public_key().verify(
            unpadded(signature), f"{header}.{claims}".encode(), padding.PKCS1v15(), hashes.SHA256())
        header, claims = json.loads(unpadded(header)), json.loads(unpadded(claims))
    except (InvalidSignature, ValueError):
        return "Invalid JWT Signature."
    if (header["alg"], header["kid"], claims["iss"]) != ("RS256", "key-1", ACCOUNT):
        return "Unknown key."
    if (claims["aud"], claims["scope"]) != ("https://oauth2.googleapis.com/token",
                                            "https://www.googleapis.com/auth/bigquery"):
        return "Wrong audience or scope."
    if not (abs(claims["iat"] - time.time()) < 300 and 0 < claims["exp"] - claims["iat"] <= 3600):
        return "Token must be short-lived."
    return None


class Tokens:
    def __init__(self):
        self.life = 3600
        self.expiries = {}
        self.skew = 0  # seconds by which a token lives longer than its holder is told

    def issue(self):
        token = "ya29." + secrets.token_urlsafe(24)
        self.expiries[token] = time.monotonic() + self.life + self.skew
        return {"access_token": token, "expires_in": self.life, "token_type": "Bearer"}

    def expire_all(self):
        self.expiries = dict.fromkeys(self.expiries, 0)

    def exchange(self, request):
        form = {name: values[0] for name, values in parse_qs(request.body.decode()).items()}
        if (request.headers["Content-Type"] != "application/x-www-form-urlencoded"
                or form.get("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer"):
            return 400, {"error": "unsupported_grant_type"}
        if flaw := flaw_in(form["assertion"]):
            return 400, {"error": "invalid_grant", "error_description": flaw}
        return 200, self.issue()

    def check(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        require(self.expiries.get(token, 0) > time.monotonic(), "Request had invalid authentication credentials.",
                "authError")
