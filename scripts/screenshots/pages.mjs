// Made-up pages. An element's `data-ask` is a question, its text is the answer, and its box is the evidence.
// Elements that share a `data-compare` are the two places of a yes-or-no question: are their texts the same?

const SERVICES =
  'gateway billing search mailer ledger catalog identity uploads reports scheduler webhooks pricing inventory shipping analytics sessions'.split(
    ' ',
  );
const METRICS = [
  'Active users',
  'Open tickets',
  'Queue depth',
  'Daily signups',
  'Cache hits',
  'Failed jobs',
  'Page views',
  'Refunds',
  'API calls',
  'Downloads',
  'Slow queries',
  'Blocked requests',
];
const FIELDS = [
  'Request timeout',
  'Listen port',
  'Max connections',
  'Buffer size',
  'Retry delay',
  'Session lifetime',
  'Upload limit',
  'Batch size',
  'Poll interval',
  'Cache size',
  'Rate limit',
  'Idle timeout',
];
const CITIES =
  'Lisbon Oslo Nairobi Osaka Denver Quito Perth Dublin Seoul Cairo Lima Prague Austin Hanoi Accra Zurich'.split(' ');
const VERBS = 'load parse merge flush resolve render encode fetch apply verify'.split(' ');
const NOUNS = 'Config Order Token Batch Route Schema Report Cursor'.split(' ');

const ask = (question, answer) => `<span data-ask="${question}">${answer}</span>`;
const compare = (question, value) => `<span data-compare="${question}">${value}</span>`;
const each = (items, render) => items.map(render).join('');
const times = (count, render) => each(Array.from({ length: count }), (_, index) => render(index));
const row = (cells, tag = 'td') => `<tr>${each(cells, (cell) => `<${tag}>${cell}</${tag}>`)}</tr>`;

function application(dice, title, content) {
  const links = each(
    dice.some(['Overview', 'Projects', 'Alerts', 'Logs', 'Members', 'Usage', 'Billing', 'Audit'], 6),
    (name) => `<p>${name}</p>`,
  );
  const build = ask('What is the build number?', dice.number(10000, 99999));
  return `<header><b>${title}</b><span>Build ${build}</span></header><div class="app"><nav>${links}</nav><main>${content}</main></div>`;
}

function dashboard(dice) {
  const cards = each(dice.some(METRICS, 8), (name) => {
    const trend = times(14, (x) => `${x * 24},${dice.number(10, 150)} `);
    const value = ask(`What is the number of ${name.toLowerCase()}?`, dice.number(100, 9999));
    return `<div class="card"><p>${name}</p><h2>${value}</h2><svg width="320" height="160"><polyline points="${trend}"/></svg></div>`;
  });
  const rows = each(dice.some(SERVICES, 6), (name) =>
    row([name, ask(`What is the latency of ${name}?`, dice.number(101, 999)) + ' ms', dice.one(CITIES)]),
  );
  return application(
    dice,
    'Operations',
    `<div class="cards">${cards}</div><table>${row(['Service', 'Latency', 'Site'], 'th')}${rows}</table>`,
  );
}

function settings(dice) {
  const fields = each(dice.some(FIELDS, 12), (name) => {
    const value = ask(`What is the ${name.toLowerCase()} set to?`, dice.number(100, 9999));
    return `<div><b>${name}</b><p class="dim">Applies to every ${dice.one(SERVICES)} node after a restart.</p><div class="field">${value}</div></div>`;
  });
  return application(dice, 'Settings', `<h1>Server settings</h1><div class="form">${fields}</div>`);
}

function table(dice) {
  const orders = dice.some(CITIES, 14).map((city) => ({ city, amount: dice.number(101, 999) }));
  const sum = orders.reduce((total, { amount }) => total + amount, 0);
  const question = 'Is the total in the heading equal to the sum at the foot of the table?';
  const rows = each(orders, ({ city, amount }) =>
    row([
      city,
      ask(`What is the order number for ${city}?`, dice.number(10000, 99999)),
      dice.one(SERVICES),
      ask(`What is the amount for ${city}?`, amount),
    ]),
  );
  const heading = `<h1>Orders, total ${compare(question, dice.one([sum, sum + dice.number(100, 900)]))}</h1>`;
  const foot = row(['Sum', '', '', compare(question, sum)], 'th');
  return application(
    dice,
    'Orders',
    `${heading}<table>${row(['City', 'Order number', 'Team', 'Amount'], 'th')}${rows}${foot}</table>`,
  );
}

const logLine = (dice) => `[info] ${dice.one(VERBS)} ${dice.one(SERVICES)}/${dice.one(NOUNS).toLowerCase()}.ts done`;

