import type { Finish } from '../../trace';

import { answer, finishOf } from '../conclusion';
import { relay } from '../generators';
import { assistant, type Inquiry, user } from '../inquiry';
import type { Method } from '../method';
import { openWording } from '../question';
import type { Events } from '../rationale';
import { cot } from './cot';

const TASK =
  'Do not answer yet. Write a scene graph in JSON: the objects that matter for this question, their attributes, and the relations between them.';
/** Without its start, a small model answers the question instead. */
const OPENING = '{"objects": [{"name": "';

/** Compositional chain of thought: write a scene graph, then answer with it pasted in. */
async function* run(inquiry: Inquiry): Events<Finish> {
  const { overviews, question, options } = inquiry;
  using chain = await inquiry.openAside(user(...overviews, `${openWording(question)}\n${TASK}`), assistant(OPENING));
  yield { type: 'step', step: { label: 'Scene graph', regions: [] } };
  yield { type: 'text', text: OPENING };
  const graph = yield* relay(
    chain.write({ maxTokens: options.maxTokens }),
    (text) => ({ type: 'text', text }) as const,
  );
  const context = `Scene graph: ${OPENING}${graph.text}\nUse the image and the scene graph to answer this question.\n`;
  const finish = yield* answer(inquiry, [], [...overviews, context]);
  return finish === 'complete' ? finishOf(graph) : finish;
}

export const ccot: Method = { run, demonstrate: cot.demonstrate };
