import gzip
import struct
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from threading import Barrier

import numpy as np
import pytest
import tifffile
from PIL import Image

from annotation.files import cache, large_images, renditions, storage
from annotation.files.originals import read_original
from labeling.errors import InputError
from labeling.imaging import decoding


def fetch(cast, sample, what, name="annotator1", **headers):
    return cast.client(name).get(f"/api/samples/{sample.pk}/{what}", headers=headers)


def picture(response):
    return Image.open(BytesIO(response.getvalue()))


def unpack(response):
    """As the API's reference tells a client to."""
    data = BytesIO(gzip.decompress(response.getvalue()))
    _, width, height, channels, size, strip_rows, _, _ = struct.unpack("<8I", data.read(32))
    steps = []
    for top in range(0, height, strip_rows):
        count = min(strip_rows, height - top) * width * channels
        steps.append(sum(np.frombuffer(data.read(count), np.uint8).astype(int) << 8 * n for n in range(size)))
    return np.cumsum(np.concatenate(steps).reshape(height, width, -1) - 128, axis=0) % 256**size


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 3])
def test_pixels_arrive_exactly_whether_made_or_kept(cast, dtype, channels):
    pixels = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (70, 45, channels), dtype, True)
    file = BytesIO()
    tifffile.imwrite(file, pixels.squeeze(), photometric="rgb" if channels == 3 else "minisblack")
    sample = cast.sample()
    sample.sha256 = storage.sha256_of(file)
    sample.file = storage.put(f"images/{sample.sha256}.tif", file)
    sample.save()
    for _ in range(2):
        assert np.array_equal(unpack(fetch(cast, sample, "pixels/")), pixels)


def test_a_zone_thumbnail_covers_exactly_the_zone(cast):
    pixels = np.zeros((900, 1200), np.uint16)
    pixels[300:400, 500:550] = 4000
    sample = cast.sample(pixels, region=[400, 200, 600, 600])
    assert picture(fetch(cast, sample, "thumbnail/")).size == (320, 240)
    assert picture(fetch(cast, sample, "preview/")).size == (1200, 900)
    zone = picture(fetch(cast, sample, "thumbnail/?zone=1"))
    assert zone.size == (160, 320)
    assert zone.point(lambda value: 255 * (value > 127)).getbbox() == (80, 80, 120, 160)


@pytest.mark.parametrize("what", ["thumbnail/", "preview/", "pixels/"])
def test_members_can_revalidate_and_outsiders_get_nothing(cast, what):
    sample = cast.sample()
    first = fetch(cast, sample, what, accept="image/jpeg")
    assert first.status_code == 200
    assert first["Cache-Control"].startswith("private")
    assert fetch(cast, sample, what, if_none_match=first["ETag"]).status_code == 304
    assert fetch(cast, sample, what, "outsider", if_none_match=first["ETag"]).status_code == 404


def test_only_the_latest_large_renditions_stay_on_disk(cast, settings, tmp_path, monkeypatch):
    settings.HOME = tmp_path
    monkeypatch.setattr(cache, "RECENT_FILES", 2)
    monkeypatch.setattr(renditions, "TRIM_EVERY", 1)
    for _ in range(4):
        fetch(cast, cast.sample(), "pixels/").getvalue()
    assert len(list((tmp_path / "cache/recent").iterdir())) == 2


def test_simultaneous_requests_decode_once(cast, settings, tmp_path, monkeypatch):
    settings.HOME = tmp_path
    rendition = renditions.exact(cast.sample())
    all_asking, decoded = Barrier(8), []

    def counted(*place):
        decoded.append(place)
        return read_original(*place)

    def ask(_):
        all_asking.wait()
        return b"".join(rendition.chunks())

    monkeypatch.setattr(renditions, "read_original", counted)
    with ThreadPoolExecutor(8) as requests:
        assert len(set(requests.map(ask, range(8)))) == 1
    assert len(decoded) == 1


def test_a_large_image_is_decoded_in_another_process_to_the_same_bytes(cast, settings, tmp_path, monkeypatch):
    sample, kinds = cast.sample(), ("thumbnail/", "preview/", "pixels/")
    ordinary = [fetch(cast, sample, what).getvalue() for what in kinds]
    settings.HOME = tmp_path
    monkeypatch.setattr(large_images, "LARGE_PIXELS", 100)
    monkeypatch.setattr(decoding, "_page", None)
    assert [fetch(cast, sample, what).getvalue() for what in kinds] == ordinary

    np.testing.assert_array_equal(read_original(sample.file, 0), Image.open(storage.local_path(sample.file)))

    whole = storage.local_path(sample.file).read_bytes()
    large_images.on_file(decoding.check_pages, BytesIO(whole))
    with pytest.raises(InputError, match="damaged"):
        large_images.on_file(decoding.check_pages, BytesIO(whole[:-50]))


def test_only_so_many_large_images_wait_to_be_decoded(cast, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "folder", lambda: tmp_path)
    monkeypatch.setattr(renditions, "MOST_SLOW", 1)
    monkeypatch.setattr(large_images, "LARGE_PIXELS", 1000)
    first, second, small = cast.sample(), cast.sample(), cast.sample(np.zeros((20, 20), np.uint8))
    decoding_now = Barrier(2)

    def in_child(function, *arguments):
        decoding_now.wait(), decoding_now.wait()
        function(*arguments)

    monkeypatch.setattr(large_images, "in_child", in_child)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(renditions.thumbnail(first).chunks)
        decoding_now.wait()
        statuses = [fetch(cast, sample, "thumbnail/").status_code for sample in (second, small)]
        decoding_now.wait()
    assert statuses == [503, 200]
    assert b"".join(waiting.result())
