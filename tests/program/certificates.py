"""Certificates and password hashes for tests, made with the openssl command."""

import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path

# bcrypt, at the lowest cost.
HASH_OF = {"right": "$2b$04$GfycfBrzAusHoNh.ssOAVeA9NJOG.ccunfVobNDq/nN2QEAbAr/cu",
           "other": "$2y$04$9ktX5zbf8bpR3OSCAi17q.yn/3HBO8SqLx8LVrANw4dw21tyHI26e"}


@dataclass(frozen=True)
class Identity:
    cert: Path
    key: Path

    @property
    def files(self):
        return {"cert_file": str(self.cert), "key_file": str(self.key)}

    def issue(self, name, alternative_names="IP:127.0.0.1,DNS:localhost"):
        return _new_identity(self.cert.parent, name, "-CA", self.cert, "-CAkey", self.key,
                             "-addext", "basicConstraints=CA:FALSE",
                             "-addext", f"subjectAltName={alternative_names}")

    def trusting(self, own=None):
        """A client's context that trusts this authority, and shows `own`."""
        context = ssl.create_default_context(cafile=self.cert)
        if own:
            context.load_cert_chain(own.cert, own.key)
        return context


def _new_identity(folder, name, *options):
    made = Identity(folder / f"{name}.crt", folder / f"{name}.key")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                    "-nodes", "-subj", f"/CN={name}", "-out", made.cert, "-keyout", made.key, *options],
                   check=True, capture_output=True)
    return made


def new_authority(folder, name="authority"):
    return _new_identity(folder, name, "-addext", "keyUsage=critical,keyCertSign")
