"""The names of the rules that give verdicts. docs/rules.md says when each applies."""

from enum import StrEnum, auto


class Rule(StrEnum):
    """The name of a rule. `Verdict.rule` is a plain string, so a retired name stays readable."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name.lower().replace("_", "-")

    # Any claim
    NO_SOURCE = auto()
    SOURCE_UNAVAILABLE = auto()
    DECISION = auto()
    DECISION_UNDONE = auto()
    RULING_REPEATED = auto()
    RULING_MAY_APPLY = auto()
    MEASUREMENT_AGREES = auto()
    MEASUREMENT_DIFFERS = auto()
    MEASUREMENT_OUTDATED = auto()

    # Numbers
    VALUE_MATCHES = auto()
    UNIT_CONVERTED = auto()
    ROUNDED = auto()
    RESTATED = auto()
    RANGE_END = auto()
    DERIVED = auto()
    DERIVED_IN_BRIEF = auto()
    IN_A_NAME = auto()
    DENIED = auto()
    OTHER_VALUE = auto()
    OTHER_METRIC = auto()
    OTHER_SUBJECT = auto()
    OTHER_BASELINE = auto()
    OTHER_ROW = auto()
    OTHER_COLUMN = auto()
    OTHER_QUALIFIER = auto()
    OTHER_UNIT = auto()
    POINTS_OR_PER_CENT = auto()
    SHARE_AS_CHANGE = auto()
    CHANGE_AS_SHARE = auto()
    DIRECTION_FLIPPED = auto()
    DIRECTION_UNCLEAR = auto()
    TWO_READINGS = auto()
    ANOTHER_FIGURE = auto()
    NOT_STATED = auto()
    DIGITS_ELSEWHERE = auto()

    # Citations
    ID_MATCHES = auto()
    ID_EXISTS = auto()
    ID_UNKNOWN = auto()
    ID_MALFORMED = auto()
    ID_PLACEHOLDER = auto()
    ID_OF_ANOTHER_PAPER = auto()
    ID_OFF_TOPIC = auto()
    NAME_NOT_FOUND = auto()
    TITLE_DIFFERS = auto()
    TITLE_FOUND = auto()
    PAPER_WITHDRAWN = auto()
    NOTE_MISSING = auto()

    # The brief against itself
    ARITHMETIC_HOLDS = auto()
    ARITHMETIC_DIFFERS = auto()
    ARITHMETIC_DIRECTION = auto()
    SOURCE_ARITHMETIC = auto()
    COUNT_MATCHES = auto()
    COUNT_DIFFERS = auto()
    VALUES_AGREE = auto()
    VALUES_DIFFER = auto()
    DATES_AGREE = auto()
    DATES_DIFFER = auto()
    DATE_AMBIGUOUS = auto()
    WEEKDAY_DIFFERS = auto()
    FILE_NAME_DRIFTS = auto()
    VOTES_DIFFER = auto()
    VOTES_SHARED = auto()
    ITEMS_MISNAMED = auto()
    FIGURE_DRIFTED = auto()

    # Versions
    RELEASE_EXISTS = auto()
    NO_SUCH_RELEASE = auto()
    NO_RELEASES = auto()
    RELEASE_NOT_READ = auto()
    RELEASES_UNAVAILABLE = auto()
    UNKNOWN_PRODUCT = auto()
    FEATURE_IS_NEW = auto()
    FEATURE_IS_OLDER = auto()
    FEATURE_MAY_BE_OLDER = auto()
    FEATURE_NOT_IN_NOTES = auto()

    # Statements
    UNREAD = auto()
    MODEL_LEANING = auto()
    MODEL_QUOTE = auto()
    MODEL_UNDECIDED = auto()
