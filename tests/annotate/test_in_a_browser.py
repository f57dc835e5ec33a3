"""Each kind of annotation, made by clicking and typing in Chromium."""

import re

import pytest
from builders import dialogue
from playwright.sync_api import expect

from mgcrs_data import annotate
from mgcrs_data.annotate.forms.results import chosen
from mgcrs_data.annotate.ledger.store import Ledger
from mgcrs_data.annotate.ledger_schema import Answer
from mgcrs_data.corpus import TYPES, Act, ProfileEntry, Turn
from mgcrs_data.graph import Graph, GraphRow
from mgcrs_data.models import Context, Model, Settings

ODD_NAME, ODD_RELATION = "<i>Ca$h</i> & $text", 'cost in $text "US" <b>'
ODD_TEXT = f"""Seen {ODD_NAME}? <script>alert(1)</script> "so" 'good'  &amp; $key 😀"""


class Tab:
    def __init__(self, page, person, shots):
        self.page, self.person, self.shots = page, person, shots

    def open(self, folder, round="acts"):
        self.page.goto(f"{self.person.url}/projects/{self.person.project(folder, round)}/data?labeling=1")
        self.page.wait_for_selector(".shown p")

    def shows(self, text):
        expect(self.page.locator(".current span")).to_have_text(text)
        self.page.wait_for_function("!Htx.isSubmitting")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def tick(self, name, number=0):
        self.page.locator("label:visible").filter(has_text=name).nth(number).click()

    def ticked(self):
        labels = self.page.locator("label:visible:has(:checked)").all_inner_texts()
        return [re.sub(r"\[.*", "", label) for label in labels]

    def type(self, text):
        """Key by key, to wherever the cursor is."""
        self.page.keyboard.type(text)

    def fill(self, control, text):
        self.page.locator(f"[name={control}]").fill(text)

    def is_refused(self, message):
        self.press("Control+Enter")
        expect(self.page.get_by_text(message)).to_be_visible()
        self.page.get_by_role("button", name="OK").click()
        expect(self.page.get_by_text(message)).to_be_hidden()
        self.page.wait_for_function("!Htx.isSubmitting")

    def submit(self, name=None, key="Control+Enter"):
        if name:
            self.page.screenshot(path=self.shots / f"{name}.png")
        with self.page.expect_response(lambda reply: "/annotations" in reply.url and reply.ok):
            if key:
                self.press(key)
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
    page.on("pageerror", faults.append)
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
    tab.is_refused("Choose a topic for each act")
    tab.tick(ODD_NAME)
    tab.tick(ODD_RELATION)
    tab.tick("Persona chat", 1)
    tab.tick("(other)", 1)
    tab.type("westerns")
    tab.press("Enter")
    tab.fill("profile", "likes: $5 <films>")
    tab.submit("acts", key=None)

    tab.shows("Not yet.")
    assert tab.page.locator(".context span").inner_text() == ODD_TEXT
    tab.press("6", "n")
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
    tab.press(
        str(TYPES.index(item.suggestion.acts[0].type) + 1), "q"
    )  # The keys of what is ticked clear nothing.
    tab.submit("suggestion")
    assert pulled(folder) == [item.suggestion]
    assert annotate.status(folder).annotators[0].accepted_unchanged == 1


FILMS = Graph.from_rows(
    [GraphRow("movie", film, fact, "1", ()) for film in ("Coco", "Hero") for fact in ("budget", "tagline")]
)


def english(*turns):
    return dialogue("d", *turns, language="en")


def merged(folder):
    annotate.pull(folder)
    return [turn for one in annotate.merge(folder).corpus for turn in one.turns]


