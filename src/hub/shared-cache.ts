import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { missingWeights } from './checkpoint';

/** Where Hugging Face's own libraries keep what they download. */
function cacheFolder(): string {
  const { HF_HUB_CACHE, HF_HOME, XDG_CACHE_HOME } = process.env;
  const home = HF_HOME || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface');
  return (HF_HUB_CACHE || join(home, 'hub')).replace(/^~(?=[\\/])/, homedir());
}

/** The folder of that cache that holds all of a model at this commit or branch. It is only ever read. */
export function cachedSnapshot(id: string, revision: string): string | undefined {
  const model = join(cacheFolder(), `models--${id.replace('/', '--')}`);
  const ref = join(model, 'refs', revision);
  const commit = existsSync(ref) ? readFileSync(ref, 'utf8').trim() : revision;
  const snapshot = join(model, 'snapshots', commit);
  if (!/^[\da-f]{40}$/.test(commit) || !existsSync(snapshot)) return undefined;
  const names = readdirSync(snapshot).filter((name) => existsSync(join(snapshot, name)));
  const needed = [/^config\.json$/, /^tokenizer\.json$/, /^tokenizer_config\.json$/, /processor_config\.json$/];
  return needed.every((file) => names.some((name) => file.test(name))) && !missingWeights(names) ? snapshot : undefined;
}
