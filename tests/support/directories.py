"""Debian's OpenLDAP, and its OpenID Connect provider Glewlwyd, on loopback."""

import datetime
import ipaddress
import shutil
import socket
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
import requests
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.installation import free_port
from tests.support.servers import Server

PASSWORD = "kept by the company 密码"


class KeyedServer(Server):
    def make_key(self):
        """key.pem, public.pem, and certificate.pem for 127.0.0.1."""
        key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
        name, now = x509.Name.from_rfc4514_string("CN=127.0.0.1"), datetime.datetime.now(datetime.UTC)
        day = datetime.timedelta(days=1)
        certificate = (
            x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
            .add_extension(
                x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False
            )
            .add_extension(x509.BasicConstraints(True, None), True)
            .sign(key, hashes.SHA256())
        )
        files = {
            "key.pem": key.private_bytes(
                pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
            ),
            "public.pem": key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo),
            "certificate.pem": certificate.public_bytes(pem),
        }
        for file, content in files.items():
            (self.folder / file).write_bytes(content)

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


class OpenLdap(KeyedServer):
    BASE = "dc=example,dc=test"
    MANAGER = f"cn=manager,{BASE}"
    CONFIG = """
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
attributetype ( 1.2.840.113556.1.4.8 NAME 'userAccountControl' SYNTAX 1.3.6.1.4.1.1466.115.121.1.27 )
modulepath /usr/lib/ldap
moduleload back_mdb
TLSCertificateFile {folder}/certificate.pem
TLSCertificateKeyFile {folder}/key.pem
# As Active Directory does, it takes a name with an empty password for an anonymous visitor.
allow bind_anon_dn
database mdb
suffix "{base}"
rootdn "cn=manager,{base}"
rootpw manager
directory {folder}
dbnosync
"""

    def __init__(self):
        self.ldap = pytest.importorskip("ldap", reason="the ldap extra is not installed")
        self.program = shutil.which("slapd") or shutil.which("slapd", path="/usr/sbin")
        if not self.program:
            pytest.skip("OpenLDAP is not installed")

    def prepare(self):
        self.make_key()
        self.secure_url = f"ldaps://127.0.0.1:{free_port()}"
        (self.folder / "slapd.conf").write_text(self.CONFIG.format(folder=self.folder, base=self.BASE))

    def command(self):
        return [
            self.program,
            "-f",
            self.folder / "slapd.conf",
            "-h",
            f"{self.secure_url} {self.url()}",
            "-d",
            "0",
        ]

    def url(self):
        return f"ldap://127.0.0.1:{self.port}"

    def environment(self):
        values = {"URL": self.url(), "BASE": self.BASE, "BIND_DN": self.MANAGER, "BIND_PASSWORD": "manager"}
        values["CA_FILE"] = str(self.folder / "certificate.pem")
        return {f"PLATEMARK_LDAP_{name}": value for name, value in values.items()}

    def manager(self):
        connection = self.ldap.initialize(self.url())
        connection.simple_bind_s(self.MANAGER, "manager")
        return connection

    def add(self, name, **attributes):
        entry = [(key, [value.encode() for value in values]) for key, values in attributes.items()]
        self.manager().add_s(f"{name},{self.BASE}" if name else self.BASE, entry)

    def add_base(self):
        self.add("", objectClass=["domain"], dc=["example"])

    def add_person(self, name):
        classes = ["inetOrgPerson", "extensibleObject"]
        self.add(f"uid={name}", objectClass=classes, cn=[name], sn=[name], userPassword=[PASSWORD])

    def add_group(self, name, *members):
        self.add(
            f"cn={name}", objectClass=["groupOfNames"], member=[f"uid={uid},{self.BASE}" for uid in members]
        )

    def remove(self, name):
        self.manager().delete_s(f"{name},{self.BASE}")