function terminal(dice) {
  const facts = [
    `Server listening on port ${ask('Which port is the server listening on?', dice.number(3000, 9999))}`,
    `Tests: ${ask('How many tests passed?', dice.number(101, 999))} passed`,
    `Deployed version ${ask('Which version was deployed?', `${dice.number(1, 9)}.${dice.number(10, 40)}.${dice.number(0, 9)}`)}`,
    `<span class="bad">Worker exited with code ${ask('With which code did the worker exit?', dice.number(101, 250))}</span>`,
  ];
  const lines = dice.some([...facts, ...Array.from({ length: 76 }, () => logLine(dice))], 80);
  return `<div class="panes">${times(2, (pane) => `<pre>$ make ${dice.one(VERBS)}\n${lines.slice(pane * 40, pane * 40 + 40).join('\n')}</pre>`)}</div>`;
}

function stackTrace(dice) {
  const frames = each(dice.some(SERVICES, 14), (file) => {
    const line = ask(`Which line of ${file}.py is in the traceback?`, dice.number(101, 999));
    return `  File "/srv/app/${file}.py", line ${line}, in ${dice.one(VERBS)}\n    return ${dice.one(VERBS)}${dice.one(NOUNS)}(request)\n`;
  });
  const error = ask(
    'Which type of exception was raised?',
    dice.one(['KeyError', 'TimeoutError', 'ValueError', 'PermissionError']),
  );
  const request = `<p>Request ID: ${ask('What is the request ID?', dice.number(100000, 999999))}</p>`;
  return application(
    dice,
    'Error report',
    `${request}<pre>Traceback (most recent call last):\n${frames}<span class="bad">${error}: the operation failed</span></pre>`,
  );
}

function diagram(dice) {
  const nodes = dice.some(SERVICES, 12).map((name, index) => ({
    name,
    x: 60 + (index % 4) * 400 + dice.number(0, 120),
    y: 30 + Math.floor(index / 4) * 300 + dice.number(0, 120),
  }));
  const edges = each(
    nodes.slice(4),
    ({ x, y }, index) => `<polyline points="${x + 80},${y} ${nodes[index].x + 80},${nodes[index].y + 80}"/>`,
  );
  const boxes = each(nodes, ({ name, x, y }) => {
    const port = ask(`Which port does ${name} use?`, dice.number(3000, 9999));
    return `<div class="card node" style="left:${x}px;top:${y}px"><b>${name}</b><br>port ${port}</div>`;
  });
  return application(
    dice,
    'Architecture',
    `<div style="position:relative"><svg width="1600" height="900">${edges}</svg>${boxes}</div>`,
  );
}

/** One very tall page. */
export function releaseNotes(dice) {
  const sections = each(dice.some(SERVICES, 12), (name) => {
    const version = ask(
      `What is the new version of ${name}?`,
      `${dice.number(1, 9)}.${dice.number(10, 40)}.${dice.number(0, 9)}`,
    );
    return `<h1>${name} ${version}</h1>${times(14, () => `<p class="dim">Fixed a fault in ${dice.one(VERBS)}${dice.one(NOUNS)} that showed in ${dice.one(CITIES)}.</p>`)}`;
  });
  return application(dice, 'Release notes', sections);
}

export const PAGES = { dashboard, settings, table, terminal, stackTrace, diagram };

/** A source file for the editor to show. Each constant's line is a question. */
export function sourceFile(dice) {
  const constants = dice
    .some(FIELDS, 10)
    .map((name) => `const ${name.toUpperCase().replace(' ', '_')} = ${dice.number(100, 9999)};`);
  return each(
    constants,
    (line) =>
      `${line}\nfunction ${dice.one(VERBS)}${dice.one(NOUNS)}(input) {\n  return input.${dice.one(SERVICES)};\n}\n`,
  );
}

export function styled(body, isDark) {
  const [back, card, text, dim, line] = isDark
    ? ['#16181d', '#20242b', '#e3e6ea', '#98a1ad', '#39404a']
    : ['#f5f6f8', '#fff', '#1d232b', '#5d6875', '#d4d9e0'];
  return `<style>
    body { margin: 0; font: 16px 'Liberation Sans', Arial; background: ${back}; color: ${text} }
    header { display: flex; justify-content: space-between; padding: 18px 28px; background: ${card}; border-bottom: 1px solid ${line} }
    nav { width: 180px; padding: 10px 28px } nav, .dim { color: ${dim} } main { flex: 1; padding: 20px 28px }
    .app, .panes { display: flex } .panes pre { flex: 1; padding: 0 20px; border-left: 1px solid ${line} }
    pre { font: 16px/1.55 'Liberation Mono', monospace } .bad { color: #e5484d } polyline { fill: none; stroke: #4c8dff; stroke-width: 2 }
    .cards { display: grid; grid-template-columns: repeat(4, 1fr); gap: 16px; margin-bottom: 16px }
    .card, .field { padding: 8px 18px; background: ${card}; border: 1px solid ${line}; border-radius: 6px } .field { width: 260px }
    .node { position: absolute; width: 124px; line-height: 32px; text-align: center }
    .form { display: grid; grid-template-columns: 1fr 1fr; gap: 34px }
    table { width: 100%; border-collapse: collapse; background: ${card} } td, th { padding: 14px 18px; text-align: left; border-bottom: 1px solid ${line} }
  </style>${body}`;
}
