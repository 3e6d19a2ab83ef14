// As a dependency, onnxruntime-node would download CUDA libraries from a third host at each install on Linux, and fail
// behind a firewall. They are never used, so the npm package carries a copy without that script.
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const RUNTIME = join('node_modules', 'onnxruntime-node');
const COPY = join('dist', RUNTIME);

export function carryRuntime() {
  const { name, version, license, repository, main } = JSON.parse(readFileSync(join(RUNTIME, 'package.json'), 'utf8'));
  const [manifest, manifestPath] = [
    JSON.stringify({ name, version, license, repository, main }),
    join(COPY, 'package.json'),
  ];
  if (existsSync(manifestPath) && readFileSync(manifestPath, 'utf8') === manifest) return;
  rmSync(COPY, { recursive: true, force: true });
  // The versioned library of macOS is a second copy of the one that is linked.
  const filter = (path) =>
    !/\.map$|\.d\.ts$|libonnxruntime\.\d+\.\d+\.\d+\.dylib$|providers_(cuda|tensorrt)/.test(path);
  for (const folder of ['bin', 'dist']) cpSync(join(RUNTIME, folder), join(COPY, folder), { recursive: true, filter });
  writeFileSync(manifestPath, manifest);
}
