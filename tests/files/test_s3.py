"""The cache, the storage page, folder backups and purges, with the files in S3."""

from io import BytesIO

import pytest
from django.core.files.storage import default_storage

from annotation.files import cache, storage
from annotation.files.backups.writing import write_into_folder
from annotation.files.usage import site_usage
from annotation.trash.services import images, purging
from labeling.errors import InputError
from tests.support.images.small_files import frame, ingest, png


@pytest.mark.django_db(transaction=True)
def test_an_image_s_whole_life_in_a_bucket(cast, s3, settings, tmp_path):
    options = {"bucket_name": s3.new_bucket(), "endpoint_url": s3.url()}
    options |= {"access_key": s3.keys["aws_access_key_id"], "secret_key": s3.keys["aws_secret_access_key"]}
    settings.STORAGES = settings.STORAGES | {
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
    }
    settings.HOME, original = tmp_path, png(frame(0))
    [sample] = ingest(cast.project, {"cell.png": original})[0].samples
    assert site_usage()["projects"][0]["images"] == len(original)
    assert write_into_folder(tmp_path / "1.zip").files == 1

    storage.put(sample.file, BytesIO(original[:100]))
    with pytest.raises(InputError, match="damaged"):
        storage.local_path(sample.file)
    assert [fault.subject for fault in write_into_folder(tmp_path / "2.zip").faults] == [sample.file]
    ingest(cast.project, {"cell.png": original})
    assert storage.local_path(sample.file).read_bytes() == original

    deletion = images.delete_images(cast.project, [sample.pk], None)
    purging.begin_purge(deletion, None)
    purging.purge(deletion)
    assert not default_storage.exists(sample.file)
    assert not (cache.folder() / sample.file).exists()
