"""Keeps addresses taken from a brief away from this machine and its private networks."""

import ipaddress
import re
import socket
import threading
from collections.abc import Collection
from concurrent.futures import Future
from contextlib import suppress
from urllib.parse import urlsplit

from claimflow.sources.faults import Fault, Unreachable

RESOLVE_SECONDS = 4
NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
# What Clash, mihomo and sing-box answer for every name, to route the connection themselves.
FAKE_RANGES = ("198.18.0.0/15", "fdfe:dcba:9876::/64", "fc00::/18", "2001:2::/48")
PRIVATE_ENDINGS = frozenset(
    {"localhost", "localdomain", "local", "internal", "intranet", "private", "lan", "home"}
    | {"corp", "arpa", "svc"}
)


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def is_local(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "")


def is_loopback(host: str) -> bool:
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".") == "localhost"
    return ip.is_loopback or ip.is_unspecified


def resolve(host: str, port: int) -> list[str]:
    """The host's IP addresses, asked for in a thread, since the resolver has no time-out."""
    answer: Future[list[str]] = Future()

    def ask() -> None:
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            answer.set_result(list(dict.fromkeys(str(entry[4][0]) for entry in found)))
        except (OSError, UnicodeError) as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        return answer.result(RESOLVE_SECONDS)
    except (OSError, UnicodeError) as error:
        silent = isinstance(error, TimeoutError) or error.args[0] == socket.EAI_AGAIN
        raise Unreachable(f"the name {host} could not be resolved", silent=silent) from None


def vetted_addresses(
    host: str, port: int, allowed: Collection[str] | None, *, proxied: bool = False
) -> list[str]:
    """The IP addresses that may be connected to. `allowed` is None for hosts the user configured.

    The caller connects to these very addresses, so a name cannot be rebound after the check.
    Where only a proxy knows the real address, the name itself must look public.
    """
    if allowed is None or _is_listed(host, port, allowed):
        return [] if proxied else resolve(host, port)
    try:
        addresses = resolve(host, port)
    except Unreachable:
        if not proxied:
            raise
        addresses = []
    public_name = _is_public_name(host)
    ranges = [*allowed, *FAKE_RANGES] if public_name else allowed
    if (addresses or public_name) and all(is_public(a) or _within(a, ranges) for a in addresses):
        return addresses
    raise Fault(f"{host} is a private address; add it to CLAIMFLOW_ALLOW_HOSTS to have it read")


def _is_listed(host: str, port: int, allowed: Collection[str]) -> bool:
    name = host.lower().rstrip(".")
    spellings = {name, f"[{name}]", f"{name}:{port}", f"[{name}]:{port}"}
    return not spellings.isdisjoint(entry.lower() for entry in allowed)


def _is_public_name(host: str) -> bool:
    ending = re.fullmatch(r"[^:]+\.([a-z]{2,}|xn--[a-z0-9-]+)\.?", host.lower())
    return ending is not None and ending[1] not in PRIVATE_ENDINGS


def _within(address: str, ranges: Collection[str]) -> bool:
    for entry in ranges:
        with suppress(ValueError):
            if "/" in entry and ipaddress.ip_address(address) in ipaddress.ip_network(entry, False):
                return True
    return False
