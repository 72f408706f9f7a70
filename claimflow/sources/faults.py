"""Ways in which a request fails. The type says what to do next; the message is for a person."""


class Fault(Exception):
    """A failed request. Unless a subclass says otherwise, trying again would not help."""


class Transient(Fault):
    """A failure that is worth another try."""


class Throttled(Fault):
    """The host wants to be left alone, for `seconds` if it said how long."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Banned(Throttled):
    """The host refuses this client, which must not look for another way in."""


class Stalled(Fault):
    """The host took the connection and did not answer in time."""


class Unreachable(Fault):
    """No connection was made. `silent` if not even a refusal came back."""

    def __init__(self, reason: str, *, silent: bool) -> None:
        super().__init__(reason)
        self.silent = silent
