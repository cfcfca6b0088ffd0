import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from stylometry.runtime import disk_cache
from stylometry.runtime.disk_cache import DiskCache, cache_key


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(disk_cache, "cache_folder", lambda: tmp_path)
    return DiskCache("test")


def test_values_come_back_under_their_keys(cache):
    values = {cache_key(number): b"x" * number for number in range(1200)}
    assert cache.get(list(values)) == {}
    cache.put(values)
    assert cache.get([*values, b"missing"]) == values
    assert cache.stored_keys([*values, b"missing"]) == set(values)
    assert DiskCache("other").get(list(values)) == {}


def test_different_parts_give_different_keys():
    parts = [("ab", "c"), ("a", "bc"), ("abc",), (1,), ("1",), ("\ud800",), ("\ud801",)]
    assert len({cache_key(*one) for one in parts}) == len(parts)


def test_threads_can_write_at_the_same_time(cache, caplog):
    keys = [cache_key(number) for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: (cache.get([key]), cache.put({key: key})), keys))
    assert cache.stored_keys(keys) == set(keys) and not caplog.text


def test_a_damaged_value_is_left_out_and_can_be_replaced(cache):
    cache.put({b"key": b"value"})
    with closing(sqlite3.connect(cache.path)) as database, database:
        database.execute("UPDATE entries SET value = 'other'")
    assert cache.get([b"key"]) == {}
    cache.put({b"key": b"value"})
    assert cache.get([b"key"]) == {b"key": b"value"}


def test_a_damaged_file_gives_one_warning_and_no_error(cache, caplog):
    cache.path.write_bytes(b"no database" * 100)
    cache.put({b"key": b"value"})
    assert cache.get([b"key"]) == {}
    assert caplog.text.count(str(cache.path)) == 1


def test_a_read_only_cache_is_read_but_not_written(cache, tmp_path, monkeypatch):
    cache.put({b"old": b"1"})
    filled, content = cache.path, cache.path.read_bytes()
    filled.chmod(0o444)
    (tmp_path / "writable").mkdir()
    monkeypatch.setattr(disk_cache, "cache_folder", lambda: tmp_path / "writable")
    monkeypatch.setattr(disk_cache, "read_only_folders", lambda: [tmp_path / "missing", tmp_path])
    cache.put({b"new": b"2"})
    assert cache.get([b"old", b"new"]) == {b"old": b"1", b"new": b"2"}
    assert filled.read_bytes() == content
