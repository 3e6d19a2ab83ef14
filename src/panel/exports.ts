import { portableMarkdown } from '../../webview/markdown';
import { renderConversationPage } from '../../webview/page';
import { type Box, wholeBox } from '../image/box';
import { describeRegion, describeRun, headingOf, noticesOf, type Trace } from '../trace';
import type { Album } from './album';
import { allImages, type Conversation, type KeptImage } from './conversation';

/** By their paths from the folder that the person chose. */
export type ExportedFiles = Map<string, string | Uint8Array>;
type Exporter = (conversation: Conversation, album: Album, fileName: string) => Promise<ExportedFiles>;

const toHtml: Exporter = async (conversation, album, fileName) => {
  const urls = new Map<string, string>();
  for (const image of allImages(conversation)) urls.set(image.hash, await album.preview(image));
  return new Map([[fileName, renderConversationPage(conversation, urls)]]);
};

const toJson: Exporter = (conversation, _, fileName) =>
  Promise.resolve(new Map([[fileName, `${JSON.stringify(conversation, undefined, 2)}\n`]]));

/** Text in which no character is Markdown, on one line. The joiner keeps an issue from mentioning whoever is in a screenshot. */
const literal = (text: string): string =>
  text
    .trim()
    .replace(/[\\`*_[\]<>&|~#$!]|^[-+=]|(?<=^\d+)[.)]/g, '\\$&')
    .replace(/@/g, '@&#8288;')
    .replace(/\s*[\r\n]\s*/g, '<br>');

const toMarkdown: Exporter = async (conversation, album, fileName) => {
  const folder = `${fileName.replace(/\.md$/i, '')}-images`;
  const crops = new Map<string, [KeptImage, Box]>();
  const picture = (image: KeptImage, box: Box, label: string) => {
    const name = `${image.hash.slice(0, 8)}-${box.join('-')}.png`;
    crops.set(`${folder}/${name}`, [image, box]);
    return `![${literal(label)}](${encodeURIComponent(folder).replace(/[()]/g, '\\$&')}/${name})`;
  };
  const reasoning = (trace: Trace, images: KeptImage[]) => [
    ...trace.steps.flatMap(({ text, regions }, index) => {
      const heading = headingOf(trace.steps, index);
      return [
        heading && `#### ${literal(heading)}`,
        `**${index + 1}.** ${literal(text)}`,
        regions.map((region) => picture(images[region.image], region.box, describeRegion(region, images))).join(' '),
      ];
    }),
    trace.answer && `### Answer\n\n${portableMarkdown(trace.answer)}`,
    ...noticesOf(trace).map((notice) => `> ${literal(notice)}`),
    trace.finish && `_${literal(describeRun(trace))}_`,
  ];
  const shown = new Set<string>();
  const blocks = conversation.exchanges.flatMap(({ question, images, region, attempts }) => [
    `## ${literal(question)}`,
    ...images.map(
      (image) => !shown.has(image.hash) && shown.add(image.hash) && picture(image, wholeBox(image), image.name),
    ),
    region && `About ${literal(describeRegion(region, images))}.`,
    ...attempts.flatMap(({ trace, error }) => [
      ...(trace ? reasoning(trace, images) : []),
      error && `> ${literal(error)}`,
    ]),
  ]);
  const files: ExportedFiles = new Map();
  for (const [path, [image, box]] of crops) files.set(path, await album.detail(image, box));
  return files.set(fileName, `${blocks.filter(Boolean).join('\n\n')}\n`);
};

export const EXPORTS = [
  { label: 'HTML', detail: 'One page that holds its pictures', extension: 'html', make: toHtml },
  {
    label: 'Markdown',
    detail: 'For an issue or a pull request, with a folder of crops',
    extension: 'md',
    make: toMarkdown,
  },
  { label: 'JSON', detail: 'Every trace with its settings, and no pictures', extension: 'json', make: toJson },
];
