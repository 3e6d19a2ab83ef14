import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { readQuestions } from '../../src/eval/question-file';
import { scratchFolder } from '../support/cli.mjs';

const root = scratchFolder(afterAll);
const lines = (...values) => values.map((value) => JSON.stringify(value)).join('\n');

/** Reads the first file. Images need only exist. */
function read(content, otherFiles = { 'images/a.png': '' }) {
  const folder = mkdtempSync(join(root, 'set-'));
  for (const [name, bytes] of Object.entries({ questions: content, ...otherFiles })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes);
  }
  return readQuestions(join(folder, 'questions')).map((item) => ({
    ...item,
    image: relative(folder, item.image).replaceAll('\\', '/'),
  }));
}

const image = 'images/a.png';
const first = { id: 'a', image, question: 'Total, in €?', answer: '42.4', metric: 'relaxed', boxes: [[1, 2, 3, 4]] };
const second = { id: 'b', image, question: 'Is it "red"?', choices: ['yes', 'no'], answer: 'no' };
const EXPECTED = [
  { id: 'a', image, question: 'Total, in €?', answers: ['42.4'], metric: 'relaxed', boxes: [[1, 2, 3, 4]] },
  { id: 'b', image, question: 'Is it "red"?', choices: ['yes', 'no'], answers: ['no'], metric: 'choice' },
];
const CSV = `id,image,question,answer,metric,boxes,choices
a,${image},"Total, in €?",42.4,relaxed,"[[1,2,3,4]]",
b,${image},"Is it ""red""?",no,,,"[""yes"", ""no""]"
`;
const TSV = `id\timage\tquestion\tanswer\tmetric\tboxes\tchoices
a\t${image}\tTotal, in €?\t42.4\trelaxed\t1,2,3,4
b\t${image}\tIs it "red"?\tB\t\t\t['yes', 'no']`;

test.each([
  ['JSON Lines', lines(first, second)],
  ['JSON Lines from Windows', `\uFEFF\r\n${lines({ ...first, image: 'images\\a.png' })}\r\n\r\n${lines(second)}\r\n`],
  [
    'a number as an answer, and other letter case',
    lines({ ...first, answer: 42.4, metric: 'Relaxed' }, second).replaceAll('"question"', '"Question"'),
  ],
  [
    'NaN for a missing value, and numbers in quotes',
    lines({ ...first, choices: null, boxes: [['1', '2', '3', '4']] }, second).replace('null', 'NaN'),
  ],
  ['a Markdown fence', `\`\`\`json\n${lines(first, second)}\n\`\`\`\n`],
  ['a JSON array', JSON.stringify([first, second], undefined, 2)],
  ['a JSON array within an object', JSON.stringify({ name: 'set', questions: [first, second] })],
  ['CSV', CSV],
  [
    'CSV with a title, empty rows and a capitalised header',
    `\uFEFFMy "set,,,\n\n${CSV.replace(/.*/, (header) => header.toUpperCase())},,,,\n`.replaceAll('\n', '\r\n'),
  ],
  ['TSV', TSV],
  ['TSV as Unicode text', Buffer.from(`\uFEFF${TSV}`, 'utf16le')],
  ['CSV with semicolons', `sep=;\n${TSV.replaceAll('\t', ';').replace("['yes', 'no']", 'yes | no')}`],
])('%s gives the same items', (_name, content) => expect(read(content)).toEqual(EXPECTED));

test('a decimal comma in a file with semicolons is a decimal point, unless it could separate thousands', () => {
  expect(read(`image;question;answer\n${image};How much?;3,72`)[0].answers).toContain('3.72');
  expect(() => read(`image;question;answer\n${image};How much?;3,720`)).toThrow(/line 2: .*could be 3720 or 3.720/);
});

test('a replacement character that is really in the file is kept', () => {
  expect(read(lines({ image, question: 'Is \uFFFD NaN?' }))[0].question).toBe('Is \uFFFD NaN?');
});