def test_a_dialogue_is_labelled_by_keys_and_what_was_typed_comes_back(lab, tab, saved):
    folder, said = (
        lab[0],
        ["Coco or the other one?", "It is fun.", "And Hero?", "No, that one.", "Rush Hour?"],
    )
    annotate.push_acts(folder, saved(english(*said)), graph=FILMS, overlap=2)
    tab.open(folder)
    expect(tab.page.locator(".left")).to_have_text("5left")
    tab.press("6", "o")
    tab.type("Police Story\n")
    tab.press("a", "/")
    tab.type("director, writer")
    tab.press("Escape", "p")
    tab.type("likes: stunts")
    tab.submit()

    tab.shows(said[1])
    expect(tab.page.locator(".left")).to_contain_text("4")
    assert tab.ticked() == ["Question answering", "(other)"]
    tab.press("Shift+A")
    tab.submit("carried-over", "Enter")
    tab.shows(said[2])
    tab.press("q", "/", "t", "Tab")
    tab.submit()
    tab.shows(said[3])
    tab.press("7", "p", "l")
    expect(tab.page.locator(".offers button")).to_have_text(
        ["Police Story[7]", "director, writer[A]", "likes: [Tab]", "likes: stunts"]
    )
    tab.page.screenshot(path=tab.shots / "completions.png")
    tab.press("Tab")
    tab.type("cars")
    tab.submit()
    tab.shows(said[4])
    tab.page.locator(".current span").dblclick(position={"x": 5, "y": 10})
    tab.press("o", "End")
    tab.type(" Hour")
    tab.submit()

    turns = merged(folder)
    assert [turn.acts for turn in turns] == [
        (annotated("qa", "Police Story", ("budget", "director", "writer")),),
        (annotated("qa", "Police Story", ("director", "writer")),),
        (annotated("qa", "Hero", ("tagline",)),),
        (annotated("qa", "Police Story"),),
        (annotated("qa", "Rush Hour"),),
    ]
    assert [entry.value for turn in turns for entry in turn.profile_updates] == ["stunts", "cars"]


def test_a_correction_holds_for_as_long_as_the_suggestion_stays_the_same(lab, tab, saved):
    folder, said = lab[0], ["Play Coco.", "Now?", "Yes.", "Playing.", "Thanks."]

    class Constant(Model):
        def predict(self, examples):
            return [Act("qa", "Coco")] * len(examples)

    annotate.push_acts(
        folder, saved(english(*said)), graph=FILMS, prefill=Constant(Settings(), Context()), overlap=2
    )
    tab.open(folder)
    tab.press("5")
    for text in said:
        tab.shows(text)
        tab.submit(key="Enter")
    assert [turn.acts for turn in merged(folder)] == [(annotated("task", "Coco"),)] * len(said)


def test_a_suggested_attribute_goes_with_its_topic_and_the_form_refuses_what_is_incomplete(lab, tab, saved):
    folder, suggested = lab[0], Act("qa", "Coco", ("budget", "not in the graph"))
    raw = saved(english(Turn("user", "Coco or Hero?", acts=(suggested,))))
    annotate.push_acts(folder, raw, graph=FILMS, review=True, overlap=2)
    tab.open(folder)
    assert tab.ticked() == ["Question answering", "Coco", "budget", "not in the graph"]
    tab.tick("tagline")
    tab.tick("Hero")
    assert tab.ticked() == ["Question answering", "Hero", "tagline"]
    tab.tick("(other)")
    tab.is_refused("Type the name of the topic")
    tab.tick("Hero")
    tab.press("p")
    tab.type("likes jazz\n")
    tab.is_refused("Write each profile entry as key: value")
    assert tab.page.locator("[name=profile]").input_value() == "likes jazz"
    tab.fill("profile", "likes: jazz")
    tab.submit()
    assert pulled(folder) == [
        Answer((annotated("qa", "Hero", ("tagline",)),), (ProfileEntry("likes", "jazz"),))
    ]


