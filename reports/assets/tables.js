// Sorting and filtering. Laying out thousands of rows takes a browser many seconds, so a table
// holds only the first of the rows that match, and a button adds more.
const ROWS_AT_ONCE = 500; // style.css hides the rest until this script has run

// Empty figures sort last in both directions.
function sortKey(cell) {
  const text = cell.dataset.order ?? cell.textContent.trim();
  const numeric = cell.dataset.order || cell.matches('.number') || /^[-\d.]+ (µs|%)/.test(text);
  return text === '–' || text === 'unknown' ? null : numeric ? parseFloat(text) : text;
}

function sortBy(entries, heading) {
  const sign = heading.getAttribute('aria-sort') === 'ascending' ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute('aria-sort');
  heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
  const column = heading.cellIndex;
  for (const entry of entries) entry.key = sortKey(entry.row.cells[column]);
  entries.sort((a, b) => (a.key === null) - (b.key === null) ||
                         sign * ((a.key > b.key) - (a.key < b.key)));
}

function matches(entry, word) {
  entry.text ??=
      [...entry.row.cells].map(cell => `${cell.textContent} ${cell.title}`).join(' ').toLowerCase();
  return entry.text.includes(word);
}

function manage(table) {
  const body = table.tBodies[0], input = document.querySelector(`[data-filters=${table.id}]`);
  const more = document.createElement('button');
  const entries = [...body.rows].map(row => ({row}));
  let limit;

  function show(count) {
    const words = input.value.toLowerCase().match(/\S+/g) ?? [];
    const found = entries.filter(entry => words.every(word => matches(entry, word)));
    limit = count;
    body.replaceChildren();
    for (const {row} of found.slice(0, limit)) body.append(row);
    more.hidden = found.length <= limit;
    more.textContent = `Show more (${limit} of ${found.length} rows)`;
  }

  for (const heading of table.tHead.rows[0].cells) {
    heading.tabIndex = 0;
    heading.onclick = () => {
      sortBy(entries, heading);
      show(ROWS_AT_ONCE);
    };
    heading.onkeydown = event => event.key === 'Enter' && heading.onclick();
  }
  input.oninput = () => show(ROWS_AT_ONCE);
  more.onclick = () => show(2 * limit);
  table.parentNode.after(more);
  show(ROWS_AT_ONCE);
  table.classList.add('managed');
}

document.querySelectorAll('table.sortable').forEach(manage);