test('any question survives being quoted in a CSV file', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '"', ',', ';', '\n', '\t', ' ', 'é', '{', '['), minLength: 1 });
  const property = fc.property(text, (inner) => {
    expect(read(`question,image\n"x${inner.replaceAll('"', '""')}x",${image}`)[0].question).toBe(`x${inner}x`);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test.each([
  [/line 3: this is not a JSON object/, `${lines(first)}\n\n{"id": "b", \n${lines(second)}`],
  [/line 2: this is not a JSON object/, `${lines(first)}\noops\n${lines(second)}`],
  [/line 1: this is not a JSON object/, `{"id": "b", \n${lines(first, second)}`],
  [/line 2: there is no image at .*gone\.png/, lines(first, { ...second, image: 'gone.png' })],
  [
    /line 1: there is no question; line 2: the answer "1" is not/,
    lines({ ...first, question: ' ' }, { ...second, answer: 1 }),
  ],
  [/line 2: the id "a" is also on line 1/, lines(first, first)],
  [/line 1: the metric "bleu"/, lines({ ...first, metric: 'bleu' })],
  [/line 1: each box/, lines({ ...first, boxes: [[3, 2, 1, 4]] })],
  [/line 6: there is no image/, JSON.stringify([{ image, question: 'Why?' }, { question: 'Why?' }], undefined, 1)],
  [/line 6: there is no image at/, `Title\n\nimage,question\n${image},"Two\nlines"\ngone.png,Why?`],
  [/line 2: it has more cells/, `image,question,answer\n${image},Total, in euros?,4`],
  [/line 3: a quote is not closed/, `image,question\n${image},Why?\n${image},"Why?\n${image},How?`],
  [/line 2: this is not UTF-8/, Buffer.from(`image,question\n${image},Café?`, 'latin1')],
  [/no header/, 'just some notes'],
  [/holds no questions/, '\n'],
])('a bad file is refused with %s', (message, content) => expect(() => read(content)).toThrow(message));

describe("the paper's sets, laid out as their publishers describe", () => {
  test('LLaVA-Bench', () => {
    const question = (id) => ({ image: 'a.png', text: `Question ${id}?`, category: 'conv', question_id: id });
    const references = lines({ question_id: 1, text: 'One.' }, { question_id: 0, text: 'Zero.' });
    const [item] = read(lines(question(0), question(1)), { [image]: '', 'answers_gpt4.jsonl': references });
    expect(item).toEqual({ id: '0', image, question: 'Question 0?', answers: ['Zero.'], metric: 'rouge-l' });
    expect(() => read(lines(question(0), question(1)))).toThrow(/answers_gpt4\.jsonl beside it/);
  });

  test('ScienceQA', () => {
    const problem = {
      question: 'Which?',
      choices: ['1', '0'],
      answer: 1,
      hint: 'A hint.',
      image: 'image.png',
      split: 'test',
    };
    const problems = { 5: problem, 6: { ...problem, split: 'train' }, 7: { ...problem, image: null } };
    expect(read(JSON.stringify(problems, undefined, 2), { 'images/test/5/image.png': '' })).toEqual([
      {
        id: '5',
        image: 'images/test/5/image.png',
        question: 'A hint.\nWhich?',
        choices: ['1', '0'],
        answers: ['0'],
        metric: 'choice',
      },
    ]);
  });

  test('M³CoT', () => {
    const row = {
      id: 'a',
      question: 'Which?',
      choices: ['B', 'A'],
      answer: 'A',
      context: '',
      rationale: 'So.',
      domain: 'science',
      image: 'data\\images\\a.png',
    };
    expect(read(lines(row))).toEqual([
      { id: 'a', image, question: 'Which?', choices: ['B', 'A'], answers: ['B'], metric: 'choice' },
    ]);
  });

  test('OK-VQA', () => {
    const questions = {
      data_subtype: 'val2014',
      questions: [{ image_id: 42, question: 'What sport?', question_id: 425 }],
    };
    const annotations = { annotations: [{ question_id: 425, answers: [{ answer: 'race' }, { answer: 'ride' }] }] };
    const photo = 'val2014/COCO_val2014_000000000042.jpg';
    expect(
      read(JSON.stringify(questions), { [photo]: '', 'mscoco_val2014_annotations.json': JSON.stringify(annotations) }),
    ).toEqual([{ id: '425', image: photo, question: 'What sport?', answers: ['race', 'ride'], metric: 'vqa' }]);
  });

  test('Flickr30k', () => {
    const entry = (filename, split) => ({ filename, split, sentences: [{ raw: 'A dog.' }, { raw: 'A pup.' }] });
    const items = read(JSON.stringify({ images: [entry('1.jpg', 'train'), entry('2.jpg', 'test')] }), {
      'flickr30k-images/2.jpg': '',
    });
    expect(items).toMatchObject([{ image: 'flickr30k-images/2.jpg', answers: ['A dog.', 'A pup.'], metric: 'cider' }]);
  });
});
