
// Only in the web app: accept or challenge the statement in the panel.
const review = JSON.parse(byId("marks").textContent);
const form = byId("review");
const outcome = form.querySelector("output");
const unsaved = new Map();
const outcomes = new Map();  // by statement, so that none is shown under another

const marksOn = (id) => review.marks[id]?.by ?? [];
const ownMark = (id) => marksOn(id).find((mark) => mark.reviewer === form.reviewer.value.trim());

function showMarks() {
  for (const node of statements) {
    const decision = review.marks[node.dataset.claim]?.decision;
    node.classList.toggle("accepted", decision === "accepted");
    node.classList.toggle("challenged", decision === "challenged");
  }
  const count = (decision) => Object.values(review.marks).filter((mark) => mark.decision === decision).length;
  byId("tally").textContent = `Review: ${count("accepted")} accepted, ${count("challenged")} challenged`;
  const id = chosen?.dataset.claim;
  for (const button of all("button", form)) {
    if (button.value === "cleared") button.hidden = !ownMark(id);
    else button.ariaPressed = String(button.value === ownMark(id)?.decision);
  }
  byId("others").replaceChildren(...marksOn(id).filter((mark) => mark !== ownMark(id)).map((mark) =>
    Object.assign(document.createElement("li"), { className: mark.decision, textContent: mark.told })));
  outcome.value = outcomes.get(id) ?? (unsaved.has(id) ? "Note not saved yet." : "");
}

panel.addEventListener("chosen", ({ detail: id }) => {
  form.note.value = unsaved.get(id) ?? ownMark(id)?.note ?? "";
  if (outcomes.get(id) === "Saved.") outcomes.delete(id);
  showMarks();
});

form.note.addEventListener("input", () => {
  unsaved.set(chosen.dataset.claim, form.note.value);
  outcomes.delete(chosen.dataset.claim);
  showMarks();
});

form.reviewer.addEventListener("input", () => {
  outcomes.clear();
  showMarks();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const claim = chosen.dataset.claim;
  const note = form.note.value;
  const body = new URLSearchParams({ claim, note, decision: event.submitter.value, reviewer: form.reviewer.value });
  outcomes.set(claim, "Saving…");
  showMarks();
  try {
    const response = await fetch(review.url, { method: "POST", body, headers: { Accept: "application/json" } });
    const reply = await response.json();
    byId("sign-in").hidden = response.status !== 401;
    if (!response.ok) outcomes.set(claim, `Not saved. ${reply.error}`);
    else {
      review.marks = reply.marks;
      if (unsaved.get(claim) === note) unsaved.delete(claim);
      if (unsaved.has(claim)) outcomes.delete(claim);  // it was edited while on its way
      else outcomes.set(claim, "Saved.");
    }
  } catch {
    outcomes.set(claim, "Not saved: the server did not answer.");
  }
  showMarks();
});

addEventListener("beforeunload", (event) => [...unsaved.values()].some((note) => note.trim()) && event.preventDefault());

form.reviewer.value = review.reviewer;
showMarks();
