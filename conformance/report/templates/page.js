const filters = document.querySelector("#filters");
const matrix = document.querySelector("#matrix");
const dialog = document.querySelector("dialog");
const panel = dialog.querySelector("article");
const rows = [...matrix.querySelectorAll("tr[data-level]")];

function filter() {
  const { words, show, level, dialect, area } = Object.fromEntries(new FormData(filters));
  const terms = words.toLowerCase().split(/\s+/);
  for (const row of rows) {
    row.hidden = true;
    for (const cell of row.querySelectorAll("a")) {
      const { issues } = row.dataset;
      const parts = [row.cells[0].textContent, cell.textContent, cell.title, issues, cell.dataset.dialect, cell.dataset.cause];
      const text = parts.join(" ").toLowerCase();
      const matches =
        (!level || row.dataset.level === level) &&
        (!area || row.dataset.area === area) &&
        (!dialect || cell.dataset.dialect === dialect) &&
        (!show || show.split(" ").some((name) => cell.classList.contains(name))) &&
        terms.every((term) => text.includes(term));
      cell.classList.toggle("aside", !matches);
      if (matches) row.hidden = false;
    }
  }
  for (const body of matrix.tBodies) body.hidden = !body.querySelector("tr[data-level]:not([hidden])");
  document.querySelector("#shown").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} behaviours`;
}

async function openCell() {
  const hash = location.hash;
  const packed = document.getElementById(`cell:${hash.slice(1)}`);
  if (!packed) return dialog.close();
  const bytes = Uint8Array.from(atob(packed.textContent), (character) => character.charCodeAt(0));
  const html = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
  if (location.hash !== hash) return;
  panel.innerHTML = html; // escaped by the template that made it
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

function closeCell() {
  history.replaceState(null, "", location.href.split("#")[0]);
  dialog.close();
}

function neighbour(cell, key) {
  const row = cell.closest("tr");
  const column = cell.parentElement.cellIndex;
  const line = ["ArrowUp", "ArrowDown"].includes(key)
    ? rows.filter((each) => !each.hidden).map((each) => each.cells[column].querySelector("a")).filter(Boolean)
    : [...row.querySelectorAll("a")];
  return line[line.indexOf(cell) + (["ArrowDown", "ArrowRight"].includes(key) ? 1 : -1)];
}

filters.addEventListener("input", filter);
filters.addEventListener("reset", () => setTimeout(filter)); // the controls change only after this event
addEventListener("pageshow", () => setTimeout(filter)); // and after this one, when Back restores them
addEventListener("beforeprint", () => panel.querySelectorAll("details").forEach((each) => (each.open = true)));
filters.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", openCell);
dialog.addEventListener("cancel", closeCell);
dialog.addEventListener("click", async ({ target }) => {
  if (target === dialog || target.closest("#close")) return closeCell();
  if (!target.matches(".copyable button")) return;
  // A page served over plain HTTP has no clipboard, so the text is selected as well.
  getSelection().selectAllChildren(target.previousElementSibling);
  const copied = await navigator.clipboard?.writeText(target.previousElementSibling.textContent).then(() => true, () => false);
  target.textContent = copied ? "Copied" : "Selected";
});
addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || dialog.open) return;
  if (event.key === "/" && event.target !== filters.words) {
    event.preventDefault();
    filters.words.focus();
  } else if (event.key.startsWith("Arrow") && event.target.matches("#matrix a")) {
    event.preventDefault();
    neighbour(event.target, event.key)?.focus();
  }
});
filter();
openCell();
