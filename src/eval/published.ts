// The ICoT paper's question sets, in the files and folders that their publishers use.
import { basename, dirname, join } from 'node:path';
import { getNodeValue } from 'jsonc-parser';
import { z } from 'zod';
import { InputError } from '../errors';
import { parseJson, readText } from '../text-file';
import type { Row } from './item';
import { jsonLinesRows } from './json-rows';
import { isFile } from './rows';

const id = z.union([z.string(), z.number()]);
const withContext = (context: string | null | undefined, question: string) =>
  context ? `${context}\n${question}` : question;

/** Publishers leave it to the reader where the images are unpacked. The first place is named if none has the file. */
function firstFile(folder: string, ...paths: string[]): string {
  return paths.find((path) => isFile(join(folder, path))) ?? paths[0];
}

function companion(path: string, name: string, what: string): string {
  const companionPath = join(dirname(path), name);
  if (!isFile(companionPath)) throw new InputError(`${path} needs ${what} in ${name} beside it. Put that file there.`);
  return companionPath;
}

const llavaRow = z.object({ question_id: id, text: z.string() });
const llavaQuestion = llavaRow.extend({ image: z.string() });

function llavaBench(rows: Row[], path: string): Row[] | undefined {
  if (!llavaQuestion.safeParse(rows[0]?.fields).success || 'question' in rows[0].fields) return undefined;
  const references = jsonLinesRows(readText(companion(path, 'answers_gpt4.jsonl', "LLaVA-Bench's reference answers")));
  const answers = new Map(references.map(({ fields }) => [fields.question_id, fields.text]));
  return rows.map((row) => {
    const { data } = llavaQuestion.safeParse(row.fields);
    if (!data) return { ...row, problem: row.problem ?? 'it lacks a question_id, an image or a text' };
    const image = firstFile(dirname(path), `images/${data.image}`, data.image);
    return {
      where: row.where,
      fields: {
        id: data.question_id,
        image,
        question: data.text,
        answer: answers.get(data.question_id),
        metric: 'rouge-l',
      },
    };
  });
}

const m3cotRow = z.object({
  id,
  question: z.string(),
  choices: z.array(z.string()),
  answer: z.string(),
  context: z.string().nullable(),
  rationale: z.string(),
  domain: z.string(),
});

function m3cot(rows: Row[], path: string): Row[] | undefined {
  if (!m3cotRow.safeParse(rows[0]?.fields).success) return undefined;
  return rows.map((row) => {
    const { data } = m3cotRow.safeParse(row.fields);
    if (!data) return { ...row, problem: row.problem ?? "it lacks one of M3CoT's fields" };
    const named = [row.fields.image, row.fields.image_path].filter((image) => typeof image === 'string');
    const names = [...named.map((image) => basename(image.replaceAll('\\', '/'))), `${data.id}.png`];
    const image = firstFile(dirname(path), ...names.map((name) => `images/${name}`));
    // The answer is a letter even where an option's text is one too.
    const answer = data.choices[data.answer.charCodeAt(0) - 65];
    return {
      where: row.where,
      fields: {
        id: data.id,
        image,
        question: withContext(data.context, data.question),
        choices: data.choices,
        answer,
        metric: 'choice',
      },
    };
  });
}

const scienceQaFile = z.record(
  z.string(),
  z.object({
    question: z.string(),
    choices: z.array(z.string()),
    answer: z.int(),
    hint: z.string().nullish(),
    image: z.string().nullish(),
    split: z.string(),
  }),
);

/** The test split's problems that have an image. */
function scienceQa(document: unknown, path: string): Row[] | undefined {
  const { data } = scienceQaFile.safeParse(document);
  if (!data) return undefined;
  return Object.entries(data)
    .filter(([, { split, image }]) => split === 'test' && image)
    .map(([id, { question, choices, answer, hint, image: name }]) => {
      const image = firstFile(dirname(path), `images/test/${id}/${name}`, `test/${id}/${name}`, `images/${id}/${name}`);
      return {
        where: `problem ${id}`,
        fields: {
          id,
          image,
          question: withContext(hint, question),
          choices,
          answer: choices[answer],
          metric: 'choice',
        },
      };
    });
}

const vqaQuestions = z.object({
  data_subtype: z.string(),
  questions: z.array(z.object({ question_id: id, image_id: id, question: z.string() })),
});
const vqaAnnotations = z.object({
  annotations: z.array(z.object({ question_id: id, answers: z.array(z.object({ answer: z.string() })) })),
});

function okVqa(document: unknown, path: string): Row[] | undefined {
  const { data } = vqaQuestions.safeParse(document);
  if (!data) return undefined;
  const split = data.data_subtype;
  const annotationsPath = companion(path, `mscoco_${split}_annotations.json`, "OK-VQA's answers");
  const annotations = vqaAnnotations.safeParse(getNodeValue(parseJson(readText(annotationsPath), annotationsPath))).data
    ?.annotations;
  if (!annotations) throw new InputError(`${annotationsPath} does not hold OK-VQA's annotations. Download it again.`);
  const answers = new Map(annotations.map((entry) => [entry.question_id, entry.answers.map(({ answer }) => answer)]));
  return data.questions.map(({ question_id: id, image_id: imageId, question }) => {
    const name = `COCO_${split}_${String(imageId).padStart(12, '0')}.jpg`;
    const image = firstFile(dirname(path), `${split}/${name}`, `images/${split}/${name}`, `images/${name}`);
    return { where: `question ${id}`, fields: { id, image, question, answer: answers.get(id), metric: 'vqa' } };
  });
}

const captionFile = z.object({
  images: z.array(
    z.object({ filename: z.string(), split: z.string(), sentences: z.array(z.object({ raw: z.string() })) }),
  ),
});

/** The test split of Karpathy's `dataset_flickr30k.json`. */
function flickr30k(document: unknown, path: string): Row[] | undefined {
  return captionFile
    .safeParse(document)
    .data?.images.filter(({ split }) => split === 'test')
    .map(({ filename, sentences }) => {
      const image = firstFile(
        dirname(path),
        `flickr30k-images/${filename}`,
        `flickr30k_images/${filename}`,
        `images/${filename}`,
      );
      const fields = {
        id: filename,
        image,
        question: 'Describe the image in one sentence.',
        answer: sentences.map(({ raw }) => raw),
        metric: 'cider',
      };
      return { where: `image ${filename}`, fields };
    });
}

export const publishedLines = (rows: Row[], path: string): Row[] | undefined =>
  llavaBench(rows, path) ?? m3cot(rows, path);

export const publishedDocument = (document: unknown, path: string): Row[] | undefined =>
  scienceQa(document, path) ?? okVqa(document, path) ?? flickr30k(document, path);
