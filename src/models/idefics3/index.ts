import { attentionOverDeviceCache, attentionOverHostCache } from '../../onnx/cached-attention';
import { openSession } from '../../onnx/runtime';
import { Chat } from '../chat';
import { Decoder } from '../decoder';
import { buildDecoder } from '../decoder-graph';
import type { Family, GraphPlan } from '../family';
import { readConfig } from './config';
import { frame, Tower } from './tower';
import { buildVision } from './vision-graph';

/** SmolVLM. */
export const idefics3: Family = {
  graphs(checkpoint) {
    const { decoder, vision } = readConfig(checkpoint);
    const head = checkpoint.hasTensor('lm_head.weight') ? 'lm_head' : 'model.text_model.embed_tokens';
    const decoders = Object.entries({ cpu: attentionOverHostCache, gpu: attentionOverDeviceCache }).map(
      ([device, attention]): GraphPlan => ({
        name: `decoder-${device}`,
        form: 'q8',
        build: (root) => buildDecoder(root.at('model.text_model'), root.at(head), decoder, attention),
      }),
    );
    // In 8 bits the tower is no faster, since it multiplies a thousand tokens at once.
    return [{ name: 'vision', form: 'fp32', build: (root) => buildVision(root.at('model'), vision) }, ...decoders];
  },

  async open(checkpoint, graphPath, device) {
    const config = readConfig(checkpoint);
    const chat = new Chat(checkpoint, '<image>');
    const embed = (id: number) => checkpoint.row('model.text_model.embed_tokens.weight', id);
    const decoder = await Decoder.open(graphPath(`decoder-${device}`), device, config.decoder, embed);
    const tower = new Tower(await openSession(graphPath('vision'), device), config.vision);
    return {
      contextLength: config.decoder.contextLength,
      see: (picture, box, detail, stop) => tower.see(picture, box, detail, stop),
      frame,
      prompt: (turns) => chat.prompt(turns),
      encode: (content) => chat.encode(content),
      decode: (ids) => chat.decode(ids),
      endsTurn: (id) => chat.endsTurn(id),
      start: (stop) => decoder.start(stop),
    };
  },
};
