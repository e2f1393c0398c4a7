import pytest

from annotation.models import Sample
from annotation.quality.queries.tags import having, tag_counts, tags_of
from annotation.quality.services import tags
from labeling.errors import InputError
from labeling.quality.tags import parse_new


def tagged(cast):
    names = dict(cast.project.samples.values_list("id", "name"))
    return {names[id]: list(map(str, own)) for id, own in tags_of(list(names)).items()}


def give(cast, name, add="", remove=""):
    return tags.change(cast.project, Sample.objects.filter(name=name), add, remove)


def test_a_key_has_one_value_and_free_tags_add_up(cast):
    cast.sample(name="a")
    assert give(cast, "a", "night， Lot＝A1") == 1
    assert give(cast, "a", "lot = A1") == 0
    give(cast, "a", ["lot=A2", "rework"])
    assert tagged(cast) == {"a": ["night", "rework", "lot=A2"]}
    give(cast, "a", remove="lot=, night")
    assert tagged(cast) == {"a": ["rework"]}


def test_filters_need_every_key_and_any_of_its_values(cast):
    for name, own in {"a": "lot=1, night", "b": "lot=2, night", "c": "lot=3, night", "d": "lot=1"}.items():
        cast.sample(name=name)
        give(cast, name, own)
    found = cast.project.samples.filter(having(cast.project, ["lot=1", "lot=2", "night"]))
    assert sorted(found.values_list("name", flat=True)) == ["a", "b"]
    counts = {str(tag): images for tag, images in tag_counts(cast.project).items()}
    assert counts == {"night": 3, "lot=1": 2, "lot=2": 1, "lot=3": 1}


@pytest.mark.parametrize("text", ["lot=", "lot=1, lot=2", "=", "x" * 101, "=a=b"])
def test_what_cannot_be_a_tag_is_refused(text):
    with pytest.raises(InputError):
        parse_new(text)
