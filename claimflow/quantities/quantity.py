"""The records of the grammar: an amount as written, and the quantity that its sentence makes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal, Self

Direction = Literal["up", "down", "better", "worse"]
Sense = Literal["change", "share", "level"]

RELATIVE = frozenset({"ratio", "percent", "points"})
UNITLESS = RELATIVE | {"number"}
RATES = frozenset({"token_rate", "request_rate", "frame_rate", "bandwidth"})
"""The dimensions that are per unit of time."""
BOUNDS = frozenset({"at_least", "at_most"})
SPEEDS = ("time", "token_rate", "request_rate")
FIGURES = (*SPEEDS, "ratio", "percent")
# How closely a word belongs to a quantity: in its own clause, left out of it by ellipsis, in a
# phrase that holds for several clauses, or anywhere else in the sentence.
OWN = 1.0
BORROWED = 0.7
SHARED = 0.55
ELSEWHERE = 0.15
_WHOLE = frozenset({"total", "overall", "e2e"})
_HOUR = 3600
_YEARS = range(1990, 2036)
_SMALL_COUNT = 10
# For each qualifier of a claim, those of the source that rule it out.
EXCLUDED_BY = {
    "average": ("up_to", "shared_up_to", "reaching"),
    "mean_metric": ("up_to", "shared_up_to"),
    "at_least": ("up_to", "shared_up_to", "at_most"),
    "at_most": ("at_least", "average"),
    "up_to": ("average", "at_least", "mean_metric", "shared_average"),
    "reaching": ("average",),
}
_QUALIFIERS = ("up_to", "at_least", "at_most", "average", "about")


@dataclass(frozen=True, kw_only=True)
class Amount:
    """A number or a range with its unit.

    `value`, `high` and `step` (the place of the last digit) are in the dimension's base unit,
    which is `scale` times smaller than the written one.
    """

    start: int
    end: int
    value: float
    high: float
    step: float
    scale: float = 1.0
    dimension: str = "number"
    unit: str = ""
    spelled: bool = False
    """Whether the number is written in words."""
    fraction: bool = False
    """Whether it is a part of a whole, such as `half` or `1/50`. Its dimension is then percent."""
    direction: Direction | None = None

    @property
    def is_range(self) -> bool:
        return self.high != self.value

    @property
    def is_count(self) -> bool:
        """Whether it is a whole number without a unit."""
        return self.dimension == "number" and self.step >= 1

    @property
    def may_be_year(self) -> bool:
        is_plain = self.end - self.start == 4 and self.step == 1 and not self.unit
        return is_plain and self.value in _YEARS and self.value != 2000

    @property
    def is_calendar(self) -> bool:
        """Whether it is a time in days or longer units, which is seldom a result."""
        return self.dimension == "time" and self.scale > _HOUR

    @property
    def term(self) -> str:
        """The amount as a word of its sentence, the same as in a name: `70b`, `4bit`."""
        return size_term(self.value) + ("bit" if self.dimension == "bits" else "")

    def in_unit(self, dimension: str, unit: str, size: float) -> Self:
        """The same digits with a unit that is `size` times the base unit."""
        sized = {name: getattr(self, name) * size for name in ("value", "high", "step", "scale")}
        return replace(self, dimension=dimension, unit=unit, **sized)

    @property
    def interval(self) -> tuple[float, float]:
        """The values that would be written this way."""
        return self.value - self.step / 2, self.high + self.step / 2


@dataclass(frozen=True, kw_only=True)
class Value(Amount):
    """An amount with the words that change its meaning. Arithmetic sees nothing else."""

    text: str
    plain: str
    """`text` without LaTeX or emphasis."""
    sense: Sense = "level"
    """`30% less` is a change, `30% of the original` a share, `30% accuracy` a level."""
    remains: bool = False
    """Whether it is what is kept or reached (`keeps 30%`, `down to 30%`), not what is removed."""
    denied: bool = False
    """Whether the text denies the value, as in `does not cut it by 5%`."""
    directions: frozenset[Direction] = frozenset()
    """Every direction named in its clause. `direction` is the nearest."""
    qualifiers: frozenset[str] = frozenset()
    """Cues such as `up_to`; `mean_metric` for `mean latency`; `shared_…` from an earlier clause."""
    explicit: frozenset[str] = frozenset()
    """What its own words say beyond doubt: qualifiers, `change`, `level`, `part` or `multiple`."""
    setting: bool = False
    """Whether it is a count or a condition of the experiment, rather than its result."""

    @property
    def qualifier(self) -> str | None:
        return next((name for name in _QUALIFIERS if name in self.qualifiers), None)

    def is_opposite(self, other: "Value") -> bool:
        """Whether one rises and the other falls. A factor may be said either way."""
        return {self.direction, other.direction} == {"up", "down"} and self.dimension != "ratio"

    @property
    def may_be_increase(self) -> bool:
        """Whether it may be a factor less one: 高出 1.3 倍 is strictly 2.3×, unlike 高到 1.3 倍."""
        return "倍" in self.plain and bool(self.direction) and not self.remains

    @property
    def is_signed(self) -> bool:
        return self.plain[0] in "+-"

    @property
    def with_sign(self) -> Self:
        """Below zero if it is written with a minus, which is otherwise only a direction."""
        return replace(self, value=-self.high, high=-self.value) if self.plain[0] == "-" else self

    @cached_property
    def key(self) -> tuple[str, str]:
        """The dimension and the value as strings, which are the same for all spellings."""
        high = f"-{self.high:.9g}" if self.is_range else ""
        return self.dimension, f"{self.value:.9g}{high}"

    @property
    def is_commonplace(self) -> bool:
        """Whether it is a small count or a baseline's 1.0×, too common to accuse anyone on."""
        is_small_count = self.is_count and self.high <= _SMALL_COUNT
        return is_small_count or (self.dimension == "ratio" and self.high == 1)

    @property
    def digits(self) -> int:
        """How many significant digits it has: 47.35 has four, and 50 has one."""
        low = significant_digits(self.value / self.scale) if self.is_range else ""
        return len(low + significant_digits(self.high / self.scale))


