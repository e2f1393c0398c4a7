"""Whatever happens to a label file, reading gives records, named problems or an InputError."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labeling.errors import InputError
from labeling.formats import write
from tests.exchange.formats.support import CASES, HEIGHT, WIDTH, dataset, item, read_files

SHAPES = {"point": {"anode": [[1, 2], [3, 40]], "cathode": [[5, 20]]}, "box": {"dirt": [[1, 2, 30, 40]]}}
SPLINTERS = st.sampled_from(
    [b"", b"0", b"-", b"1e999", b"nan", b'"', b",", b"\n", b"\0", b"\xff", b"<", b"[]"]
)
STRAYS = st.sampled_from([None, True, -1, 1e30, "", "x", [], {}, [[]], [None], [1], {"a": 1}])
seeded = settings(max_examples=60)


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    files = {}
    for format, geometry in CASES:
        out = tmp_path_factory.mktemp(format)
        write(format, dataset(geometry, [item(SHAPES[geometry], content=None)]), out)
        files[format, geometry] = {
            file.relative_to(out).as_posix(): file.read_bytes() for file in sorted(out.rglob("*.*"))
        }
    return files


def survives(files, format, geometry):
    with suppress(InputError):
        found = read_files(files, geometry, format)
        assert all(problem.file and problem.reason for problem in found.problems)
        for record in found.records:
            assert isinstance(record.stem, str)
            for rows in record.in_pixels(WIDTH, HEIGHT).values():
                assert (rows.dtype, rows.shape[1]) == (float, {"point": 2, "box": 4}[geometry])


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


@pytest.mark.parametrize(("format", "geometry"), CASES)
@seeded
@given(rng=st.randoms(use_true_random=True), splinter=SPLINTERS, length=st.integers(0, 12))
def test_damaged_bytes(exports, format, geometry, rng, splinter, length):
    files = exports[format, geometry]
    name = rng.choice(list(files))
    at = rng.randrange(len(files[name]))
    survives(files | {name: files[name][:at] + splinter + files[name][at + length :]}, format, geometry)


@pytest.mark.parametrize(
    ("format", "geometry"), [case for case in CASES if case[0] in ("coco", "labelme", "labelstudio")]
)
@seeded
@given(rng=st.randoms(use_true_random=True), stray=STRAYS)
def test_json_values_of_the_wrong_type(exports, format, geometry, rng, stray):
    files = exports[format, geometry]
    name = next(name for name in files if name.endswith(".json"))
    data = json.loads(files[name])
    node, key = rng.choice(list(places(data)))
    node[key] = stray
    survives(files | {name: json.dumps(data)}, format, geometry)
