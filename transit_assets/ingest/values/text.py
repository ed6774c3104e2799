"""Text: what means unknown, which spellings are one category, ids, and yes or no."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Never "none" or "nil", which are answers.
UNKNOWN = (
    *("", "na", "n/a", "n.a.", "n.a", "n/d", "nan", "nat", "<na>", "null", "(null)", "\\n"),
    *("unknown", "not known", "not available", "not recorded", "missing", "(blank)", "undefined"),
    *("data missing or out of range", "?", "-", "--", "---", "–", "—", "."),
    *("#n/a", "#na", "#n/d", "#nv", "#value!", "#ref!", "#div/0!", "#null!", "#num!", "#name?"),
)
YES = ("true", "t", "yes", "y", "1", "-1", "x", "sim", "si", "sí", "s", "oui", "ja", "wahr", "vrai")
NO = ("false", "f", "no", "n", "0", "não", "nao", "non", "nein", "nee", "falsch", "faux", "none")
_PREVENTABLE = ("preventable", "avoidable", "at fault")
SHORTENED = "an id that a spreadsheet shortened, losing digits"

_SPACES = "\xa0\u2000-\u200a\u202f\u3000"
_SHORTENED = r"^\d([.,]\d+)?[eE]\+\d\d$"


def by_distinct(column: pa.Array, read: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """`read` applied to each distinct value once."""
    encoded = pc.dictionary_encode(column)
    return read(encoded.dictionary).take(encoded.indices)


def matches(column: pa.Array, pattern: str) -> np.ndarray:
    return mask(pc.match_substring_regex(column, pattern))


def replaced(column: pa.Array, pattern: str, replacement: str) -> pa.Array:
    """Searching is several times quicker than replacing, and most columns need nothing."""
    if pc.any(pc.match_substring_regex(column, pattern)).as_py():
        return pc.replace_substring_regex(column, pattern, replacement)
    return column


def mask(truths: pa.Array) -> np.ndarray:
    return truths.fill_null(False).to_numpy(zero_copy_only=False)


def tidy(column: pa.Array) -> pa.Array:
    """Without padding, with single spaces, and with each accented letter in one form."""
    if not pc.any(pc.match_substring_regex(column, "[^ -~]|  |^ | $")).as_py():
        return column
    spaced = replaced(column, f"[\\s{_SPACES}]{{2,}}|[\t{_SPACES}]", " ")
    return pc.utf8_normalize(pc.utf8_trim(spaced, " \r\n\u200b\ufeff\0"), "NFC")


def fold(column: pa.Array) -> pa.Array:
    """The form in which values are compared: whatever their case or padding, and 01 = 1 = 1.0."""
    column = tidy(column)
    if not pc.all(pc.string_is_ascii(column), min_count=0).as_py():
        column = replaced(replaced(pc.utf8_normalize(column, "NFKC"), "[‘’]", "'"), "[–—]", "-")
    lower = pc.utf8_lower(pc.utf8_upper(column))
    lower = replaced(lower, r"([a-z]{3})\.$", r"\1")
    return replaced(lower, r"^(-?)(?:0+(\d+)|0*(\d+)[.,]00?)$", r"\1\2\3")


@lru_cache(maxsize=256)
def folded(values: tuple[str, ...]) -> pa.Array:
    return fold(pa.array(values, pa.string()))


def known(column: pa.Array, missing: Sequence[str] = (), answers: Sequence[str] = ()) -> pa.Array:
    """Tidy text, null where it means unknown."""
    column = tidy(column)
    keys = fold(column)
    unknown = pc.is_in(keys, folded((*UNKNOWN, *missing)))
    if answers:
        unknown = pc.and_not(unknown, pc.is_in(keys, folded(tuple(answers))))
    return pc.if_else(unknown, None, column)


def respelled(column: pa.Array, spellings: Sequence[str]) -> pa.Array:
    """Each value as `spellings` has it, or null if they lack it."""
    positions = pc.index_in(fold(column), folded(tuple(spellings)))
    return pa.array(spellings, pa.string()).take(positions)


def read_ids(column: pa.Array) -> pa.Array:
    """Ids as they were before a spreadsheet saw them; null where it dropped digits."""
    ids = replaced(column, r'^(?:="(.*)"|\'(\d+)|(\d+)[.,]0)$', r"\1\2\3")
    if (grouped := matches(ids, r"^[1-9]\d{0,2}((,\d{3})+|( \d{3})+)$")).any():
        ids = pc.if_else(grouped, pc.replace_substring_regex(ids, "[, ]", ""), ids)
    shortened = matches(ids, _SHORTENED)
    if not shortened.any():
        return ids
    restored = pa.array(map(_in_full, ids.filter(shortened).to_pylist()), pa.string())
    return pc.replace_with_mask(ids, pa.array(shortened), restored)


def _in_full(text: str) -> str | None:
    """R writes 100000 as 1e+05 and loses nothing. A spreadsheet's 1.2E+11 may be any of many."""
    number = Decimal(text.replace(",", "."))
    _, digits, _ = number.as_tuple()
    is_exact = "e" in text or len(digits) > number.adjusted()
    return f"{number:.0f}" if is_exact and number == number.to_integral_value() else None


def read_booleans(column: pa.Array) -> pa.Array:
    keys = fold(column)
    denials = [
        f"{no}{word}" for word in _PREVENTABLE for no in ("non", "non-", "non ", "not ", "un")
    ]
    yes = pc.is_in(keys, pa.array([*YES, *_PREVENTABLE]))
    return pc.if_else(pc.or_(yes, pc.is_in(keys, pa.array([*NO, *denials]))), yes, None)
