import pytest

from pagewatch.api.keys import authenticate
from pagewatch.domain.keys import key_hash, new_key
from pagewatch.errors import Unauthorized


def test_any_of_several_keys_is_admitted_however_its_hash_was_pasted():
    old, new = new_key(), new_key()
    hashes = [key_hash(old), key_hash(new).upper()]
    assert [authenticate(header, hashes).role for header in (f"Bearer {old}", f"bearer  {new} ")] == ["admin"] * 2


@pytest.mark.parametrize("hashes", [[], [""], [key_hash("")]])
@pytest.mark.parametrize("header", ["", "Bearer ", "Bearer key"])
def test_an_empty_key_list_admits_no_one(hashes, header):
    with pytest.raises(Unauthorized):
        authenticate(header, hashes)


def test_the_hash_is_not_a_key():
    with pytest.raises(Unauthorized):
        authenticate(f"Bearer {key_hash('key')}", [key_hash("key")])
