"""A station that sends made-up results through the real API."""

from io import BytesIO
from uuid import uuid4

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from rest_framework.test import APIClient

CODES = {"OK": [], "NG": ["short_overhang"], "RECHECK": ["uncertain"]}


def result(verdict="OK", overhang=40.0, **fields):
    return {
        "id": str(uuid4()),
        "file": "frame.png",
        "verdict": verdict,
        "codes": CODES[verdict],
        "uncertainty": 0.9 if verdict == "RECHECK" else 0.1,
        "anode_count": 6,
        "cathode_count": 5,
        "overhangs_px": [[overhang, overhang + 4], [overhang + 2, None]],
        "model": "Starter",
        "limits": {"min_overhang": 30},
        **fields,
    }


class ScriptedStation:
    def __init__(self, cast, name):
        made = cast.client("admin").post(f"{cast.url}/stations/", {"name": name}).json()
        self.id, self.token = made["id"], made["token"]
        self.client = APIClient(headers={"Authorization": f"Bearer {self.token}"})

    def send(self, *results):
        response = self.client.post("/api/station/results/", {"results": results})
        assert response.status_code == 200, response.content
        return response.json()

    def send_frame(self, result_id, shade=0):
        file = BytesIO()
        Image.fromarray(np.full((300, 200), shade, np.uint8)).save(file, "PNG")
        upload = {"file": SimpleUploadedFile("frame", file.getvalue())}
        return self.client.put(f"/api/station/results/{result_id}/frame/", upload, format="multipart")
