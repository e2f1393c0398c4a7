"""Every page of both kinds of project, with work in every state: in Chinese, and on a phone."""

import re
from functools import cache

import polib
import pytest

from annotation.locale import CATALOGUES
from annotation.models import User
from annotation.projects.services import guidelines
from annotation.projects.services.notices import notify
from annotation.projects.services.starter_guidelines import STARTER_GUIDELINES
from annotation.quality.services.statistics import request_scoring
from labeling.messages import phrase
from tests.support.cast import ANNOTATORS, Cast, plates, run_jobs

ROUTES = """async () => {
  const { SITE_ROUTES, PROJECT_ROUTES } = await import("/static/routes.js");
  await Promise.all([...SITE_ROUTES, ...PROJECT_ROUTES].map((route) => route.load()));
  return [SITE_ROUTES, PROJECT_ROUTES].map((all) => all.map((route) => [route.path, route.fullScreen]));
}"""
# Counts the requests under way, since a page that polls is never idle for Playwright.
COUNT_REQUESTS = """
window.pending = 0;
const send = fetch;
window.fetch = (...call) => (pending++, send(...call).finally(() => setTimeout(() => pending--, 100)));
"""
OPEN = """async (path) => {
  (await import("/static/lib/router.js")).navigate(path);
  do await new Promise((done) => setTimeout(done, 50));
  while (pending > 0 || !document.querySelector("main, .surface"));
}"""
TEXTS = """() => {
  const texts = [document.title];
  const walker = document.createTreeWalker(document.getElementById("app"), NodeFilter.SHOW_TEXT);
  while (walker.nextNode())
    if (!walker.currentNode.parentElement.closest("kbd, code, pre")) texts.push(walker.currentNode.data);
  for (const name of ["title", "aria-label", "placeholder", "alt"])
    for (const element of document.querySelectorAll(`[${name}]`)) texts.push(element.getAttribute(name));
  return texts;
}"""
CRUSHED = """[...document.querySelectorAll(".page .picture, .page thead th")].filter((element) => {
  const { width, height } = element.getBoundingClientRect();
  return height > 2 * width;
}).map((element) => element.outerHTML.slice(0, 80))"""
# Names of products, formats, presets, units and keys, and the names that these tests gave to things.
NAMES = """
    Platemark English COCO YOLO CSV JSON Pascal VOC CVAT LabelMe Label Studio PBD MDCNeXt EAF Net
    OK NG RECHECK tiny compact standard paper kB MB GB px mm AN CN PN AL CL OH MAE ACC mAP AP IoU
    Ctrl Shift Alt Enter Esc Tab SN line casings admin annotator reviewer cell png
"""
CHINESE = polib.pofile(str(CATALOGUES["zh_Hans"]))
SOURCE_TEXTS = {entry.msgid for entry in CHINESE if entry.msgid != entry.msgstr}
BOXES = {"scratches": [[20.0, 30.0, 80.0, 60.0]]}


def words_in(text):
    return set(re.findall("[A-Za-z]{2,}", text))


@cache
def translators_words():
    translations = (form for entry in CHINESE for form in (entry.msgstr, *entry.msgstr_plural.values()))
    return words_in(re.sub(r"\{.*?\}|\(example:\w+\)", " ", " ".join(translations)))


def english_in(page):
    """Texts with a Latin word that is no name, unless the translator wrote that word."""
    allowed = words_in(NAMES) | translators_words()
    return [
        text.strip()
        for text in page.evaluate(TEXTS)
        if words_in(text) - allowed or (text.strip() in SOURCE_TEXTS and words_in(text) - words_in(NAMES))
    ]


def put_to_work(cast, answers):
    """Gold by agreement, a dispute, a flag, images in the pool and a model. Returns the gold image."""
    gold = cast.sample()
    for name in ANNOTATORS:
        cast.label(name, answers[0])
    cast.sample()
    for name, answer in zip(ANNOTATORS, answers, strict=True):
        cast.label(name, answer)
    cast.sample()
    cast.act("annotator1", cast.next("annotator1"), "flag", note="看不清")
    for _ in range(2):
        cast.sample(prelabel=answers[0])
    cast.project.trained_models.create(number=1, origin="trained")
    notify(cast.project, phrase("Not found."))
    request_scoring()
    run_jobs()
    gold.refresh_from_db()
    return gold


@pytest.mark.parametrize("kind", ["endpoints", "defects"])
def test_no_page_has_english_left_or_overflows_a_phone(cast, visit, kind):
    if kind == "endpoints":
        gold = put_to_work(cast, [plates(anodes) for anodes in (6, 7, 8)])
        guidelines.save(cast.project, STARTER_GUIDELINES[kind], cast.user("admin"))
    else:
        cast = Cast("casings", kind)
        gold = put_to_work(cast, [BOXES, {"holes": BOXES["scratches"]}, {"dirt": BOXES["scratches"]}])
    User.objects.filter(username="admin").update(is_site_admin=True)
    page = visit("admin", "about:blank", locale="zh-CN", viewport={"width": 375, "height": 700})
    page.add_init_script(COUNT_REQUESTS)
    page.goto("/")
    site, project = page.evaluate(ROUTES)
    routes = [(f"/p/{cast.project.slug}{path}", is_editor) for path, is_editor in project]

    ids = {
        "answers": cast.label("admin", gold.label.shapes)["id"],
        "batches": cast.project.batches.create(source="upload", name="cell.png").pk,
        "images": gold.pk,
        "models": 1,
    }

    faults = []
    for route, is_editor in routes + site * (kind == "endpoints"):
        page.set_viewport_size({"width": 1366 if is_editor else 375, "height": 700})
        page.evaluate(OPEN, re.sub(r"(\w+)/:id", lambda part: f"{part[1]}/{ids[part[1]]}", route) or "/")
        if is_editor:
            page.keyboard.press("?")
        assert "无法访问" not in page.title(), route
        assert "未找到" not in page.locator("main").first.inner_text(), route
        faults += [f"{route} says {text!r}" for text in sorted(set(english_in(page)))]
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"{route} is wider than the screen")
        faults += [f"{route} crushes {html}" for html in page.evaluate(CRUSHED)]
    assert not faults, "\n".join(faults)