@dataclass(frozen=True, kw_only=True)
class Quantity(Value):
    """A value with the grammar's guess of what it is about, in the vocabulary's terms."""

    metrics: tuple[str, ...] = ()
    inherits_metric: bool = False
    """Whether the metrics come from outside its own words, such as a neighbouring clause."""
    noun: tuple[str, ...] = ()
    """What a plain number counts."""
    subject: frozenset[str] = frozenset()
    measured: frozenset[str] = frozenset()
    """The part of the subject that stands where a metric would."""
    baseline: frozenset[str] = frozenset()
    condition: frozenset[str] = frozenset()
    lacking: frozenset[str] = frozenset()
    """What its clause says is not there, as in `without tuning`."""
    per: tuple[str, float] | None = None
    """What a price or an energy is for: so many seconds of `time`, or such a `number` of things."""
    names: frozenset[str] = frozenset()
    """The proper names in its own clause."""
    term_weights: Mapping[str, float] = field(default_factory=dict, compare=False)
    """Each term of the sentence, and how closely it belongs to this quantity, from 0 to 1."""
    is_baseline: bool = False
    """Whether it is the value compared against: A in `A → B` and in `B versus A`."""
    baseline_value: "Quantity | None" = None
    """The quantity that it is compared against: A, on the B of `A → B` or `B versus A`."""

    def comes_from(self, earlier: "Quantity") -> bool:
        """Whether `earlier` has the value that this quantity starts from, as in `from A to B`."""
        return self.baseline_value is not None and self.baseline_value.key == earlier.key

    def may_include(self, other: "Quantity") -> bool:
        """Whether it is called a total, and `other` is of something else, such as a part."""
        is_whole = not _WHOLE.isdisjoint(self.own) and _WHOLE.isdisjoint(other.own)
        return is_whole and bool(other.own - other.baseline - other.condition - self.own)

    def terms_within(self, closeness: float) -> frozenset[str]:
        return frozenset(term for term, weight in self.term_weights.items() if weight >= closeness)

    @cached_property
    def own(self) -> frozenset[str]:
        """The terms of its own clause."""
        return self.terms_within(OWN)

    @cached_property
    def near(self) -> frozenset[str]:
        """The terms of its own clause, and those that it takes over from other clauses."""
        return self.terms_within(SHARED)

    @property
    def metric(self) -> str | None:
        return self.metrics[0] if self.metrics else None


@lru_cache(maxsize=4096)
def significant_digits(number: float) -> str:
    return f"{number:.6f}".replace(".", "").strip("0")


def size_term(value: float) -> str:
    """One term for a size however it is written: 70B, 70 billion and 700亿; 32K and 32,768."""
    if 1024 <= value < 1e6 and value % 1024 == 0 and value % 1000:
        return f"{value / 1024:g}k"
    for scale, suffix in ((1e9, "b"), (1e6, "m"), (1e3, "k")):
        if value >= scale:
            return f"{value / scale:g}{suffix}"
    return f"{value:g}"
