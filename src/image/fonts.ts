import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** They cover Latin, Greek, Cyrillic, Hebrew and Arabic. The condensed cut is about as wide as Arial, which most drawings expect. */
const OWN_FONTS = ['DejaVuSansCondensed', 'DejaVuSansCondensed-Bold'];
const SANS = 'DejaVu Sans';

export const FONT_FAMILIES = {
  defaultFontFamily: SANS,
  sansSerifFamily: SANS,
  serifFamily: SANS,
  cursiveFamily: SANS,
  fantasyFamily: SANS,
  monospaceFamily: SANS,
};

const FONT_FOLDERS = [
  '/usr/share/fonts',
  '/usr/local/share/fonts',
  join(homedir(), '.local', 'share', 'fonts'),
  '/System/Library/Fonts',
  join(process.env.WINDIR ?? 'C:\\Windows', 'Fonts'),
];

const EAST_ASIAN = 'NotoSansCJK-(Regular|VF)|wqy-|DroidSansFallback';
const indic = (script: string) => [script, `NotoSans${script}|Nirmala\\.`] as const;

/** For other scripts, the files that Linux, Windows and macOS have. Reading every installed font would take gigabytes. */
const SYSTEM_FONTS = [
  ['Han', `${EAST_ASIAN}|msyh\\.`],
  ['Hiragana', `${EAST_ASIAN}|YuGothR|msgothic`],
  ['Katakana', `${EAST_ASIAN}|YuGothR|msgothic`],
  ['Hangul', `${EAST_ASIAN}|malgun\\.`],
  ['Thai', 'NotoSansThai|LeelawUI'],
  ...['Devanagari', 'Bengali', 'Tamil', 'Telugu', 'Gujarati', 'Gurmukhi', 'Kannada', 'Malayalam'].map(indic),
];

/** The fonts that this text needs, and the scripts in it for which there is none. */
export async function fontsFor(text: string): Promise<{ fontBuffers: Uint8Array[]; lacking: string[] }> {
  const paths = new Set(
    OWN_FONTS.map((name) => createRequire(import.meta.url).resolve(`dejavu-fonts-ttf/ttf/${name}.ttf`)),
  );
  const shown = text
    .replace(/<[^>]*>/g, '')
    .replace(/&#(x[\da-f]{1,5}|\d{1,6});/gi, (_, code: string) => String.fromCodePoint(Number(`0${code}`)));
  const needed = SYSTEM_FONTS.filter(([script]) => new RegExp(`\\p{Script=${script}}`, 'u').test(shown));
  const installed = needed.length > 0 ? await installedFonts() : [];
  const lacking: string[] = [];
  for (const [script, names] of needed) {
    const path = installed.find((candidate) => new RegExp(`(${names}|Arial Unicode)[^\\\\/]*$`, 'i').test(candidate));
    if (path) paths.add(path);
    else lacking.push(script);
  }
  return { fontBuffers: await Promise.all([...paths].map((path) => readFile(path))), lacking };
}

async function installedFonts(): Promise<string[]> {
  const filesIn = async (folder: string) =>
    (await readdir(folder, { recursive: true }).catch(() => [])).map((name) => join(folder, name));
  return (await Promise.all(FONT_FOLDERS.map(filesIn))).flat().filter((path) => /\.(tt[fc]|ot[fc])$/i.test(path));
}
