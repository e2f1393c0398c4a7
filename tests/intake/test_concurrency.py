"""Uploads and a watched S3 prefix bring the same files at once, to a real server with each database."""

from concurrent.futures import ThreadPoolExecutor

import boto3

from tests.support.images.alterations import levels
from tests.support.images.small_files import frame, png
from tests.support.installation import wait_until


def test_simultaneous_sources_make_no_doubles(installation, s3):
    installation.environment |= s3.environment()
    installation.run("project", "create", "line", "--kind", "defects")
    api = installation.accounts(admin="admin")["admin"]
    installation.serve()
    files = {f"cell{seed}.png": png(frame(seed)) for seed in range(12)}
    bucket, store = s3.new_bucket(), boto3.client("s3", "us-east-1", endpoint_url=s3.url(), **s3.keys)
    for name, data in (files | {"测试/dim.png": png(levels(frame(0) * 0.6))}).items():
        store.put_object(Bucket=bucket, Key=f"frames/{name}", Body=data)
    api.call("POST", "projects/line/watches/", {"location": f"s3://{bucket}/frames"})

    def upload(_):
        parts = [("files", file) for file in files.items()]
        return api.finish(api.call("POST", "projects/line/uploads/", files=parts))["result"]

    with ThreadPoolExecutor(4) as pool:
        assert all(result["added"] + result["known"] == 12 for result in pool.map(upload, range(4)))

    def settled():
        status = api.call("GET", "projects/line/screening/")
        assert not status["job"]["error"]
        return status if status["set_aside"] and not status["waiting"] else None

    status = wait_until(settled, 300)
    assert (status["accepted"], status["set_aside"]) == (12, {"duplicate": 1})
    (cluster,) = api.call("GET", "projects/line/screening/clusters/")["clusters"]
    assert (cluster["kept"]["name"], cluster["copies"][0]["name"]) == ("cell0.png", "测试/dim.png")
