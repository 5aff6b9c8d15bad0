"""A real OpenLDAP, with a certificate of its own for 127.0.0.1."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from uuid import uuid4

import ldap3
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.server import PASSWORD, unused_port
from tests.support.waiting import eventually

BASE = "dc=example,dc=com"
MANAGER = f"cn=manager,{BASE}"
SECRET = "the manager's-secret"


def new_certificate():
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Test")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return builder.sign(key, hashes.SHA256()).public_bytes(pem).decode(), private.decode()


class OpenLdap:
    def __init__(self, folder):
        self.folder = folder
        self.port, self.tls_port = unused_port(), unused_port()
        self.certificate, key = new_certificate()
        (folder / "certificate.pem").write_text(self.certificate)
        (folder / "key.pem").write_text(key)
        self.program = Path(os.environ.get("SLAPD") or shutil.which("slapd") or "/usr/sbin/slapd")
        prefix = self.program.resolve().parents[1]
        places = [prefix / "etc/openldap/schema", Path("/etc/ldap/schema"), Path("/etc/openldap/schema")]
        schemas = next(place for place in places if place.is_dir())
        lines = [f'include "{schemas}/{name}.schema"' for name in ("core", "cosine", "inetorgperson")]
        if prefix == Path("/usr"):
            lines += ["moduleload back_mdb", "moduleload memberof"]
        lines += [f'TLSCertificateFile "{folder}/certificate.pem"', f'TLSCertificateKeyFile "{folder}/key.pem"']
        lines += ["allow bind_anon_dn", "database mdb", "dbnosync", f'directory "{folder}"', f'suffix "{BASE}"']
        lines += [f'rootdn "{MANAGER}"', f'rootpw "{SECRET}"', "overlay memberof"]
        (folder / "slapd.conf").write_text("\n".join(lines) + "\n")

    def __enter__(self):
        addresses = f"ldap://127.0.0.1:{self.port} ldaps://127.0.0.1:{self.tls_port}"
        self.process = subprocess.Popen([self.program, "-d", "0", "-f", self.folder / "slapd.conf", "-h", addresses])
        eventually(self._listens)
        server = ldap3.Server("127.0.0.1", self.port, get_info=ldap3.NONE)
        self.manager = ldap3.Connection(server, MANAGER, SECRET, auto_bind=True, raise_exceptions=True)
        self.manager.add(BASE, ["dcObject", "organization"], {"dc": "example", "o": "Example"})
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    @property
    def settings(self):
        url = f"ldap://127.0.0.1:{self.port}"
        account = {"bind_dn": MANAGER, "bind_password": SECRET}
        return {"url": url, **account, "base_dn": BASE, "ca_certificate": self.certificate}

    def new_person(self, uid=None, password=PASSWORD):
        uid = uid or f"li-{uuid4().hex[:8]}"
        fields = {"uid": uid, "cn": "李梅", "sn": "李", "mail": "li@example.com", "userPassword": password.encode()}
        self.manager.add(dn_of(uid), "inetOrgPerson", fields)
        return uid

    def new_group(self, *uids):
        dn = f"cn=Group {uuid4().hex[:8]},{BASE}"
        self.manager.add(dn, "groupOfNames", {"member": [MANAGER, *map(dn_of, uids)]})
        return dn

    def set_members(self, group, *uids):
        self.manager.modify(group, {"member": (ldap3.MODIFY_REPLACE, [MANAGER, *map(dn_of, uids)])})

    def _listens(self):
        assert self.process.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


def dn_of(uid):
    return f"uid={uid},{BASE}"
