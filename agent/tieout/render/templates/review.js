
// Only in the web app: accept or challenge the statement in the panel.
const review = JSON.parse(byId("marks").textContent);
const form = byId("review");
const outcome = form.querySelector("output");
const unsaved = new Map();

function showMarks() {
  for (const node of statements) {
    const decision = review.marks[node.dataset.claim]?.decision;
    node.classList.toggle("accepted", decision === "accepted");
    node.classList.toggle("challenged", decision === "challenged");
  }
  const count = (decision) => Object.values(review.marks).filter((mark) => mark.decision === decision).length;
  byId("tally").textContent = `Review: ${count("accepted")} accepted, ${count("challenged")} challenged`;
  const mark = chosen && review.marks[chosen.dataset.claim];
  for (const button of all("button", form)) {
    if (button.value === "cleared") button.hidden = !mark;
    else button.ariaPressed = String(button.value === mark?.decision);
  }
}

panel.addEventListener("chosen", ({ detail: id }) => {
  form.note.value = unsaved.get(id) ?? review.marks[id]?.note ?? "";
  outcome.value = unsaved.has(id) ? "Note not saved yet." : "";
  showMarks();
});

form.note.addEventListener("input", () => unsaved.set(chosen.dataset.claim, form.note.value));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const claim = chosen.dataset.claim;
  const body = new URLSearchParams({ claim, decision: event.submitter.value, note: form.note.value });
  outcome.value = "Saving…";
  try {
    const response = await fetch(review.url, { method: "POST", body, headers: { Accept: "application/json" } });
    const reply = await response.json();
    if (response.ok) {
      review.marks = reply.marks;
      unsaved.delete(claim);
    }
    outcome.value = response.ok ? "Saved." : reply.error;
  } catch {
    outcome.value = "Not saved: the server did not answer.";
  }
  showMarks();
});

showMarks();
