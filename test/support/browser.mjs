import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

export const which = (program) => execFileSync('which', [program], { encoding: 'utf8' }).trim();

/** The Chromium that `CHROMIUM` names, or the one on the PATH. */
export function launchBrowser() {
  const executablePath = process.env.CHROMIUM ?? which('chromium');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
