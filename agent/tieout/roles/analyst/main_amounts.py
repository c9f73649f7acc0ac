"""A report's headline sums. A report names one sum several times, and each time may tell more of what it is."""

import re
from collections import defaultdict
from collections.abc import Sequence

from tieout.contracts.report import Amount
from tieout.domain.folder import Domain
from tieout.register.mentions import amount_words
from tieout.roles.analyst.audits import LOSSES, Audit, Statement
from tieout.roles.analyst.excerpts import awkwardness, is_prose
from tieout.text.phrases import flat

_ALIKE = 0.02
"""Two figures this close are one sum, rounded differently."""
_WHOLE = re.compile(r"\$.*\bof the (?:total )?$")
_NET = re.compile(r"\bnet(?: [\w-]+){1,2} (?:of|totall?ing) (?:[a-z]+ )?$")


def losses(statement: Statement) -> list[Amount]:
    return [amount for amount in statement.amounts if amount.kind in LOSSES]


def results(audit: Audit) -> list[Statement]:
    """Sentences that can hold the report's own amounts: never its background, nor the amounts of earlier audits."""
    stated = [statement for statement in audit.relevant if not statement.in_full_text and _is_result(statement)]
    if any(map(losses, stated)):
        return stated
    return [statement for statement in audit.relevant if statement.adverse and is_prose(statement)]


def _is_result(statement: Statement) -> bool:
    if statement.element == "background":  # "We set aside $5" blames nobody
        unresolved = any(amount.kind == "set_aside" for amount in statement.amounts)
        return unresolved and statement.evidence.table == "findings" and not statement.parsed.has("earlier_work")
    return _is_request(statement) or (statement.adverse and is_prose(statement))


def _is_request(statement: Statement) -> bool:
    return statement.element == "recommendation" and not statement.parsed.has("earlier_work")


def main_amounts(audit: Audit, statements: Sequence[Statement], domain: Domain) -> list[Amount]:
    """One of each kind. The others are as a rule its parts, as what a sample showed is of an estimate."""
    sums = _Sums(audit, domain)
    amounts = [sums.settled(amount) for statement in statements for amount in losses(statement)]
    amounts = [amount for amount in amounts if not sums.is_rest_of_estimate(amount)]
    shares = {amount.value for amount in amounts if amount.federal_share_of}
    wholes = [amount for amount in amounts if amount.value not in shares] or amounts
    unresolved = [amount for amount in wholes if amount.kind == "set_aside"]
    main: list[Amount] = []
    for kind in LOSSES:
        own = [amount for amount in wholes if amount.kind == kind]
        if not own:
            continue
        chosen = max(sums.owed(own, unresolved) if kind == "confirmed" else own, key=sums.standing)
        if any(_alike(other.value, chosen.value) for other in main):
            continue
        if kind == "confirmed" and main and not sums.is_further(chosen):
            main = main if main[0].value > chosen.value else [chosen]
        else:
            main.append(chosen)
    # A loss comes before a doubt or a saving, unless that dwarfs it.
    return sorted(main, key=lambda amount: -amount.value / (10 if amount.kind in ("set_aside", "savings") else 1))


def settled(amount: Amount, audit: Audit, domain: Domain) -> Amount:
    return _Sums(audit, domain).settled(amount)


def _alike(one: float, other: float) -> bool:
    return abs(one - other) <= _ALIKE * one


