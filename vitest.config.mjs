import { configDefaults, defineConfig } from 'vitest/config';

const project = (name, include, exclude = []) => ({
  extends: true,
  test: { name, include, exclude: [...configDefaults.exclude, ...exclude], globalSetup: 'test/support/pull-model.mjs' },
});

export default defineConfig({
  oxc: { target: 'node20' },
  test: {
    env: { ORT_DISABLE_TELEMETRY: '1' },
    css: { include: /./ },
    // A model uses every core.
    fileParallelism: false,
    testTimeout: 400_000,
    hookTimeout: 300_000,
    projects: [
      project('core', ['test/**/*.test.mjs'], ['test/gpu/**', 'test/editor/**', 'test/browser/**', 'test/package/**']),
      project('gpu', ['test/gpu/*.test.mjs']),
      project('package', ['test/package/*.test.mjs']),
      project('editor', ['test/{browser,editor}/*.test.mjs']),
    ],
  },
});
