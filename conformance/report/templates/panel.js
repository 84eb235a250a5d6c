
const dialog = document.querySelector("dialog");
const panel = dialog.querySelector("article");
const missing = document.querySelector("#missing");

async function openCell() {
  const hash = location.hash;
  const packed = document.querySelector(`[data-cells~="${CSS.escape(hash.slice(1))}"]`);
  missing.hidden = Boolean(packed || !hash || document.getElementById(hash.slice(1)));
  if (!missing.hidden) {
    missing.textContent = `This report has no result ${hash.slice(1)}. The link may be from a run of other cases or dialects.`;
    missing.scrollIntoView({ block: "nearest" });
  }
  if (!packed) return dialog.close();
  const bytes = Uint8Array.from(atob(packed.textContent), (character) => character.charCodeAt(0));
  const panels = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
  if (location.hash !== hash) return;
  panel.innerHTML = panels.split("\f")[packed.dataset.cells.split(" ").indexOf(hash.slice(1))]; // escaped by its template
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

// A panel is one step in the history, however many it led to, and closing it takes that step back.
function follow(link) {
  if (dialog.open) history.replaceState(history.state, "", link.hash);
  else history.pushState("panel", "", link.hash);
  openCell();
}

function closeCell() {
  dialog.close();
  if (history.state === "panel") history.back();
  else history.replaceState(null, "", location.href.split("#")[0]);
}

async function copy(button) {
  // A page served over plain HTTP has no clipboard, so the text is selected as well.
  getSelection().selectAllChildren(button.previousElementSibling);
  const copied = await navigator.clipboard?.writeText(button.previousElementSibling.textContent).then(() => true, () => false);
  button.textContent = copied ? "Copied" : "Selected";
}

addEventListener("hashchange", openCell);
dialog.addEventListener("cancel", closeCell);
addEventListener("click", (event) => {
  const { target } = event;
  const link = target.closest("a[href^='#']");
  if (target === dialog || target.closest("#close")) closeCell();
  else if (target.matches(".copyable button")) copy(target);
  else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    follow(link);
  }
});
openCell();
