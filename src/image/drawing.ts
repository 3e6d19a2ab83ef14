import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { initWasm, Resvg } from '@resvg/resvg-wasm';
import { InputError, messageOf } from '../errors';
import type { ImageFile } from './file';
import { FONT_FAMILIES, fontsFor } from './fonts';
import type { Pixels } from './flatten';

/** A drawing has no pixels of its own, so its long edge gets at least and at most this many. */
const [SHORTEST_EDGE, LONGEST_EDGE] = [2048, 8192];
const LABEL_SIZE = 14;

let ready: Promise<void> | undefined;

/** The text of an SVG, and nothing for any other file. */
export function sourceOfDrawing({ bytes }: ImageFile): string | undefined {
  const head = legacyHookDecode(bytes.subarray(0, 2 ** 16), 'utf-8').trimStart();
  if (!head.startsWith('<') || !/^(\w+:)?svg$/.test(/<([\w:]+)/.exec(head.replace(/<!--.*?-->/gs, ''))?.[1] ?? ''))
    return undefined;
  // A file that says UTF-16 and has no byte order mark was saved as UTF-8.
  const declared = /^<\?xml[^>]*encoding=["'](iso-8859-\d+|windows-\d+)/i.exec(head)?.[1];
  return legacyHookDecode(bytes, declared ?? 'utf-8').trimStart();
}

/** The renderer is WebAssembly without files or sockets, so a drawing can load nothing from outside itself. */
export async function renderDrawing(name: string, source: string): Promise<Pixels> {
  await (ready ??= initWasm(readFile(createRequire(import.meta.url).resolve('@resvg/resvg-wasm/index_bg.wasm'))));
  const svg = withPlainLabels(source);
  const { fontBuffers, lacking } = await fontsFor(svg);
  try {
    const { width, height, hasLinks } = measure(svg);
    const edge = Math.max(width, height);
    const fitTo = { mode: 'zoom', value: Math.min(Math.max(edge, SHORTEST_EDGE), LONGEST_EDGE) / edge } as const;
    const renderer = new Resvg(svg, { fitTo, font: { ...FONT_FAMILIES, fontBuffers } });
    const image = renderer.render();
    const notices = [
      hasLinks && `${name} refers to images outside itself, which are left out.`,
      lacking.length > 0 &&
        `This machine has no font for the ${lacking.join(' and ')} text in ${name}. Export it as a PNG.`,
    ].filter(Boolean);
    const pixels = { rgba: image.pixels, width: image.width, height: image.height, isPremultiplied: true };
    for (const held of [image, renderer]) held.free();
    return { ...pixels, notice: notices.join(' ') || undefined };
  } catch (error) {
    throw new InputError(
      `${name} is a cut-off or faulty SVG (${messageOf(error)}). Save it again, or export it as a PNG.`,
    );
  }
}

function measure(svg: string): { width: number; height: number; hasLinks: boolean } {
  const renderer = new Resvg(svg);
  const { width, height } = renderer;
  renderer.free();
  return { width, height, hasLinks: /<image\s[^>]*href\s*=\s*["']\s*(?!data:|\s)/.test(svg) };
}

/** Diagram tools put labels in HTML, which only a browser draws. Those without an SVG fallback become centred text. */
function withPlainLabels(svg: string): string {
  return svg.replace(
    /(<switch[^>]*>\s*)?<foreignObject\b([^>]*[^/])?>(.*?)<\/foreignObject>/gs,
    (whole, fallback, attributes: string | undefined, content: string) => {
      if (fallback) return whole;
      const number = (key: string) =>
        Number(new RegExp(`\\s${key}=["'](-?[\\d.]+)(px)?["']`).exec(attributes ?? '')?.[1] ?? 0);
      const lines = content
        .replace(/<style.*?<\/style>/gs, '')
        .split(/<br\b[^>]*>|<\/(?:p|div|li)>/)
        .map((line) =>
          line
            .replace(/<[^>]*>/g, '')
            .replaceAll('&nbsp;', ' ')
            .trim(),
        )
        .filter(Boolean);
      const [x, middle] = [number('x') + number('width') / 2, number('y') + number('height') / 2];
      const baseline = (index: number) => middle + LABEL_SIZE * (0.35 + 1.3 * (index - (lines.length - 1) / 2));
      return lines
        .map(
          (line, index) =>
            `<text x="${x}" y="${baseline(index)}" font-size="${LABEL_SIZE}" text-anchor="middle">${line}</text>`,
        )
        .join('');
    },
  );
}
