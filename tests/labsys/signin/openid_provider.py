"""A real OpenID provider on loopback: oidc-provider-mock, which signs its tokens and checks its clients."""

from contextlib import contextmanager
from operator import attrgetter
from threading import Thread

import pytest


@contextmanager
def running():
    """Yield its address. Its own `run_server_in_thread` fails if stopping it takes over a second."""
    from oidc_provider_mock import app  # Slow to load, and only one worker needs it.
    from werkzeug.serving import make_server

    with pytest.MonkeyPatch.context() as patch:
        _bridge_renamed_hooks(patch)
        provider = app(require_client_registration=True, require_nonce=True)
        server = make_server("127.0.0.1", 0, provider, threaded=True)
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://localhost:{server.server_port}"
        finally:
            server.shutdown()


def _bridge_renamed_hooks(patch):
    """It uses names that Authlib's server side has dropped."""
    from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
    from oidc_provider_mock._app import OpenIDCode

    def config(grant, key):
        return grant.get_jwt_config(None)[key]

    for name in ("redirect_uri", "data"):
        patch.setattr(FlaskOAuth2Request, name, property(attrgetter(f"payload.{name}")), raising=False)
    patch.setattr(OpenIDCode, "resolve_client_private_key", lambda grant, client: config(grant, "key"))
    patch.setattr(OpenIDCode, "get_client_claims", lambda grant, client: {"iss": config(grant, "iss")})