def test_without_the_script_an_invalid_answer_comes_back_filled_in(lab, tab, saved):
    def as_on_a_labs_server(route):
        reply = route.fetch()
        route.fulfill(
            response=reply, body=re.sub("<script>// What a.*?</script>", "", reply.text(), flags=re.S)
        )

    folder, pages = lab[0], re.compile("labeling=1$")
    annotate.push_acts(folder, saved(english("Coco?")), graph=FILMS, overlap=2)
    tab.page.route(pages, as_on_a_labs_server)
    try:
        tab.open(folder)
        assert not tab.page.locator(".scripted").count()
        tab.press("6", "a")
        tab.tick("(other)")
        tab.is_refused("Type the name of the topic")
        tab.tick("Coco")
        tab.fill("profile", "likes jazz")
        tab.submit(key=None)
        assert [warning.rule for warning in annotate.pull(folder).warnings] == ["invalid"]
        tab.open(folder)
    finally:
        tab.page.unroute(pages)
    expect(tab.page.locator(".notice")).to_contain_text("'likes jazz' is not of the form")
    assert tab.ticked() == ["Question answering", "Coco", "budget"]
    tab.page.screenshot(path=tab.shots / "returned.png")
    tab.page.get_by_role("button", name="Delete").click()
    tab.fill("profile", "likes: jazz")
    tab.submit(key=None)
    assert not annotate.pull(folder).warnings
    (turn,) = merged(folder)
    assert (turn.acts, len(turn.profile_updates)) == ((annotated("qa", "Coco", ("budget",)),), 1)


def test_an_adjudicator_is_asked_only_what_differs_and_loses_a_tie_to_the_next(lab, tab, saved, enrol_c):
    folder, a, b = lab
    annotate.push_acts(folder, saved(english("Coco?", "Coco!", "Coco.")), graph=FILMS, overlap=2)
    profile = (ProfileEntry("likes", "jazz"),)
    for person, type_ in ((a, "qa"), (b, "knowledge")):
        person.submit(folder, [Answer((Act(type_, "Coco", ("budget",)),), profile)] * 3)
    annotate.pull(folder)
    assert annotate.merge(folder).outcomes["acts"].unassigned == 3
    annotate.merge(folder, adjudicator="a")
    tab.open(folder, "acts-adjudication")
    expect(tab.page.locator(".notice")).to_contain_text(
        "Topic: Coco | Attributes: budget | Adds to the profile"
    )
    assert tab.page.locator("label:visible").all_inner_texts() == [
        "Type: Knowledge[1]",
        "Type: Question answering[2]",
        "Something else[0]",
    ]
    tab.press("2")
    tab.submit("adjudication")
    tab.shows("Coco!")
    tab.press("0", "Shift+Digit5")
    assert tab.ticked() == ["Something else", "Task", "Coco", "budget"]
    tab.submit("adjudication-own")
    tab.shows("Coco.")

    c = enrol_c()
    annotate.pull(folder)
    annotate.merge(folder, adjudicator="c")
    c.submit(folder, [[chosen("ruling", ["v0"])]], "acts-adjudication")
    tab.page.reload()
    expect(tab.page.get_by_text("All tasks in the queue have been completed")).to_be_visible()
    assert [(turn.acts, turn.profile_updates) for turn in merged(folder)] == [
        ((annotated(type_, "Coco", ("budget",)),), profile) for type_ in ("qa", "task", "knowledge")
    ]


def test_a_label_is_found_in_the_table_and_corrected_by_the_link_that_pull_prints(lab, tab, saved, mgcrs):
    folder, a, b = lab
    annotate.push_acts(folder, saved(english("Hello.", "Is 1 < 2 & Coco good?")), graph=FILMS, overlap=2)
    _, label = a.submit(folder, [Act("chitchat"), Act("qa", "Coco")])
    tab.page.goto(f"{a.url}/projects/{a.project(folder)}/data")
    expect(tab.page.get_by_text("Is 1 < 2 & Coco good?", exact=True)).to_be_visible()
    assert not re.search("<div|hotkey", tab.page.inner_text("body"))
    b.call("PATCH", f"annotations/{label['id']}/", json={"result": label["result"]})
    tab.page.goto(re.search(r"http\S+", mgcrs("annotate", "pull", folder).stdout)[0])
    tab.shows("Is 1 < 2 & Coco good?")
    tab.press("3")
    tab.submit("correction")
    assert [turn.acts[0].type for turn in merged(folder)] == ["chitchat", "knowledge"]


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
    tab.fill("comment", "第三轮转得太生硬")
    tab.submit("quality", key=None)
    tab.open(folder, "triples")
    tab.press("1")
    tab.submit("triples")
    assert pulled(folder) == [
        Answer(scores={"suitable": 0}, comment="第三轮转得太生硬"),
        Answer(scores={"correct": 1}),
    ]
