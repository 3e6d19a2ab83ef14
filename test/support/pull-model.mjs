import { execFileSync } from 'node:child_process';
import { MODEL } from './cli.mjs';

export default function pullModel() {
  execFileSync(process.execPath, ['dist/cli.js', 'models', 'pull', MODEL], { stdio: 'inherit' });
}
