const filters = document.querySelector("#filters");
const matrix = document.querySelector("#matrix");
const rows = [...matrix.querySelectorAll("tr[data-level]")];
const [heads, totals] = [...matrix.tHead.rows].map((row) => [...row.cells]);
const causes = [...document.querySelectorAll("#causes > li")];
const columnRules = document.head.appendChild(document.createElement("style"));
const defaults = Object.fromEntries(new FormData(filters));
const kindNames = JSON.parse(matrix.dataset.kinds); // what the totals call each class of cell

// What a search reads of a cell: its row, its column, itself, and the cause to which it leads.
function wordsOf(row, column, cell) {
  const cause = cell.hash?.startsWith("#cause-") ? document.querySelector(cell.hash).textContent : "";
  const parts = [row.cells[0].textContent, row.dataset.words, heads[column].textContent, cell.textContent, cell.title];
  return (cell.words ??= [...parts, cell.dataset.words, cause].join(" ").toLowerCase());
}

// `#33` is that issue, and not the start of `#3358`.
function finder(term) {
  return /#\d+$/.test(term) ? (text) => text.split(term).slice(1).some((rest) => !/^\d/.test(rest)) : (text) => text.includes(term);
}

function filter() {
  const { words, show, level, dialect, area } = Object.fromEntries(new FormData(filters));
  const finders = words.toLowerCase().split(/\s+/).filter(Boolean).map(finder);
  const isShown = heads.map((head, at) => !at || !dialect || JSON.parse(head.dataset.in).includes(dialect));
  const counts = heads.map(() => ({}));
  for (const row of rows) {
    const isChosen = (!level || row.dataset.level === level) && (!area || row.dataset.area === area);
    const kinds = [...row.cells].flatMap(({ firstElementChild: cell }, at) => {
      if (!at || !cell || !isShown[at]) return [];
      const matches =
        isChosen &&
        (!show || show.split(" ").some((name) => cell.classList.contains(name))) &&
        finders.every((finds) => finds(wordsOf(row, at, cell)));
      cell.classList.toggle("aside", !matches);
      const kind = Object.keys(kindNames).find((name) => cell.classList.contains(name));
      if (matches) counts[at][kind] = (counts[at][kind] ?? 0) + 1;
      return matches ? [kind] : [];
    });
    row.hidden = !kinds.length;
    row.classList.toggle("unprinted", !show && !words && kinds.every((kind) => kind === "unsupported"));
  }
  for (const body of matrix.tBodies) {
    body.hidden = !body.querySelector("tr[data-level]:not([hidden])");
    body.classList.toggle("unprinted", !body.querySelector("tr[data-level]:not(.unprinted)"));
  }
  totals.slice(1).forEach((total, at) => {
    const found = Object.keys(kindNames).filter((kind) => counts[at + 1][kind]);
    total.textContent = found.map((kind) => `${counts[at + 1][kind]} ${kindNames[kind]}`).join("\n");
  });
  columnRules.textContent = isShown.map((is, at) => (is ? "" : `#matrix tr > :nth-child(${at + 1}) { display: none }`)).join("");
  const width = isShown.filter(Boolean).length;
  matrix.parentElement.classList.toggle("countless", width > 16);
  for (const head of matrix.querySelectorAll(".area th")) head.colSpan = width;
  for (const cause of causes) cause.hidden = !finders.every((finds) => finds(cause.textContent.toLowerCase()));
  const share = (all, noun) => (all.length ? [`${all.filter((each) => !each.hidden).length} of ${all.length} ${noun}`] : []);
  document.querySelector("#shown").value = [...share(rows, "behaviours"), ...share(causes, "causes")].join(", and ");
}

function filterAndKeep() {
  const address = new URL(location);
  for (const [name, value] of new FormData(filters)) {
    if (value === defaults[name]) address.searchParams.delete(name);
    else address.searchParams.set(name, value);
  }
  history.replaceState(history.state, "", address);
  filter();
}

function filterAsAddressed() {
  const given = new URLSearchParams(location.search);
  for (const name in defaults) {
    filters.elements[name].value = given.get(name) ?? defaults[name];
    if (filters.elements[name].selectedIndex < 0) filters.elements[name].value = defaults[name];
  }
  filter();
}

function neighbour(cell, key) {
  const row = cell.closest("tr");
  const column = cell.parentElement.cellIndex;
  const line = ["ArrowUp", "ArrowDown"].includes(key)
    ? rows.filter((each) => !each.hidden).map((each) => each.cells[column].querySelector("a")).filter(Boolean)
    : [...row.querySelectorAll("a")].filter((each) => each.offsetParent);
  return line[line.indexOf(cell) + (["ArrowDown", "ArrowRight"].includes(key) ? 1 : -1)];
}

// A cell that is scrolled to must end up clear of the headers that stick.
new ResizeObserver(() => matrix.setAttribute("style", `--head: ${heads[0].offsetHeight}px; --side: ${heads[0].offsetWidth}px`)).observe(heads[0]);
filters.addEventListener("input", filterAndKeep);
filters.addEventListener("reset", () => setTimeout(filterAndKeep)); // the controls change only after this event
filters.addEventListener("submit", (event) => event.preventDefault());
addEventListener("popstate", filterAsAddressed);
addEventListener("pageshow", ({ persisted }) => persisted && filterAsAddressed());
addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.closest("dialog")) return;
  if (event.key === "/" && event.target !== filters.words) {
    event.preventDefault();
    filters.words.focus();
  } else if (event.key.startsWith("Arrow") && event.target.matches("#matrix a")) {
    event.preventDefault();
    const next = neighbour(event.target, event.key);
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
});
filterAsAddressed();
if (Object.keys(defaults).some((name) => new URLSearchParams(location.search).has(name)) && !location.hash) filters.scrollIntoView();
