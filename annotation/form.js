// What a labelling config cannot say. start_label_studio.py adds this to each page of the pinned Label Studio,
// whose editor it reaches into. It only fills in the form's own controls, so a form also works without it.
(() => {
  const TYPED_TOPIC_KEYS = "7890";
  const TYPED_ATTRIBUTE_KEYS = "ASDFGHJKL";
  const BOX_KEYS = { "/": ["other_attributes1", "comment"], p: ["profile"] };
  const ENTRY = /^(.+?)[:：=].+/s;
  const REMEMBERED = 500;
  const COMPLETIONS = 5;

  // The annotation that is open, its task's data, and the main act as it was suggested.
  let form = null;
  // The editor selects each annotation twice. By then the suggestion may have given way to an earlier answer.
  const opened = new WeakMap();

  const control = (name) => form.annotation.names.get(name);
  const ticked = (name) => control(name)?.selectedValues()[0];
  const texts = (name) => control(name)?.selectedValues() ?? [];
  const shown = (selector) => [...document.querySelectorAll(selector)].find((node) => node.offsetParent);
  const unescaped = (html) => new DOMParser().parseFromString(`<pre>${html}`, "text/html").body.textContent;

  // What this person typed and answered in this round, as their browser keeps it.
  const recall = (name) => JSON.parse(localStorage.getItem(`mgcrs ${form.data.batch} ${name}`));
  const keep = (name, value) => localStorage.setItem(`mgcrs ${form.data.batch} ${name}`, JSON.stringify(value));
  const kindOf = (name) => name.replace(/\d$/, "");
  const typedBefore = (name) => recall(kindOf(name)) ?? [];

  // The main act

  function listedTopics() {
    const listed = form.data.main_topics.filter(({ value }) => /^t\d/.test(value));
    return new Map(listed.map(({ value, html }) => [value, unescaped(html)]));
  }

  /** The topic's name: empty for (none), and null while there is no choice or no name. */
  function topic() {
    const id = ticked("topic1");
    if (id === "other") return texts("other_topic1")[0] ?? null;
    return id === "none" ? "" : (listedTopics().get(id) ?? null);
  }

  const mainAct = () => ({ type: ticked("type1") ?? null, topic: topic() });

  function choose(name, value) {
    if (ticked(name) !== value) control(name).findLabel(value).toggleSelected();
  }

  function clear(name, which = texts(name)) {
    const tag = control(name);
    for (const region of tag.regions.filter(({ _value }) => which.includes(_value))) tag.remove(region);
  }

  function setTopic(name) {
    const [id] = [...listedTopics()].find(([, listed]) => listed === name) ?? [name ? "other" : "none"];
    choose("topic1", id);
    clear("other_topic1");
    if (id === "other") control("other_topic1").addText(name);
    dropStaleAttributes();
  }

  /** Suggested attributes are those of the suggested topic. Any that the annotator has ticked stay. */
  function dropStaleAttributes() {
    if (!form.attributes || topic() === form.suggested.topic) return;
    for (const choice of form.attributes.ticked) if (choice.sel) choice.toggleSelected();
    clear("other_attributes1", form.attributes.typed);
    form.attributes = null;
  }

  /** Where the suggestion is what it was a turn before, or there is none, the answer to that turn holds. */
  function carryOver() {
    const last = recall("last");
    if (!last || last.key !== form.data.follows) return;
    if (last.suggested.type === form.suggested.type) choose("type1", last.answer.type);
    if (last.suggested.topic === form.suggested.topic) setTopic(last.answer.topic);
    form.annotation.reinitHistory();
  }

  function open(annotation, data) {
    if ((form = opened.get(annotation) ?? null)) return;
    form = annotation.type === "annotation" ? { annotation, data } : null;
    opened.set(annotation, form);
    if (!form || !control("type1") || annotation.pk || annotation.draftId) return;
    form.suggested = mainAct();
    if (form.suggested.topic !== null) {
      form.attributes = { ticked: control("attributes1")?.selectedLabels ?? [], typed: texts("other_attributes1") };
    }
    carryOver();
  }

  // Text boxes

  function offer(parent, buttons) {
    parent.querySelector(":scope > .offers")?.remove();
    const row = Object.assign(document.createElement("div"), { className: "offers" });
    for (const [text, key, action] of buttons) {
      const button = Object.assign(document.createElement("button"), { type: "button", onclick: action });
      button.onmousedown = (event) => event.preventDefault();
      button.append(text, Object.assign(document.createElement("kbd"), { textContent: key && `[${key}]` }));
      row.append(button);
    }
    parent.append(row);
  }

  function completions(box) {
    const start = box.value.trimStart().toLowerCase();
    const known = [...typedBefore(box.name), ...((box.name.includes("attributes") && form.data.relations) || [])];
    const longer = (text) => text.length > start.length && text.toLowerCase().startsWith(start);
    return start ? [...new Set(known)].filter(longer).slice(0, COMPLETIONS) : [];
  }

  function offerCompletions(box) {
    const buttons = completions(box).map((text, n) => [text, n ? "" : "Tab", () => complete(box, text)]);
    offer(box.closest("form"), buttons);
  }

  /** A profile's key is only the start of an entry. Anything else is entered at once. */
  function complete(box, text) {
    const isKey = box.name === "profile" && !ENTRY.test(text.trim());
    offer(box.closest("form"), []);
    control(box.name).setValue(isKey ? text + (form.selection ?? "") : "");
    if (!isKey) control(box.name).addText(text);
    form.selection = "";
  }

  /** Text that is selected in the dialogue is the likeliest topic, or value of a profile entry. */
  function enter(name) {
    const selection = getSelection();
    form.selection = selection.anchorNode?.parentElement?.closest(".shown") ? selection.toString().trim() : "";
    if (form.selection && kindOf(name) === "other_topic") control(name).setValue(form.selection);
    const box = shown(`[name=${name}]`);
    box?.focus();
    box?.select();
  }

  function typeTopic(slot) {
    choose(`topic${slot}`, "other");
    clear(`other_topic${slot}`);
    enter(`other_topic${slot}`);
    dropStaleAttributes();
  }

  function toggleAttribute(name) {
    if (texts("other_attributes1").includes(name)) clear("other_attributes1", [name]);
    else control("other_attributes1").addText(name);
  }

  /** What was typed last and is not listed, each with its key and its action, by the row that offers it. */
  function offeredAgain() {
    // Digits choose among the versions of a tie.
    if (!control("attributes1") || control("ruling")) return {};
    const again = (box, listed, keys, take) =>
      typedBefore(box)
        .filter((name) => !listed.includes(name))
        .slice(0, keys.length)
        .map((name, n) => [name, keys[n], () => take(name)]);
    const attributes = form.data.attributes.map(({ html }) => unescaped(html));
    return {
      topic: again("other_topic1", [...listedTopics().values()], TYPED_TOPIC_KEYS, setTopic),
      attributes: again("other_attributes1", attributes, TYPED_ATTRIBUTE_KEYS, toggleAttribute),
    };
  }

  // Submitting

  function submit() {
    document.activeElement.blur();
    window.Htx[form.annotation.pk ? "updateAnnotation" : "submitAnnotation"]();
  }

  function refuse(name, wrong) {
    const tag = control(name);
    clear(name, [wrong]);
    tag.setValue(wrong.trim());
    window.Htx.showModal(tag.requiredmessage ?? tag.placeholder);
    return false;
  }

  function isComplete() {
    for (const [name, tag] of form?.annotation.names ?? []) {
      const isName = kindOf(name) === "other_topic";
      if (!tag.isVisible || !(isName || name === "profile")) continue;
      const wrong = texts(name).find((text) => (isName ? !text.trim() : !ENTRY.test(text.trim())));
      if (wrong !== undefined) return refuse(name, wrong);
    }
    return true;
  }

  function remember() {
    if (!form || !control("type1")) return;
    for (const [name, tag] of form.annotation.names) {
      if (tag.type !== "textarea" || !tag.isVisible) continue;
      const typed = texts(name).map((text) => text.trim());
      const keys = name === "profile" ? typed.map((text) => `${ENTRY.exec(text)[1]}: `) : [];
      keep(kindOf(name), [...new Set([...keys, ...typed, ...typedBefore(name)])].slice(0, REMEMBERED));
    }
    if (form.suggested) keep("last", { key: form.data.key, suggested: form.suggested, answer: mainAct() });
  }

  // Keys and clicks. Each returns whether it has dealt with the event.

  function onKeyInInput(event, input) {
    const [first] = event.key === "Tab" && !event.shiftKey && isBox(input) ? completions(input) : [];
    if (first) complete(input, first);
    else if (event.key === "Escape") input.blur();
    else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
    else return false;
    return true;
  }

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea")) return false;
    const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
    const box = BOX_KEYS[key]?.find((name) => shown(`[name=${name}]`));
    const [, , take] = Object.values(offeredAgain()).flat().find(([, own]) => own === key) ?? [];
    if (box) enter(box);
    else if (take) take();
    else if (key === "o" && control("topic1")?.isVisible) typeTopic(1);
    else if (key === "enter" && !event.repeat && !event.target.matches("a, button")) submit();
    else return chooseByKey(key);
    return true;
  }

  /** Label Studio's keys toggle, so one who pressed the key of a suggestion would clear it. */
  function chooseByKey(key) {
    for (const [name, tag] of form.annotation.names) {
      const choice = tag.required && tag.tiedChildren?.find(({ hotkey }) => hotkey === key);
      if (!choice) continue;
      choose(name, choice.value);
      if (name === "topic1") dropStaleAttributes();
      return true;
    }
    return false;
  }

  function onClick(box) {
    for (const [name, tag] of form.annotation.names) {
      if (!tag.required || !tag.elementRef?.current?.contains(box)) continue;
      box.blur();
      if (box.name === "other") typeTopic(name.at(-1));
      else choose(name, box.name);
      if (name === "topic1") dropStaleAttributes();
      return true;
    }
    return false;
  }

  const isReady = () =>
    form && window.Htx?.annotationStore?.selected === form.annotation && shown(".shown") && !shown("[role=dialog]");
  const isBox = (node) => node.matches?.("[data-testid=textarea-input]");

  function listen(type, handle) {
    const listener = (event) => {
      if (!isReady() || !handle(event)) return;
      event.stopPropagation();
      if (type === "keydown") event.preventDefault();
    };
    addEventListener(type, listener, true);
  }

  listen("keydown", (event) => {
    if (event.isComposing) return false;
    const isInput = isBox(event.target) || event.target.matches(".row [type=checkbox]");
    return isInput ? onKeyInInput(event, event.target) : onKey(event);
  });
  listen("click", ({ target }) => target.type === "checkbox" && onClick(target));
  listen("input", ({ target }) => void (isBox(target) && offerCompletions(target)));
  listen("submit", ({ target }) => void (target.closest(".row") && offer(target, [])));

  // Showing a form

  async function showItemsLeft(project) {
    const none = (count) => ({ filter: `filter:tasks:${count}`, operator: "equal", type: "Number", value: 0 });
    const filters = { conjunction: "and", items: [none("total_annotations"), none("cancelled_annotations")] };
    const query = new URLSearchParams({ project, page_size: 1, include: "id", query: JSON.stringify({ filters }) });
    const { total } = await (await fetch(`/api/tasks?${query}`)).json();
    const counter = document.querySelector(".left:not([data-counted])");
    if (!counter || total === undefined) return;
    counter.prepend(total.toLocaleString("en"));
    counter.dataset.counted = "";
  }

  function decorate(project) {
    if (!form || !shown(".shown")) return;
    for (const [row, buttons] of Object.entries(offeredAgain())) offer(shown(`.main .${row}`), buttons);
    showItemsLeft(project);
  }

  /** Between two tasks the editor stops loading twice for no time at all, and draws the old form each time. */
  function drawOnce(editor, drawn) {
    const setLoading = editor.setLoading.bind(editor);
    let pending;
    editor.setLoading = (isLoading, ...rest) => {
      clearTimeout(pending);
      if (isLoading) setLoading(true, ...rest);
      else pending = setTimeout(() => editor.lsf && (setLoading(false), drawn()));
    };
  }

  function attach(manager) {
    const isOurs = () => manager.store.project.description?.includes("[mgcrs ");
    // No form has regions, whose panels take room and time, or labels that users add, for which each task waits.
    manager.on("labelStudioLoad", (store) => isOurs() && store.toggleInterface("side-column", false));
    manager.on("lsfInit", (editor) => {
      if (!isOurs()) return;
      editor.loadUserLabels = async () => {};
      drawOnce(editor, () => decorate(editor.project.id));
    });
    manager.on("lsf:selectAnnotation", (annotation) => {
      form = null;
      // Its suggestion is filled in just after it is selected.
      queueMicrotask(() => isOurs() && annotation.selected && open(annotation, annotation.store.task.dataObj));
    });
    manager.on("lsf:beforeSaveAnnotation", () => isComplete() && (remember(), true));
  }

  let store;
  Object.defineProperty(window, "DM", {
    get: () => store,
    set(created) {
      store = created;
      if (created) attach(created.SDK);
    },
  });
  document.documentElement.classList.add("scripted");
})();
