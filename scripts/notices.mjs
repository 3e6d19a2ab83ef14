import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const SOURCE_MAPS = ['extension.js', 'worker.js', 'cli.js', 'webview/main.js', 'webview/panel.css'].map((name) =>
  join('dist', `${name}.map`),
);

/** The source maps name every file that went into a bundle. */
function bundledPackages() {
  return SOURCE_MAPS.flatMap((map) =>
    JSON.parse(readFileSync(map, 'utf8')).sources.flatMap((source) => {
      const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(source)?.[0];
      return folder && existsSync(join(dirname(map), folder)) ? join(dirname(map), folder) : [];
    }),
  );
}

function noticeOf(folder) {
  const { name, version, license, repository } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  // The README of a sharp build is where the licences of its libraries are listed.
  const wanted = name.startsWith('@img/sharp') ? /^(licen[cs]e|notice|readme)/i : /^(licen[cs]e|notice)/i;
  const texts = readdirSync(folder)
    .filter((file) => wanted.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  // These packages have their holder's notice in their source files only.
  if (name.startsWith('onnxruntime-'))
    texts.push(
      readFileSync('LICENSE', 'utf8')
        .replace(/^Copyright.*/m, 'Copyright (c) Microsoft Corporation')
        .trim(),
    );
  return [
    `${name} ${version} (${license})`,
    `Source: ${repository?.url ?? repository ?? `https://www.npmjs.com/package/${name}`}`,
    ...texts,
  ].join('\n\n');
}

/** The licence of each package that is in the bundles, and of those that are shipped beside them. */
export function writeNotices(path, shippedFolders = []) {
  const notices = new Set([...new Set([...bundledPackages(), ...shippedFolders])].map(noticeOf));
  writeFileSync(
    path,
    `${['ICoT includes the following software.', ...[...notices].sort()].join(`\n\n${'='.repeat(80)}\n\n`)}\n`,
  );
}
