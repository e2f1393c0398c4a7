"""Two admins have the same form open."""

import pytest


@pytest.mark.parametrize(
    ("path", "field", "was", "first", "second"),
    [
        ("splits/", "test", 0.4, 0.2, 0.3),
        ("serial-pattern/", "pattern", "", r"SN(\d+)", r"_(\w+)_"),
        ("tags/pattern/", "pattern", "", r"(?P<lot>\d+)", r"(?P<line>L\d)"),
    ],
)
def test_the_later_save_is_refused_with_the_newer_value(cast, path, field, was, first, second):
    admin, url = cast.client("admin"), f"{cast.url}/{path}"
    assert admin.put(url, {field: first, "was": {field: was}}).status_code == 200
    refusal = admin.put(url, {field: second, "was": {field: was}}).json()
    assert (refusal["code"], refusal["current"]) == ("stale", {field: first})
    assert admin.get(url).json()[field] == first


def test_each_keeps_the_share_that_the_other_changed(cast):
    admin = cast.client("admin")
    admin.put(f"{cast.url}/splits/", {"test": 0.2, "was": {"test": 0.4}})
    saved = admin.put(f"{cast.url}/splits/", {"validation": 0.3}).json()
    assert (saved["test"], saved["validation"]) == (0.2, 0.3)


def test_each_keeps_the_option_that_the_other_set(cast):
    admin = cast.client("admin")
    admin.patch(f"{cast.url}/learning/", {"options": {"tta": True}})
    saved = admin.patch(f"{cast.url}/learning/", {"options": {"scan_directions": 4}}).json()
    assert saved["settings"]["options"] == {"tta": True, "scan_directions": 4}
