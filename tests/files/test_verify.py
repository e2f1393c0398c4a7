from io import BytesIO

from django.core.files.storage import default_storage

from annotation.files import integrity, references, storage
from annotation.models import Sample, Seat


def test_changed_and_missing_files_are_named(cast):
    sound, changed, missing = (cast.sample() for _ in range(3))
    storage.put(changed.file, BytesIO(b"other"))
    default_storage.delete(missing.file)
    faults = {fault.subject: fault for fault in integrity.file_faults(references.stored_files())}
    assert sound.file not in faults
    assert faults[changed.file].problem == "The file's content has changed: cell-1.png in line."
    assert faults[missing.file].problem == "The file is missing: cell-2.png in line."
    default_storage.delete(changed.file)


def test_a_stuck_round_and_lost_gold_are_found(cast):
    gold, disputed = cast.gold(), cast.dispute()
    assert list(integrity.workflow_faults()) == []
    Seat.objects.filter(status="open").delete()
    Sample.objects.filter(pk=gold.pk).update(label=None)
    assert {fault.subject for fault in integrity.workflow_faults()} == {
        f"sample {gold.pk}",
        f"label {gold.label_id}",
        f"round {disputed.rounds.get().pk}",
    }
