"""When a written figure is an honest way to say a value."""

from tieout.text.figures import Figure

_ROUGHEST = 0.12
"""No rounding may move a value by more than this share of it."""


def same(written: float, value: float) -> bool:
    return abs(written - value) <= 1e-9 * max(1.0, abs(value))


def rounds(written: Figure, source: Figure) -> bool:
    """Whether `written` is `source`, exactly or honestly rounded, and in the same currency."""
    if written.currency != source.currency:
        return False
    if same(written.value, source.value):
        return True
    own_hedge = written.bound is not None and written.bound != source.bound and "estimated" not in (written.hedge or "")
    if not own_hedge and _one_digit_apart(written.text, source.text):
        return False  # Nothing tells it from a slip of the pen.
    if written.step <= source.step and written.bound not in ("above", "below", "nearly"):
        return False
    return says(written, source.value)


def says(written: Figure, value: float) -> bool:
    """Whether `written`, with its hedge and its precision, is true of an exact value."""
    if same(written.value, value):
        return True
    if written.kind == "fraction":
        return _near(written, value, 10 if written.bound else 4, 15)
    if written.bound is None:
        # Unhedged, only a figure that is plainly rounded may be: "$1.2 million", "$283,000", "84 percent".
        if written.kind == "percent":
            return abs(written.value - value) <= min(written.step, 1) / 2 + 1e-9
        plainly = written.step >= 1000 or written.step < 1
        return plainly and abs(written.value - value) <= min(written.step / 2, 0.05 * abs(value)) + 1e-9
    most = max(_ROUGHEST * abs(value), 1 if written.kind == "percent" else 0)
    return abs(written.value - value) <= most and _near(written, value, written.step, written.step)


def _near(written: Figure, value: float, step: float, reach: float) -> bool:
    over = value - written.value
    if written.bound == "above":
        return 0 <= over < reach
    if written.bound == "below":
        return 0 <= -over < reach
    if written.bound == "nearly":
        return 0 <= -over <= step * 0.6
    return abs(over) <= step / 2 + 1e-9


def _one_digit_apart(first: str, second: str) -> bool:
    return len(first) == len(second) and sum(a != b for a, b in zip(first, second, strict=True)) == 1
