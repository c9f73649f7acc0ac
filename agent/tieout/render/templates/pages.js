
// Only in the web app: under each quotation in the panel, the page of the original and the ways to the report.
const LEGIBLE = 640; // pixels across a page
const inView = new IntersectionObserver((seen) => {
  for (const { target } of seen.filter((entry) => entry.isIntersecting)) {
    inView.unobserve(target);
    showOriginal(target);
  }
}, { root: panelBody, rootMargin: "100px" });

new MutationObserver(() => {
  for (const card of all("[data-evidence]:not(:has(.original))", panelBody)) {
    card.querySelector("blockquote").after(make("div", "original", make("small", "", "Looking for the page…")));
    inView.observe(card);
  }
}).observe(panelBody, { childList: true });

const outward = (href, ...children) => Object.assign(make("a", "", ...children), { href, target: "_blank" });

function leaf(picture, address) {
  const image = Object.assign(make("img"), { src: picture.image });
  image.alt = `Page ${picture.page} of the original${picture.marks.length ? ", with the quotation highlighted" : ""}`;
  const frame = scrolling(make("div", "leaf", image), `Page ${picture.page}`);
  image.addEventListener("load", () => {
    if (!picture.marks.length) return;
    const edge = (side, pick) => pick(...picture.marks.map((mark) => mark[side]));
    const [left, top, right] = [edge(0, Math.min), edge(1, Math.min), edge(2, Math.max)];
    image.style.width = `max(100%, min(${LEGIBLE}px, ${100 / (right - left + 0.04)}%))`;
    frame.scrollTo((left + right) / 2 * image.width - frame.clientWidth / 2, top * image.height - frame.clientHeight / 3);
  });
  return make("figure", "", frame, make("figcaption", "", `Page ${picture.page} of the PDF · `, outward(address, "Enlarge")));
}

async function showOriginal(card) {
  const place = card.querySelector(".original");
  const address = `${panel.dataset.run}/evidence/${encodeURIComponent(card.dataset.evidence)}`;
  try {
    const response = await fetch(address, { headers: { Accept: "application/json" } });
    const reply = response.status === 401 ? { error: "Sign in again to see the page." } : await response.json();
    if (!response.ok) return place.replaceChildren(make("small", "", reply.error));
    const quotation = card.querySelector("blockquote");
    if (reply.pictures.length && !reply.note) quotation.replaceChildren(quotation.querySelector("mark")); // the page has the context
    place.replaceChildren(
      ...(reply.note ? [make("p", "unmarked", reply.note)] : []),
      ...reply.pictures.map((picture) => leaf(picture, address)),
      make("p", "ways", ...reply.links.map(([name, href]) => outward(href, name))),
    );
  } catch {
    place.replaceChildren(make("small", "", "The page cannot be shown: the server did not answer."));
  }
}
