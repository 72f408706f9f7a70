"""Which proxy, if any, a request goes through, and which certificates it trusts."""

import os
import re
from urllib.parse import urlsplit
from urllib.request import getproxies

from requests.utils import get_environ_proxies, select_proxy

from claimflow.sources.addresses import is_local, is_loopback
from claimflow.sources.faults import Fault

SCHEMES = ("http", "https", "all")
CERTIFICATE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR")


def proxy_for(url: str) -> str | None:
    if is_local(url):
        return None
    proxy = select_proxy(url, get_environ_proxies(url))
    return _spelt_out(proxy) if proxy else None


def keep_off_proxies(url: str) -> None:
    """Have other libraries, and child processes, reach a loopback address directly."""
    host = urlsplit(url).hostname or ""
    proxies = getproxies()
    if not is_loopback(host) or proxies.keys().isdisjoint(SCHEMES):
        return
    # Once `no_proxy` is set, Python no longer reads the proxies of macOS's settings.
    for scheme in proxies.keys() & SCHEMES:
        os.environ[f"{scheme}_proxy"] = _spelt_out(proxies[scheme])
    os.environ["no_proxy"] = no_proxy(host)


def no_proxy(*hosts: str) -> str:
    """The user's list of hosts that take no proxy, with loopback and these added."""
    direct = [name.strip() for name in getproxies().get("no", "").split(",") if name.strip()]
    more = [] if direct == ["*"] else ["127.0.0.1", "localhost", *hosts]
    return ",".join(dict.fromkeys(direct + more))


def trusted_certificates() -> str | bool:
    """The file or folder that a variable names, else True for those that `requests` ships."""
    for name in CERTIFICATE_VARIABLES:
        if path := os.environ.get(name):
            if not os.path.exists(path):
                raise Fault(f"{name} names {path}, which does not exist")
            return path
    return True


def _spelt_out(proxy: str) -> str:
    """The proxy's address with a scheme that clients take."""
    # Desktops write `socks://`, which no client takes. The `h` leaves names to the proxy.
    return re.sub(r"^socks5?://", "socks5h://", proxy if "://" in proxy else f"http://{proxy}")
