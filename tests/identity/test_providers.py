import subprocess
import time
from contextlib import suppress
from uuid import uuid4

import httpx
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from app.identity.oidc import verified_claims
from domain.errors import Unauthenticated
from tests.support.feishu import Feishu
from tests.support.server import Client, unused_port
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def issuer():
    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(url, verify=False)

    url = f"http://127.0.0.1:{(port := unused_port())}"
    command = ["oidc-provider-mock", "--port", str(port), "--require-nonce", "true", "--require-registration", "true"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(answers)
            yield url
        finally:
            process.terminate()


@pytest.fixture
def oidc(server, issuer, add_provider):
    provider = add_provider(
        "oidc-providers", issuer=issuer, client_id="-", groups=[{"group": "审计", "roles": ["auditor"]}]
    )
    callback = f"{server.url}/api/v1/auth/providers/{provider}/callback"
    client = httpx.post(issuer + "/oauth2/clients", json={"redirect_uris": [callback]}).json()
    fields = {name: client[name] for name in ("client_id", "client_secret")}
    server.admin.ok("PATCH", f"/admin/oidc-providers/{provider}", json=fields)
    return provider


def way_back(browser, provider, **form):
    """The address that the provider sends the browser back to."""
    address = browser.get(f"/auth/providers/{provider}/start", params={"next": "/threads/1"}).headers["location"]
    return (browser.post(address, data=form) if form else browser.get(address)).headers["location"]


def landing(browser, provider, **form):
    return browser.get(way_back(browser, provider, **form)).headers["location"]


def test_openid_connect_makes_an_account_and_follows_its_groups(server, issuer, oidc, user):
    subject, browser, ids = uuid4().hex, Client(server), set()
    assert oidc in [provider["id"] for provider in browser.all("/auth/providers")]
    for groups, roles in (["审计"], ["auditor", "user"]), ([], ["user"]):
        httpx.put(f"{issuer}/users/{subject}", json={"preferred_username": user.username, "groups": groups})
        assert landing(browser, oidc, sub=subject) == "/#/threads/1"
        me = browser.ok("GET", "/auth/me")
        assert (me["roles"], me["signed_in_with"]) == (roles, "oidc_provider")
        ids.add(me["id"])
    assert len(ids) == 1 and user.id not in ids

    server.admin.ok("POST", f"/admin/users/{ids.pop()}/disable")
    assert landing(browser, oidc, sub=subject) == "/#/sign-in?error=auth.not_admitted"


def test_only_the_browser_that_began_a_sign_in_finishes_it(server, oidc):
    browser, other = Client(server), Client(server)
    address = way_back(browser, oidc, sub="someone")
    assert other.get(address).headers["location"] == "/#/sign-in?error=auth.bad_state"
    own_state = httpx.URL(way_back(other, oidc, sub="other")).params["state"]
    stolen_code = httpx.URL(address).copy_set_param("state", own_state)
    assert other.get(stolen_code).headers["location"] == "/#/sign-in?error=provider.refused"
    assert landing(other, oidc, action="deny") == "/#/sign-in?error=auth.bad_state"  # it drops the state
    assert other.refused("GET", "/auth/me")[0] == 401
    assert other.refused("GET", f"/auth/providers/{oidc}/start", params={"next": "http://elsewhere.test"})[0] == 400


def test_an_id_token_must_be_signed_fresh_and_meant_for_this_sign_in():
    key, other_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    keys = {"keys": [jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), as_dict=True)]}
    good = {"iss": "issuer", "aud": "us", "sub": "li", "nonce": "n", "iat": time.time(), "exp": time.time() + 60}
    assert verified_claims(jwt.encode(good, key, "ES256"), keys, "issuer", "us", "n")["sub"] == "li"
    changes = [{"iss": "x"}, {"aud": "x"}, {"azp": "x"}, {"nonce": "x"}, {"exp": 1}]
    forged = [jwt.encode(good, other_key, "ES256"), jwt.encode(good, None, "none"), jwt.encode(good, "k" * 32), "x"]
    for token in [*forged, *(jwt.encode(good | change, key, "ES256") for change in changes)]:
        with pytest.raises(Unauthenticated):
            verified_claims(token, keys, "issuer", "us", "n")


def test_feishu_signs_in_with_pkce_and_its_refusals_are_heard(server, add_provider, auditor):
    with Feishu() as feishu:
        provider, browser = add_provider("feishu-providers", **feishu.settings, tenant_key="ours"), Client(server)
        assert landing(browser, provider) == "/#/threads/1"
        assert browser.ok("GET", "/auth/me")["username"] == feishu.scanner["name"]
        feishu.error = 20021
        assert landing(browser, provider) == "/#/sign-in?error=provider.refused"
        assert "20021" in auditor.all("/audit/log", resource_id=provider)[1]["details"]["reason"]
        feishu.error, feishu.scanner["tenant_key"] = 0, "theirs"
        assert landing(browser, provider) == "/#/sign-in?error=provider.refused"
        address = way_back(browser, provider)
    assert browser.get(address).headers["location"] == "/#/sign-in?error=provider.failed"
