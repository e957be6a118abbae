// Sorting and filtering. Empty figures sort last in both directions.
function sortKey(cell) {
  const text = cell.dataset.order ?? cell.textContent.trim();
  const numeric = cell.dataset.order || cell.matches('.number') || /^[-\d.]+ (µs|%)/.test(text);
  return text === '–' || text === 'unknown' ? null : numeric ? parseFloat(text) : text;
}

function sortBy(heading) {
  const body = heading.closest('table').tBodies[0];
  const sign = heading.getAttribute('aria-sort') === 'ascending' ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute('aria-sort');
  heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
  const rows = [...body.rows].map(row => ({row, key: sortKey(row.cells[heading.cellIndex])}));
  rows.sort((a, b) => (a.key === null) - (b.key === null) ||
                      sign * ((a.key > b.key) - (a.key < b.key)));
  body.append(...rows.map(({row}) => row));
}

for (const heading of document.querySelectorAll('table.sortable th')) {
  heading.tabIndex = 0;
  heading.onclick = () => sortBy(heading);
  heading.onkeydown = event => event.key === 'Enter' && sortBy(heading);
}

for (const input of document.querySelectorAll('input[data-filters]')) {
  input.oninput = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const row of document.getElementById(input.dataset.filters).tBodies[0].rows) {
      const text = [...row.cells].map(cell => `${cell.textContent} ${cell.title}`).join(' ');
      row.hidden = !words.every(word => text.toLowerCase().includes(word));
    }
  };
}
