"use strict";
// Text from the trail reaches the page as text nodes only. Nothing here parses HTML.
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const trail = JSON.parse(byId("trail").textContent);
const panel = byId("panel");
const panelBody = byId("panel-body");
const statements = all(".claim");
const wide = matchMedia("(min-width: 64rem)");
const KINDS = {
  fact: "A fact from the sources",
  computed: "Computed by a query",
  inference: "A reading of the sources",
  suggestion: "A suggestion, with what prompted it",
};
const FIRST_QUOTATIONS = 25;
let chosen = null;

function make(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child !== null && child !== undefined && child !== false));
  return node;
}

function scrolling(node, label) {
  node.tabIndex = 0;
  node.setAttribute("role", "region");
  node.setAttribute("aria-label", label);
  return node;
}

function rowsTable(query, at, column) {
  const rows = query.rows.map(([position, cells]) =>
    make("tr", position === at ? "used" : "", make("td", "", String(position + 1)), ...cells.map((cell, index) => {
      if (cell === null) return make("td", "null", "NULL");
      const used = position === at && query.columns[index] === column;
      return make("td", used ? "used" : cell.length > 40 ? "long" : "", cell);
    })));
  const head = make("tr", "", ...["#", ...query.columns].map((name) => make("th", "", name)));
  return scrolling(make("div", "scroll", make("table", "", make("thead", "", head), make("tbody", "", ...rows))), "Rows");
}

function rowsNote(id, query) {
  const total = `${query.total.toLocaleString("en")} ${query.total === 1 ? "row" : "rows"}`;
  const cut = query.rows.some(([, cells]) => cells.some((cell) => cell?.endsWith(" […]")));
  const some = query.rows.length < query.total;
  return [
    some ? `${query.rows.length.toLocaleString("en")} of ${total} shown; the others are left out of this file.` : `${total}.`,
    cut && "Long values are cut at […].",
    (some || cut) && `The whole result is in the run's queries/${id}.json.`,
    query.truncated && "The row limit cut this result short.",
  ].filter(Boolean).join(" ");
}

function queryDetails(id, at, column, origin) {
  const query = trail.queries[id];
  if (!query) return make("small", "", `Query ${id} is not in this run.`);
  const details = make("details", "query", make("summary", "", "Query and rows"));
  details.addEventListener("toggle", () => {
    const rows = rowsTable(query, at, column);
    details.append(
      make("p", "", query.purpose),
      make("small", "", `Query ${id}, ${query.task}. ${origin}`),
      scrolling(make("pre", "", query.sql), "SQL"),
      rows,
      make("small", "", rowsNote(id, query)),
      make("details", "", make("summary", "", "As the guard ran it"), scrolling(make("pre", "", query.executed), "SQL as run")),
    );
    const used = rows.querySelector("tr.used");
    if (used) rows.scrollTop = used.offsetTop - rows.querySelector("thead").offsetHeight;
    details.scrollIntoView({ block: "nearest" });
  }, { once: true });
  return details;
}

function quotationCard(id) {
  const item = trail.evidence[id];
  if (!item) return make("div", "card", `Evidence ${id} is not in this run.`);
  const report = trail.reports[item.report] ?? {};
  const [table, column, row, start, end] = item.cell;
  const details = make("small", "", report.details);
  if (report.link) {
    const link = Object.assign(make("a", "", "At the publisher"), { href: report.link, target: "_blank", rel: "noreferrer noopener" });
    details.append(" · ", link);
  }
  const card = make("div", "card",
    make("b", "", `Report ${item.report}`, item.page !== null && `, page ${item.page}`),
    make("p", "", report.title), details,
    make("blockquote", "", item.before, make("mark", "", item.quote), item.after),
    queryDetails(item.query, item.at, null, `Evidence ${id} is characters ${start} to ${end} of ${table}.${column}, id ${row}.`));
  card.dataset.evidence = id;
  return card;
}

function quotationCards(ids) {
  const cards = ids.slice(0, FIRST_QUOTATIONS).map(quotationCard);
  if (ids.length <= FIRST_QUOTATIONS) return cards;
  const more = make("button", "", `Show the other ${ids.length - FIRST_QUOTATIONS}`);
  more.addEventListener("click", () => {
    const rest = ids.slice(FIRST_QUOTATIONS).map(quotationCard);
    more.replaceWith(...rest);
    rest[0].querySelector("summary")?.focus();
  });
  return [...cards, more];
}

function metricCard(id) {
  const metric = trail.metrics[id];
  if (!metric) return make("div", "card", `Metric ${id} is not in this run.`);
  return make("div", "card metric", make("b", "value", metric.value), metric.label,
    queryDetails(metric.query, metric.at, metric.column, `Metric ${id} is column ${metric.column} of row ${metric.at + 1}.`));
}

function wordsOf(node) {
  if (node.dataset.mark) return node.dataset.mark;
  const cell = node.closest("td");
  if (!cell || cell.cellIndex === 0) return node.textContent;
  const column = cell.closest("table").rows[0].cells[cell.cellIndex].textContent;
  return [cell.parentElement.cells[0].textContent.trim(), `${column}: ${node.textContent}`].filter(Boolean).join(" · ");
}

