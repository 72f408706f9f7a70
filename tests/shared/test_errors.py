import pytest
from pydantic import ValidationError, field_validator

from claimflow.errors import first_invalid
from claimflow.model import Record


class Shelf(Record):
    name: str
    sizes: list[int] = []

    @field_validator("name")
    @classmethod
    def _is_short(cls, name):
        if len(name) > 3:
            raise ValueError("is too long")
        return name


@pytest.mark.parametrize(
    ("data", "line"),
    [
        ({"name": "longer"}, "name: is too long"),
        ({"name": "a", "sizes": [1, None]}, "sizes[2]: Input should be a valid integer"),
        ({"nmae": "a"}, "nmae: Extra inputs are not permitted"),
        (3, "Input should be a valid dictionary or instance of Shelf"),
    ],
)
def test_a_validation_error_becomes_one_line(data, line):
    with pytest.raises(ValidationError) as raised:
        Shelf.model_validate(data)
    assert str(first_invalid(raised.value)) == line