class _Sums:
    """Every mention of every sum in one report."""

    def __init__(self, audit: Audit, domain: Domain) -> None:
        self._cue = amount_words(domain)
        self._in = {statement.evidence.id: statement for statement in audit.statements}
        self._mentions: dict[float, list[Amount]] = defaultdict(list)
        for statement in audit.statements:
            for amount in statement.amounts if statement.element != "response" else ():
                self._mentions[amount.value].append(amount)
        everything = [audit.source.title, *audit.source.programmes, *(one.text for one in audit.statements)]
        self._is_matched = bool(self._mentions) and any(map(self._cue["matched_programme"].search, everything))
        asked = filter(_is_request, audit.relevant)
        self._asked = {amount.value for one in asked for amount in one.amounts if self._is_asked_back(amount)}

    def _around(self, amount: Amount) -> tuple[str, str]:
        text = flat(self._in[amount.evidence].text)
        return text[: amount.start], text[amount.start + len(amount.text) :]

    def _is_asked_back(self, amount: Amount) -> bool:
        if amount.kind == "unclassified":
            return bool(self._cue["repay"].search(self._around(amount)[0]))
        return amount.kind in ("confirmed", "estimated")

    def _forms(self, amount: Amount) -> set[float]:
        """Its value, and that of its Federal share."""
        beside = (other for one in self._mentions[amount.value] for other in self._in[one.evidence].amounts)
        return {amount.value, *(other.value for other in beside if other.federal_share_of == amount.text)}

    def _is_federal(self, amount: Amount) -> bool:
        if amount.basis == "federal_share":
            return True
        return self._is_matched and bool(self._cue["federal_money"].search(self._around(amount)[1][:40]))

    def settled(self, amount: Amount) -> Amount:
        """With the basis and kind that its other mentions give it."""
        forms = self._forms(amount)
        if amount.basis == "total" and len(forms) == 1:
            federal = next(filter(self._is_federal, self._mentions[amount.value]), None)
            amount = _told(amount, federal, basis="federal_share")
        if amount.kind in ("confirmed", "estimated") and forms.isdisjoint(self._asked):
            again = (other for value in sorted(forms) for other in self._mentions[value])
            amount = _told(amount, next(filter(self._is_left_open, again), None), kind="set_aside")
        return amount

    def _is_left_open(self, amount: Amount) -> bool:
        return amount.kind == "set_aside" and bool(self._cue["set_aside"].search(self._in[amount.evidence].text))

    def is_rest_of_estimate(self, amount: Amount) -> bool:
        """ "Review the unsampled claims, with potential overpayments estimated at $5" adds nothing to the estimate."""
        asked = self._in[amount.evidence].element == "recommendation"
        return asked and amount.kind == "set_aside" and bool(self._cue["estimated"].search(self._around(amount)[0]))

    def owed(self, confirmed: list[Amount], unresolved: list[Amount]) -> list[Amount]:
        """The sums that the findings lead with, or that are asked back, alone or together."""
        owed = [*self._asked, sum(self._asked)]
        mixed = [due + other.value for due in owed for other in unresolved if due]
        plain = [one for one in confirmed if not self._is_gross(one)]
        asked = [one for one in plain if any(_alike(form, due) for form in self._forms(one) for due in owed)]
        leading = [one for one in plain if one.evidence == plain[0].evidence and one.value not in mixed]
        return [*asked, *leading] if asked else plain or confirmed

    def _is_gross(self, amount: Amount) -> bool:
        """Its sentence goes on to the net sum, or has just taken a part of it."""
        later = (one for one in self._in[amount.evidence].amounts if one.start > amount.start)
        nets = (one for one in later if _NET.search(self._around(one)[0]) and not one.federal_share_of)
        return bool(_WHOLE.search(self._around(amount)[0])) or any(nets)

    def standing(self, amount: Amount) -> tuple[float, bool, bool, bool, float]:
        """The largest, where a finding states it best."""
        said = self._in[amount.evidence]
        return amount.value, said.adverse, not amount.settled_by, bool(amount.hedge), -awkwardness(said.text)

    def is_further(self, amount: Amount) -> bool:
        """Whether it comes on top of the estimate."""
        return bool(re.search(r"(?i)addition|further|we also", self._around(amount)[0]))


def _told(amount: Amount, mention: Amount | None, **change: str) -> Amount:
    if mention is None:
        return amount
    others = [name for name in dict.fromkeys([*amount.settled_by, mention.evidence]) if name != amount.evidence]
    return amount.model_copy(update={**change, "settled_by": others})
