// Runs in the report as it is written here. A verdict is a score, an unscored answer, or null if there was no attempt.
const SCORE_GAP = 0.1;

const disagree = (a, b) => a !== null && b !== null && (typeof a === 'number' ? Math.abs(a - b) > SCORE_GAP : a !== b);

for (const filter of document.querySelectorAll('.filter')) {
  const items = [...filter.parentElement.querySelectorAll('.item')];
  const apply = () => {
    const [toggle, one, other, count] = filter.elements;
    for (const item of items) {
      const verdicts = JSON.parse(item.dataset.verdicts);
      item.hidden = toggle.checked && !disagree(verdicts[one.selectedIndex], verdicts[other.selectedIndex]);
    }
    count.value = `${items.filter(({ hidden }) => !hidden).length} of ${items.length} items`;
  };
  filter.addEventListener('change', apply);
  apply();
}
