const filters = [...document.querySelectorAll("nav select")];
const findings = [...document.querySelectorAll("article")];

function filter() {
  for (const finding of findings)
    finding.hidden = filters.some(({ id, value }) => value && finding.dataset[id] !== value);
  const shown = findings.filter((finding) => !finding.hidden).length;
  document.getElementById("shown").value = `${shown} of ${findings.length} shown`;
}

for (const select of filters) select.addEventListener("change", filter);
// A browser restores the choices when it comes back to the page.
if (findings.length > 0) addEventListener("pageshow", filter);
