import gzip
import random
import tracemalloc
import zlib

import brotli
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.errors import SiteFailed, TooLarge
from pagewatch.fetch.http.unpack import MAX_PAGE_BYTES, unpack

PACKERS = [
    ("gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=1)),
    ("zstd", zstandard.compress),
    ("GZIP, br", lambda data: brotli.compress(gzip.compress(data))),
]


@pytest.mark.parametrize(("coding", "pack"), PACKERS)
@given(page=st.binary(min_size=1), cut=st.integers(1, 20))
def test_a_whole_body_unpacks_and_a_cut_one_is_an_error(coding, pack, page, cut):
    packed = pack(page * 50)
    assert unpack(packed, coding) == page * 50
    with pytest.raises(SiteFailed, match="cut short"):
        unpack(packed[: max(len(packed) - cut, 1)], coding)


@pytest.mark.parametrize(("coding", "pack"), PACKERS[2:5])
def test_a_bomb_stops_near_the_limit(coding, pack):
    assert len(unpack(pack(bytes(MAX_PAGE_BYTES)), coding)) == MAX_PAGE_BYTES
    bomb = pack(bytes(8 * MAX_PAGE_BYTES))
    tracemalloc.start()
    try:
        with pytest.raises(TooLarge, match="16 MB"):
            unpack(bomb, coding)
        assert tracemalloc.get_traced_memory()[1] < 5 * MAX_PAGE_BYTES
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("coding", "pack"), [("gzip", gzip.compress), ("zstd", zstandard.compress)])
def test_streams_in_a_row_all_count_and_trailing_bytes_do_not(coding, pack):
    assert unpack(pack(b"one ") + pack(b"two") + b"\n", coding) == b"one two"


@pytest.mark.parametrize("coding", ["", "identity", "UTF-8", "none"])
def test_a_coding_that_is_none_is_passed_over(coding):
    assert unpack(b"page", coding) == b"page"


@pytest.mark.parametrize(("coding", "pack"), PACKERS[:3])
@pytest.mark.parametrize("size", [2**20 - 1, 2**20, 2**20 + 1, 2**21 + 5])
def test_a_page_that_takes_several_steps_comes_whole(coding, pack, size):
    for page in (bytes(size), random.Random(1).randbytes(size // 2 + 1).hex().encode()[:size]):
        assert unpack(pack(page) + b"\n", coding) == unpack(pack(page), coding) == page
        assert unpack(gzip.compress(page, 1) * 2, "gzip") == page * 2
