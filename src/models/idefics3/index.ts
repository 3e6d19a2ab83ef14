import type { Family } from '../family';
import { readConfig } from './config';
import { frame, Tower } from './tower';
import { buildVision } from './vision-graph';

/** SmolVLM. Its tiles decide its budget, and the catalogue only states it. */
export const idefics3: Family = (checkpoint) => {
  const { decoder, vision } = readConfig(checkpoint);
  return {
    decoder,
    textModule: 'model.text_model',
    chat: { imagePlaceholder: '<image>' },
    buildVision: (root) => buildVision(root.at('model'), vision),
    openEyes(session) {
      const tower = new Tower(session, vision);
      return { see: (picture, box, detail, stop) => tower.see(picture, box, detail, stop), frame };
    },
  };
};
