"""Messages keep their code and parameters through errors, rows and processes, and are worded at the edge."""

import copy
import pickle
from pathlib import Path

import numpy as np
import polib
import pytest

from annotation.locale.__main__ import faults_of, update
from annotation.locale.extraction import Text, extract
from annotation.locale.translation import language_named
from annotation.models import Job
from labeling.errors import InputError
from labeling.messages import Message, code_of, pack, phrase, unpack

CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}
TOO_MANY = Message("too_many_files", "Send at most {most:,} files at once, or a zip.", most=10_000)


def test_a_message_is_its_english_text():
    cause = InputError("bad_line", "Line {line} is empty.", line=np.int64(3))
    message = Message(
        "bad_file", "{file}: {cause} See {names}.", file=Path("{a}"), cause=cause, names=("x", "y")
    )
    assert message == "{a}: Line 3 is empty. See x, y."
    assert [phrase(("{count} tip", "{count:,} tips"), count=count) for count in (1, 2000)] == [
        "1 tip",
        "2,000 tips",
    ]


@pytest.mark.parametrize(
    "carry",
    [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value)), lambda value: unpack(pack(value))],
)
def test_a_message_survives_being_carried(carry):
    carried = carry(str(InputError("outer", "({inner})", inner=TOO_MANY)))
    assert (code_of(carried), carried.params["inner"].params) == ("outer", {"most": 10_000})
    assert carried.worded(language_named("zh-hans")) == "(一次最多发送 10,000 个文件，或改用 zip 压缩包。)"


def test_what_a_person_typed_is_never_read_as_a_message():
    typed = pack(TOO_MANY)
    assert unpack(pack({"note": typed})) == {"note": typed}


def test_accept_language_chooses_the_detail_and_never_the_code(cast):
    replies = [
        cast.client("annotator1").get("/api/projects/other/", headers=headers).json()
        for headers in ({}, CHINESE, {"Accept-Language": "tlh"})
    ]
    assert [reply["detail"] for reply in replies] == ["Not found.", "未找到。", "Not found."]
    assert {reply["code"] for reply in replies} == {"not_found"}


def test_a_released_code_stays_and_the_exact_cause_goes_beside_it(cast):
    reply = cast.client("admin").post("/api/tokens/", "{", content_type="application/json").json()
    assert (reply["code"], reply["reason"], list(reply["params"])) == ("parse_error", "not_json", ["cause"])


def test_a_stored_message_is_worded_for_each_reader_and_older_text_stays(cast):
    fields = {"kind": "ingest", "status": Job.Status.FAILED}
    cast.project.jobs.create(error="It broke {badly}.", **fields)
    cast.project.jobs.create(error=TOO_MANY, **fields)

    def errors(headers):
        return [job["error"] for job in cast.client("admin").get(f"{cast.url}/jobs/", headers=headers).json()]

    assert errors({}) == [TOO_MANY, "It broke {badly}."]
    assert errors(CHINESE) == ["一次最多发送 10,000 个文件，或改用 zip 压缩包。", "It broke {badly}."]


def test_only_other_languages_load_a_catalogue(client):
    assert b"catalogues/" not in client.get("/").content
    assert b'src="/catalogues/zh-hans.js"' in client.get("/", headers=CHINESE).content
    assert b"The server cannot be reached." in client.get("/catalogues/zh-hans.js").content
    assert client.get("/catalogues/xx.js").status_code == 404


def test_the_check_names_texts_that_are_missing_or_cannot_be_translated(tmp_path):
    sources = {
        "labeling/rules.py": 'class E(Refusal): ...\nE("a", "One {n}.", n=1)\nE(f"{n}.")\nphrase(f"{n}")',
        "frontend/page.js": '`${a && `${t("Save")}`} ${tn(\n"{count} tip", "{count} tips", 2)}`; t(name)',
    }
    for name, source in sources.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(source)
    findings = extract(tmp_path)
    assert {Text("One {n}."), Text("Save"), Text("{count} tip", "{count} tips")} <= set(
        findings.files_by_text
    )
    assert [fault.split(": ")[0] for fault in findings.faults] == [
        "labeling/rules.py:3",
        "labeling/rules.py:4",
        "frontend/page.js:2",
    ]

    catalogue = polib.POFile()
    catalogue.metadata = {"Plural-Forms": "nplurals=1; plural=0;"}
    update(catalogue, findings)
    catalogue.find("Save").msgstr = "保存"
    catalogue.find("One {n}.").msgstr = "一 {m}。"
    faults = "\n".join(faults_of(catalogue, findings))
    assert "Save" not in faults
    assert "no translation of '{count} tip'" in faults
    assert "'One {n}.' has other parameters" in faults