class Glewlwyd(KeyedServer):
    SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
    CONFIG = """
port={port}
bind_address="127.0.0.1"
external_url="http://127.0.0.1:{port}"
login_url="login.html"
api_prefix="api"
log_mode="file"
log_level="ERROR"
log_file="log"
cookie_secure=0
admin_scope="g_admin"
profile_scope="g_profile"
user_module_path="/usr/lib/glewlwyd/user"
client_module_path="/usr/lib/glewlwyd/client"
user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme"
plugin_module_path="/usr/lib/glewlwyd/plugin"
hash_algorithm="SHA512"
database={{ type="sqlite3"; path="provider.db"; }};
"""
    SCOPES = ["openid", "profile"]

    def __init__(self):
        if not shutil.which("glewlwyd"):
            pytest.skip("Glewlwyd is not installed")

    def prepare(self):
        self.make_key()
        (self.folder / "provider.conf").write_text(self.CONFIG.format(port=self.port))
        # Its users get a property for their groups, and a quick hash for their passwords.
        formats = (
            '"pbkdf2-iterations":1000,"data-format":{"groups":{"multiple":true,"read":true,"write":true},'
        )
        with closing(sqlite3.connect(self.folder / "provider.db")) as database:
            schema = self.SCHEMA.read_text().replace('"data-format":{', formats)
            database.executescript(f"PRAGMA synchronous=OFF; {schema}")

    def command(self):
        return ["glewlwyd", "--config-file=provider.conf"]

    def issuer(self):
        return f"http://127.0.0.1:{self.port}/api/oidc"

    def environment(self):
        values = {"ISSUER": self.issuer(), "CLIENT_ID": "platemark", "CLIENT_SECRET": "shared"}
        return {f"PLATEMARK_OIDC_{name}": value for name, value in values.items()}

    def call(self, session, method, path, body=None):
        session.request(method, f"http://127.0.0.1:{self.port}/api/{path}", json=body).raise_for_status()

    def session_of(self, name, password=PASSWORD):
        session = requests.Session()
        session.trust_env = False
        self.call(session, "POST", "auth/", {"username": name, "password": password})
        return session

    def set_up(self, callbacks):
        self.admin = self.session_of("admin", "password")
        claims = [("preferred_username", "username"), ("groups", "groups")]
        parameters = {
            "iss": self.issuer(),
            "jwt-type": "rsa",
            "jwt-key-size": "256",
            "key": (self.folder / "key.pem").read_text(),
            "cert": (self.folder / "public.pem").read_text(),
            "access-token-duration": 600,
            "refresh-token-duration": 86400,
            "code-duration": 600,
            "refresh-token-one-use": "always",
            "auth-type-code-enabled": True,
            "auth-type-refresh-enabled": True,
            "pkce-allowed": True,
            "pkce-required": True,
            "subject-type": "public",
            "allowed-scope": self.SCOPES,
            "claims": [{"name": name, "user-property": source, "mandatory": True} for name, source in claims],
        }
        self.call(self.admin, "POST", "scope/", {"name": "profile", "password_required": False, "scheme": {}})
        self.call(
            self.admin, "POST", "mod/plugin/", {"module": "oidc", "name": "oidc", "parameters": parameters}
        )
        client = {
            "client_id": "platemark",
            "confidential": True,
            "client_secret": "shared",
            "redirect_uri": callbacks,
            "authorization_type": ["code", "refresh_token"],
            "token_endpoint_auth_method": ["client_secret_basic"],
            "scope": [],
        }
        self.call(self.admin, "POST", "client/", client)

    def add_person(self, name, groups=()):
        person = {"username": name, "password": PASSWORD, "scope": self.SCOPES, "groups": list(groups)}
        self.call(self.admin, "POST", "user/", person)

    def change_person(self, name, **values):
        self.call(self.admin, "PUT", f"user/{name}", {"scope": self.SCOPES, **values})

    def remove_person(self, name):
        self.call(self.admin, "DELETE", f"user/{name}")

    def approve(self, name, authorisation_url):
        """Sign in and consent, as its login page does. Gives the address that it then leads to."""
        session = self.session_of(name)
        self.call(session, "PUT", "auth/grant/platemark", {"scope": " ".join(self.SCOPES)})
        return session.get(f"{authorisation_url}&g_continue", allow_redirects=False).headers["Location"]
