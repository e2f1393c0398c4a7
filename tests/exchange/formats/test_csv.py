import pytest
from hypothesis import given
from hypothesis import strategies as st

from labeling.formats import records
from labeling.formats.tables import as_text, from_text
from tests.exchange.formats.support import complaint, read_files, shapes_in

CLEAN = "image,label,x,y\n{0},anode,1234.5,20\n{0},cathode,7.125,8.25\n"
GERMAN = "image;label;x;y\r\n{0};anode;1234,5;20\r\n{0};cathode;7,125;8,25\r\n"


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [
        (CLEAN, "décran 1.png", "utf-8"),
        (CLEAN, "测试.JPG", "utf-8"),
        (CLEAN, "测试.JPG", "utf-8-sig"),
        (CLEAN, "测试.JPG", "gbk"),
        (CLEAN.replace(",", "\t"), "测试.JPG", "utf-16"),
        (CLEAN.replace("\n", "\r"), "a.png", "ascii"),
        (CLEAN.replace(",", " , "), "a.png", "ascii"),
        (CLEAN.replace("1234.5", '"1,234.50"'), "a.png", "ascii"),
        (GERMAN, "décran 1.png", "cp1252"),
        (GERMAN, "Größe.png", "cp1252"),
        (GERMAN.replace("1234,5", "1.234,5"), "a.png", "ascii"),
        (GERMAN.replace("1234,5", "1\u202f234,5"), "a.png", "utf-8"),
        ("sep=;\r\nLabels of line 2;;;\r\n;;;\r\n" + GERMAN + ";;;\r\n", "a.png", "ascii"),
        (
            'Y (px),note,File name,X,Class\n20,,{0},"1234,5",anode\n"8,25",ok,{0},"7,125",cathode',
            "a.png",
            "ascii",
        ),
    ],
)
def test_spreadsheets_in_any_locale_read_the_same(text, name, encoding):
    files = {"labels.CSV": text.format(name).encode(encoding)}
    assert shapes_in(files) == {"anode": [[1234.5, 20]], "cathode": [[7.125, 8.25]]}
    assert read_files(files).records[0].name == name


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("测试.JPG", "utf-8"), ("año.png", "cp1252"), ("测试.JPG", "gbk"), ("负极", "gbk")],
)
def test_a_few_letters_among_many_numbers_are_read_right(name, encoding):
    text = "image,label,x,y\n" + "a.png,anode,1,2\n" * 20_000 + f"{name},anode,1,2\n" * 11
    assert read_files({"labels.csv": text.encode(encoding)}).records[1].name == name


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            "image;label;x;y\na;anode;1.234;20",
            "Line 2: '1.234' could have three decimals or a thousands mark",
        ),
        ("image;label;x;y\na;anode;1,5;20.25", "Line 2: '20.25' is not a number"),
        ("image,label,x,y\na,anode,1,5,20,25", "Line 2 has more cells"),
        ("image,label,x,y\na,anode,1,2\n\na,anode,#N/A,2", "Line 4: '#N/A'"),
        ("image,label,x,y\na,anode,,", "Line 2: ''"),
        ("image,label,x,y\na,anode,1,2\nTotal,,1,2", "Line 3 has coordinates but no label"),
        ("image,label,x,y\n,anode,1,2", "Line 2 names no image"),
        ("image,label,x,y,x\na,anode,1,2,3", "two columns for x"),
        ("image,label,x\na,anode,1", "columns image, label, x, y"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(text, reason):
    assert reason in complaint({"labels.csv": text})


def test_boxes_under_their_common_headings():
    text = "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,100,50,dirt,1,2,3,4"
    assert shapes_in({"labels.csv": text}, "box") == {"dirt": [[1, 2, 3, 4]]}


@given(st.text("'=+-@ \ta1"))
def test_escaped_text_is_never_a_formula_and_comes_back(text):
    assert not as_text(text).lstrip(" ").startswith(("=", "+", "-", "@", "\t"))
    assert from_text(as_text(text)) == text


def test_a_number_far_down_settles_how_the_first_is_read():
    text = "image;label;x;y\n" + "a;anode;1;2\n" * 25_000 + "b;anode;1.234;2\n" * 25_000 + "c;anode;1,5;2\n"
    records = read_files({"labels.csv": text}).records
    assert [record.shapes["anode"][0, 0] for record in records] == [1, 1234, 1.5]


def test_a_single_letter_is_told_as_a_guess_and_settled_by_a_choice():
    files = {"labels.csv": CLEAN.format("左.png").encode("gbk")}
    assert read_files(files).guessed_encoding
    assert read_files(files, encoding="gbk").records[0].name == "左.png"


def test_a_chosen_encoding_is_obeyed_where_the_bytes_would_pass_for_utf8():
    files = {"labels.csv": CLEAN.format("图片.png").encode("gbk")}
    assert read_files(files, encoding="gbk").records[0].name == "图片.png"


@pytest.mark.parametrize(("limit", "most"), [("MAX_IMAGES", 1), ("MAX_ALL_SHAPES", 3)])
def test_the_file_that_takes_an_import_past_its_limit_is_refused(monkeypatch, limit, most):
    monkeypatch.setattr(records, limit, most)
    found = read_files({f"{name}.csv": CLEAN.format(f"{name}.png") for name in "ab"})
    assert [record.name for record in found.records] == ["a.png"]
    assert [(problem.file, problem.reason.code) for problem in found.problems] == [
        ("b.csv", "import_too_large")
    ]
