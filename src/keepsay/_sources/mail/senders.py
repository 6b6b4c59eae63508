"""Names a mail's speaker so that only the user's own mail counts as their words. Anybody can send under any name."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from keepsay._extract.claims import UNNAMED_OWNER, key_of
from keepsay._sources.mail.mailbox import Address, Headers


class Senders:
    """`sample` is the mailbox's first mails. It is read only if none of the user's `names` is an address."""

    def __init__(self, names: tuple[str, ...], sample: Iterable[Headers]) -> None:
        self._names, self._sample = names, sample
        self._addresses = {name.casefold() for name in names if "@" in name}
        self._keys = set(map(key_of, (*names, UNNAMED_OWNER)))

    def speaker(self, headers: Headers) -> tuple[str, bool]:
        """Never empty, as that would mean the user. Also tells whether somebody else goes by the user's name."""
        sender = sender_of(headers)
        name = (sender.name or sender.address or "unknown")[:200]
        has_own_name = key_of(name) in self._keys
        if self._is_own(sender, headers):
            return name if has_own_name else min(self._names, key=lambda name: "@" in name), False
        return (f"{name} ({sender.address[:200] or 'no address'})", True) if has_own_name else (name, False)

    def _is_own(self, sender: Address, headers: Headers) -> bool:
        if "dmarc=fail" in headers.raw("authentication-results"):
            return False
        if self._addresses:
            return sender.address in self._addresses
        if key_of(sender.name) not in map(key_of, self._names) or "list-unsubscribe" in headers:
            return False
        namesakes = (each for each in headers.addresses("to") if key_of(each.name) in self._keys)
        receivers = {each.address for each in (*headers.addresses("delivered-to"), *namesakes)}
        return (not receivers or sender.address in receivers) and sender.address in self._mailbox_addresses

    @cached_property
    def _mailbox_addresses(self) -> set[str]:
        """A mailbox's owner sends or gets more of its mails than anybody else."""
        counts: Counter[str] = Counter()
        for headers in self._sample:
            counts.update({each.address for each in headers.addresses("from", "to", "cc", "delivered-to")})
        most = max(counts.values(), default=0)
        return {address for address, count in counts.items() if count == most}


def sender_of(headers: Headers) -> Address:
    """The last, since an unquoted "Berg, Ana <ana@example.org>" reads as two."""
    return [Address("", ""), *headers.addresses("from")][-1]