function describe(node, firstReport) {
  const claim = trail.claims[node.dataset.claim];
  const tied = claim.standing !== "Not tied";
  const first = (id) => (trail.evidence[id]?.report === firstReport ? 0 : 1);
  const quoted = [...claim.evidence].sort((a, b) => first(a) - first(b));
  const counted = [...new Set(claim.metrics.flatMap((id) => trail.metrics[id]?.evidence ?? []))].filter((id) => !quoted.includes(id));
  const part = (title, nodes) => (nodes.length ? [make("h3", "", title), ...nodes] : []);
  const checks = tied ? [
    make("ul", "checks", ...claim.checks.map((name) =>
      make("li", "", make("b", "", name.replaceAll("_", " ")), trail.checks[name] && `: ${trail.checks[name]}`))),
    make("small", "", byId("means-tied").textContent, claim.standing !== "Tied" && ` ${byId("means-judged").textContent}`),
  ] : [];
  const words = part(quoted.length === 1 ? "The source's words" : `The sources' words (${quoted.length})`, quotationCards(quoted));
  const figures = part(claim.metrics.length === 1 ? "The figure" : "The figures", claim.metrics.map(metricCard));
  return [
    make("p", "said", wordsOf(node)),
    make("small", "", make("span", tied ? "standing" : "standing untied", claim.standing), ` · ${KINDS[claim.kind]}`),
    ...(claim.kind === "computed" && !firstReport ? [...figures, ...words] : [...words, ...figures]),
    ...part("Checks passed", checks),
    ...part(`Quotations behind the figures (${counted.length})`, quotationCards(counted)),
  ];
}

// Opening or closing the panel can rewrap the text; the reader's line stays where it was.
function keepingPlace(node, change) {
  const before = node.getBoundingClientRect().top;
  change();
  scrollBy(0, node.getBoundingClientRect().top - before);
}

function reveal(node) {
  for (let holder = node.closest("details"); holder; holder = holder.parentElement.closest("details")) holder.open = true;
}

const statementOf = (id) => statements.find((node) => node.dataset.claim === id);

function choose(node, firstReport) {
  chosen?.classList.remove("chosen");
  chosen = node;
  node.classList.add("chosen");
  const position = statements.indexOf(statementOf(node.dataset.claim));
  byId("panel-title").textContent = `Source of ${node.dataset.claim}`;
  byId("previous").disabled = position <= 0;
  byId("next").disabled = position === statements.length - 1;
  panelBody.replaceChildren(...describe(node, firstReport));
  if (!panel.open) {
    keepingPlace(node, () => document.body.classList.add("open"));
    wide.matches ? panel.show() : panel.showModal();
  }
  panelBody.scrollTop = 0;
  byId("panel-title").focus({ preventScroll: true });
  panel.dispatchEvent(new CustomEvent("chosen", { detail: node.dataset.claim }));
}

function visit(node) {
  if (!node) return;
  if (!node.closest("summary")) reveal(node);
  choose(node);
  node.scrollIntoView({ block: "center" });
}

const step = (by) => visit(statements[statements.indexOf(statementOf(chosen.dataset.claim)) + by]);

function followHash() {
  const id = location.hash.slice(1);
  if (id.startsWith("claim-")) visit(statementOf(decodeURIComponent(id.slice(6))));
  else if (byId(id)) reveal(byId(id));
}

document.querySelector("main").addEventListener("click", (event) => {
  const node = event.target.closest("[data-claim]");
  if (!node) return;
  event.preventDefault();
  // Someone who drags across a sentence is copying it.
  if (!getSelection().isCollapsed && getSelection().containsNode(node, true)) return;
  choose(node, Number(event.target.closest(".cite")?.dataset.report));
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") panel.close();
  else if (event.target.matches("textarea")) return;
  else if (event.target.matches(".claim") && (event.key === "Enter" || event.key === " ")) {
    event.preventDefault();
    choose(event.target);
  } else if (panel.open && (event.key === "j" || event.key === "k")) step(event.key === "j" ? 1 : -1);
});

panel.addEventListener("close", () => {
  if (panel.open) return;
  keepingPlace(chosen, () => document.body.classList.remove("open"));
  chosen.classList.remove("chosen");
  chosen.focus({ preventScroll: true });
});
panel.addEventListener("click", (event) => event.target === panel && panel.close());
byId("close").addEventListener("click", () => panel.close());
byId("previous").addEventListener("click", () => step(-1));
byId("next").addEventListener("click", () => step(1));

for (const button of all(".fold")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    const open = button.textContent === "Expand all";
    for (const finding of all(".finding", button.parentElement)) finding.open = open;
    button.textContent = open ? "Collapse all" : "Expand all";
  });
}

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = all(".page details:not([open])");
  for (const details of openedForPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedForPrint) details.open = false;
});

const entries = all(".contents a");
addEventListener("scroll", () => {
  const here = entries.findLast((entry) => byId(entry.hash.slice(1)).getBoundingClientRect().top < 140);
  for (const entry of entries) entry.ariaCurrent = entry === here ? "true" : null;
}, { passive: true });

document.querySelector(".hint").hidden = false;
document.querySelector(".contents details").open = wide.matches;
wide.addEventListener("change", () => { document.querySelector(".contents details").open = wide.matches || matchMedia("print").matches; });
addEventListener("hashchange", followHash);
addEventListener("DOMContentLoaded", followHash);
