"""How deeply a document of data, such as JSON or XML, may nest."""

from pagewatch.errors import TooLarge

MAX_NESTING = 200


def too_deep() -> TooLarge:
    return TooLarge(f"The document nests more than {MAX_NESTING} deep. Watch a simpler one.")
