"""Each kind of annotation, made by clicking and typing in Chromium."""

import re

import pytest
from builders import dialogue
from playwright.sync_api import expect

from mgcrs_data import annotate
from mgcrs_data.annotate.ledger import Ledger
from mgcrs_data.annotate.records import Answer
from mgcrs_data.corpus import Act, ProfileEntry
from mgcrs_data.graph import Graph, GraphRow

ODD_NAME, ODD_RELATION = "<i>Ca$h</i> & $text", 'cost in $text "US" <b>'
ODD_TEXT = f"""Seen {ODD_NAME}? <script>alert(1)</script> "so" 'good'  &amp; $key 😀"""


class Tab:
    def __init__(self, page, person, shots):
        self.page, self.person, self.shots = page, person, shots

    def open(self, folder, round):
        self.page.goto(f"{self.person.url}/projects/{self.person.project(folder, round)}/data?labeling=1")
        self.page.wait_for_selector(".shown p")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def tick(self, name, number=0):
        self.page.locator("label:visible").filter(has_text=name).nth(number).click()

    def type(self, control, text):
        self.page.locator(f"[name={control}]").fill(text)

    def submit(self, name, by_key=True):
        self.page.screenshot(path=self.shots / f"{name}.png")
        with self.page.expect_response(lambda reply: "/annotations" in reply.url and reply.status == 201):
            if by_key:
                self.press("Control+Enter")
            else:
                self.page.get_by_role("button", name=re.compile("^submit", re.I)).first.click()


@pytest.fixture(scope="module")
def tab(browser, shared_server, tmp_path_factory):
    """Annotator a, logged in. The pages must neither throw up a dialog nor ask anything of another host."""
    person, faults = shared_server[1][0], []
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(30_000)
    expect.set_options(timeout=30_000)
    elsewhere = re.compile(f"^(?!{re.escape(person.url)}/)")
    page.route(elsewhere, lambda route: (faults.append(route.request.url), route.abort()))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.goto(person.url)
    page.fill("#email", person.email)
    page.fill("#password", person.password)
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "login" not in url)
    yield Tab(page, person, tmp_path_factory.mktemp("screenshots"))
    page.close()
    assert not faults


def pulled(folder):
    annotate.pull(folder)
    return [entry.answer for entry in Ledger(folder).entries() if entry.state == "label"]


def annotated(*act):
    return Act(*act, provenance="annotated")


def test_acts_are_clicked_and_typed_and_odd_text_shows_as_it_is(lab, tab, saved):
    folder = lab[0]
    graph = Graph.from_rows(
        [GraphRow("movie", ODD_NAME, relation, "1", ()) for relation in ("导演", ODD_RELATION)]
    )
    annotate.push_acts(
        folder, saved(dialogue("d", ODD_TEXT, "Not yet.", language="en")), graph=graph, overlap=2
    )
    tab.open(folder, "acts")
    assert tab.page.locator(".current span").inner_text() == ODD_TEXT
    tab.tick("Knowledge")
    tab.press("Control+Enter")
    expect(tab.page.get_by_text("Choose a topic for each act")).to_be_visible()
    tab.page.get_by_role("button", name="OK").click()
    tab.tick(ODD_NAME)
    tab.tick(ODD_RELATION)
    tab.tick("Persona chat", 1)
    tab.tick("(other)", 1)
    tab.type("other_topic2", "westerns")
    tab.press("Enter")
    tab.type("profile", "likes: $5 <films>")
    tab.submit("acts", by_key=False)

    expect(tab.page.locator(".current span")).to_have_text("Not yet.")
    assert tab.page.locator(".context span").inner_text() == ODD_TEXT
    tab.press("6", "q")
    tab.tick(re.compile("director", re.I))
    tab.press("n")
    tab.submit("acts-by-keys")
    first = annotated("knowledge", ODD_NAME, (ODD_RELATION,)), annotated("persona", "westerns")
    assert pulled(folder) == [
        Answer(first, (ProfileEntry("likes", "$5 <films>"),)),
        Answer((annotated("qa"),)),
    ]


def test_one_keystroke_accepts_a_suggestion(lab, tab, sample, saved, mgcrs):
    folder = lab[0]
    raw = saved(dialogue("d", "《霸王别姬》是谁导演的？"))
    options = ["--kg", sample / "graph.parquet", "--prefill", sample / "runs/linear", "--overlap", 2]
    mgcrs("annotate", "push", folder, "acts", raw, *options)
    (item,) = Ledger(folder).rounds["acts"].items
    assert item.suggestion.acts[0].topic == "霸王别姬"
    tab.open(folder, "acts")
    tab.press(*"7890asdfgzxcv")  # Stray keys tick no attribute, and no second act.
    tab.submit("suggestion")
    assert pulled(folder) == [item.suggestion]
    assert annotate.status(folder).annotators[0].accepted_unchanged == 1


def test_a_reply_and_a_dialogue_are_rated(lab, tab, sample, mgcrs):
    folder = lab[0]
    mgcrs("annotate", "push", folder, "ratings", sample / "runs/retrieval", "--sample", 1)
    tab.open(folder, "ratings")
    tab.press("2", "w", "a")
    tab.tick("引入相关的新话题")
    tab.submit("ratings")
    tab.open(folder, "coherence")
    tab.tick("超过三分之一有问题")
    tab.submit("coherence")
    assert [answer.scores for answer in pulled(folder)] == [
        {"fluency": 2, "appropriateness": 1, "informativeness": 0, "proactivity": 2},
        {"coherence": 1},
    ]


def test_a_dialogue_is_reviewed_and_a_triple_audited(lab, tab, sample, mgcrs):
    folder = lab[0]
    mgcrs("annotate", "push", folder, "quality", f"{sample}/corpus.parquet@dev")
    mgcrs("annotate", "push", folder, "triples", sample / "graph.parquet", "--sample", 4, "--language", "en")
    tab.open(folder, "quality")
    tab.tick("需要修改")
    tab.type("comment", "第三轮转得太生硬")
    tab.submit("quality", by_key=False)
    tab.open(folder, "triples")
    tab.press("1")
    tab.submit("triples")
    assert pulled(folder) == [
        Answer(scores={"suitable": 0}, comment="第三轮转得太生硬"),
        Answer(scores={"correct": 1}),
    ]
